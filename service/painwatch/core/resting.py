"""Faces that a nurse has said are free of pain, by a declaration or by marking an alarm false."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from painmodels.labels import UNIT
from painwatch.core.reading import Features
from painwatch.times import Time

SAME_FACE_ODDS = 1.5
"""One face stays this close to its usual log odds from frame to frame."""

_PAIN_UNITS = [UNIT[name] for name in ("AU4", "AU6", "AU7", "AU9", "AU10")]
_SAME_UNITS = 0.2


class RestingFace(BaseModel):
    """A face as one bundle measured it."""

    odds: list[float]
    units: list[float]
    yaw: float = 0.0
    bundle: str
    """Its numbers mean nothing to another bundle."""

    @classmethod
    def of(cls, face: Features, bundle: str) -> Self:
        """Returns one frame's face."""
        return cls(odds=face.odds, units=face.units.tolist(), yaw=face.yaw, bundle=bundle)

    @classmethod
    def median_of(cls, faces: Sequence[Features], bundle: str) -> Self:
        """Returns the median of several frames' faces."""
        odds = np.median([face.odds for face in faces], axis=0)
        units = np.median([face.units for face in faces], axis=0)
        yaw = float(np.median([face.yaw for face in faces]))
        return cls(odds=odds.tolist(), units=units.tolist(), yaw=yaw, bundle=bundle)

    @property
    def is_severe(self) -> bool:
        """Whether it reads as severe pain, so that no stronger grimace could be told from it."""
        return self.odds[-1] > 0

    def covers(self, face: Features) -> bool:
        """Whether `face` is no stronger than this one, in any of its odds or units of pain."""
        pairs = zip(face.odds, self.odds, strict=True)
        if any(seen > own + SAME_FACE_ODDS for seen, own in pairs):
            return False
        return all(face.units[unit] <= self.units[unit] + _SAME_UNITS for unit in _PAIN_UNITS)


class Declaration(BaseModel):
    """A nurse's word that a face is the patient's face without pain."""

    face: RestingFace
    declared_at: Time
    declared_by: str


class Corrections(BaseModel):
    """What else nurses have said of this stay's baseline."""

    model_config = ConfigDict(frozen=True)

    false_alarms: dict[str, RestingFace] = {}
    """The faces that raised them, by the alarm's uid, with the latest last."""
    not_at_rest: bool = False
    """Whether a nurse said that the tense face is not how the patient looks at rest."""
