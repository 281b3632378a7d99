"""How this patient looks at rest, and the level of a face when that is allowed for."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, LEVELS, Level
from painmodels.vas import LONGEST_GAP_SECONDS
from painwatch.core.reading import Features

# Only frames that score less than this teach, or a held grimace would become the resting face.
_CALM_SCORE = 0.2
# The population's resting face weighs as much as this many seconds of the patient's own.
_PRIOR_SECONDS = 2.0
_MEMORY_SECONDS = 120.0
# A declared resting face is moved down to these log odds, where it clearly reads as no pain.
_RESTING_ODDS = -3.0
_SMALLEST_SIGN = 0.2
_MOST_SIGNS = 6


class RestingFace(BaseModel):
    """A face that a nurse may declare as free of pain."""

    odds: list[float]
    units: list[float]
    bundle: str
    """The bundle that measured it. Its numbers mean nothing to another."""

    @classmethod
    def median_of(cls, faces: Sequence[Features], bundle: str) -> Self:
        """Returns the median of several frames' faces."""
        odds = np.median([face.odds for face in faces], axis=0)
        units = np.median([face.units for face in faces], axis=0)
        return cls(odds=odds.tolist(), units=units.tolist(), bundle=bundle)


class Baseline(NamedTuple):
    """The resting face that levels and the VAS are measured from."""

    units: Array
    learned_seconds: float = _PRIOR_SECONDS
    odds: list[float] | None = None
    """Those of the declared resting face, if there is one."""

    @classmethod
    def of_population(cls, units: Sequence[float]) -> Self:
        """Returns the baseline of a patient who has not been seen yet."""
        return cls(np.array(units, np.float32))

    @classmethod
    def declared(cls, face: RestingFace) -> Self:
        """Returns the baseline that takes a nurse's word for the resting face."""
        return cls(np.array(face.units, np.float32), _MEMORY_SECONDS, face.odds)

    def learn(self, units: Array, score: float, passed: float) -> "Baseline":
        """Moves towards a calm face that was seen `passed` seconds after the frame before."""
        if score >= _CALM_SCORE or not 0 < passed <= LONGEST_GAP_SECONDS:
            return self
        learned_seconds = min(self.learned_seconds + passed, _MEMORY_SECONDS)
        moved = self.units + (units - self.units) * (passed / learned_seconds)
        return Baseline(moved, learned_seconds, self.odds)

    def signs(self, units: Array) -> dict[str, float]:
        """Returns the action units that stand highest above rest, and by how much."""
        rises = zip(ACTION_UNITS, (units - self.units).tolist(), strict=True)
        highest = sorted(rises, key=lambda pair: -pair[1])[:_MOST_SIGNS]
        return {unit: round(rise, 2) for unit, rise in highest if rise >= _SMALLEST_SIGN}


def odds_of(probabilities: Sequence[float]) -> list[float]:
    """Returns the log odds of at least low, at least moderate, and severe pain."""
    return [
        math.log((sum(probabilities[rank:]) + 1e-9) / (sum(probabilities[:rank]) + 1e-9))
        for rank in range(1, len(LEVELS))
    ]


def grade(odds: list[float], resting_odds: list[float] | None = None) -> tuple[Level, float]:
    """Returns the median level, and the probability of any pain.

    Each step of the scale moves only as far as the resting face needs, so the steps above it stay
    as sensitive as they were.
    """
    if resting_odds:
        pairs = zip(odds, resting_odds, strict=True)
        odds = [present - max(resting - _RESTING_ODDS, 0) for present, resting in pairs]
    level = Level.NONE
    for candidate, value in zip(LEVELS[1:], odds, strict=True):
        if value > 0:
            level = candidate
    return level, 1 / (1 + math.exp(-max(odds)))
