"""Learns how this patient looks at rest, from each side that the camera sees."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from painmodels.arrays import Array
from painmodels.labels import UNIT
from painwatch.core.reading import Features
from painwatch.core.resting import SAME_FACE_ODDS, RestingFace

OTHER_SIDE_ODDS = 1.5
"""The same face may read this much higher from a side that has not been learned."""

# A strong grimace has these log odds of moderate pain. Deep lines can give a face at rest as much,
# so they count for more when the eyes are shut or the lip is raised, and for less when neither is.
_STRONG_ODDS = 1.8
_SHUT_OR_RAISED = 0.55
_SHUT_OR_RAISED_ODDS = 3.5
_SIDE_VIEW_DEGREES = 35
_READY_SECONDS = 1.0
_TENSE_SECONDS = 10.0
_MEMORY_SECONDS = 30.0
# A calmer face is followed once it has lasted, so that a glitch is not.
_CALMER_AFTER_SECONDS = 2.0
_CALMER_MEMORY_SECONDS = 2.0
_LONGEST_FRAME_SECONDS = 1.0
# Below these log odds, one face is as calm as another.
_CALMEST_ODDS = -6.0
_NO_CEILING = 100.0
# A smile, speech and sleep all read calmer than the same face at rest, so they teach slowly.
_BUSY_WEIGHT = 0.15
_BUSY_UNITS = [UNIT[name] for name in ("AU12", "AU25", "AU26", "AU43")]
_BUSY_RISE = 0.2
_SMILE = 0.4


def strength(face: Features) -> float:
    """Returns the margin in log odds by which a grimace speaks for itself, with no baseline."""
    shown = float(max(face.units[UNIT["AU43"]], face.units[UNIT["AU10"]]))
    return face.odds[1] - _STRONG_ODDS + _SHUT_OR_RAISED_ODDS * (shown - _SHUT_OR_RAISED)


def _ceiling_over(odds: list[float]) -> float:
    """Returns the highest log odds of pain that still teach a rest with these odds."""
    return max(odds[0], _CALMEST_ODDS) + SAME_FACE_ODDS


class Side(StrEnum):
    """Where the patient's nose points in the picture."""

    LEFT = "left"
    FRONT = "front"
    RIGHT = "right"

    @classmethod
    def of(cls, yaw: float) -> "Side":
        """Returns the side of a head that is turned by `yaw` degrees."""
        if abs(yaw) < _SIDE_VIEW_DEGREES:
            return cls.FRONT
        if yaw > 0:
            return cls.LEFT
        return cls.RIGHT


class Standing(StrEnum):
    """How far the baseline can be relied on."""

    LEARNING = "learning"
    TENSE = "tense"
    SETTLED = "settled"


class Rest(NamedTuple):
    """The calmest that the face has looked for a while, from one side."""

    odds: list[float]
    units: Array
    seconds: float = 0.0
    """For how long this side has been seen."""
    trusted: bool = False
    """Whether it is taken to be free of pain: it read as calm, or a nurse said so."""
    ceiling: float = _NO_CEILING
    """No frame with higher log odds of pain teaches. It only falls, so slow pain is not learned."""
    calmer_seconds: float = 0.0

    @property
    def is_ready(self) -> bool:
        """Whether enough was seen to compare a face with it."""
        return self.seconds >= _READY_SECONDS

    def learn(self, face: Features, passed: float) -> "Rest":
        """Moves towards a face that is no tenser, and quickly towards one that is calmer."""
        weight = passed
        if self._is_busier(face.units):
            weight *= _BUSY_WEIGHT
        seconds = self.seconds + weight
        if face.odds[0] > self.ceiling:
            return self._replace(seconds=seconds, calmer_seconds=0.0) if self.is_ready else self

        calmer_seconds = max(self.calmer_seconds - passed, 0)
        if face.odds[0] < self.odds[0] - SAME_FACE_ODDS:
            calmer_seconds = min(self.calmer_seconds + weight, _CALMER_AFTER_SECONDS)
        memory = min(seconds, _MEMORY_SECONDS)
        if calmer_seconds >= _CALMER_AFTER_SECONDS:
            memory = _CALMER_MEMORY_SECONDS
        share = weight / memory if weight else 0.0
        pairs = zip(self.odds, face.odds, strict=True)
        odds = [own + (seen - own) * share for own, seen in pairs]
        units = self.units + (face.units - self.units) * share
        if seconds < _READY_SECONDS:
            return Rest(odds, units, seconds, self.trusted, self.ceiling)
        ceiling = min(self.ceiling, _ceiling_over(odds))
        return Rest(odds, units, seconds, self.trusted or odds[0] < 0, ceiling, calmer_seconds)

    def _is_busier(self, units: Array) -> bool:
        seen = units.tolist()
        own = self.units.tolist()
        if seen[UNIT["AU12"]] > _SMILE:
            return True
        return any(seen[unit] > own[unit] + _BUSY_RISE for unit in _BUSY_UNITS)


class Baseline(NamedTuple):
    """The resting face that the level, the VAS and alarms are all measured from."""

    population: Array
    """The action units of an average face at rest, which stand in until a rest is trusted."""
    rests: Mapping[Side, Rest] = {}

    @classmethod
    def of_population(cls, units: Sequence[float]) -> Self:
        """Returns the baseline of a patient who has not been seen yet."""
        return cls(np.array(units, np.float32))

    def declared(self, face: RestingFace) -> "Baseline":
        """Returns the baseline that starts afresh from a nurse's word for the resting face."""
        ceiling = _ceiling_over(face.odds)
        rest = Rest(face.odds, np.array(face.units, np.float32), _MEMORY_SECONDS, True, ceiling)
        return Baseline(self.population, {Side.of(face.yaw): rest})

    @property
    def learned_seconds(self) -> float:
        """For how long it has seen the face."""
        return sum(rest.seconds for rest in self.rests.values())

    def rest_for(self, yaw: float) -> Rest | None:
        """Returns this side's rest, or else another side's with room for the change of view."""
        own = self.rests.get(Side.of(yaw))
        if own and own.is_ready:
            return own
        ready = [rest for rest in self.rests.values() if rest.is_ready]
        if not ready:
            return None
        other = max(ready, key=lambda rest: (rest.trusted, rest.seconds))
        odds = [each + OTHER_SIDE_ODDS for each in other.odds]
        return other._replace(odds=odds, ceiling=other.ceiling + OTHER_SIDE_ODDS)

    def standing(self, yaw: float) -> Standing:
        """Says whether a face that is seen from this side has a rest to be judged against."""
        rest = self.rest_for(yaw)
        if rest and rest.trusted:
            return Standing.SETTLED
        if rest and rest.seconds >= _TENSE_SECONDS:
            return Standing.TENSE
        return Standing.LEARNING

    def learn(self, face: Features, passed: float) -> "Baseline":
        """Returns the baseline after a face that was seen `passed` seconds after the one before."""
        if strength(face) > 0:
            return self
        side = Side.of(face.yaw)
        rest = self.rests.get(side) or self._first_rest(face)
        rest = rest.learn(face, min(max(passed, 0), _LONGEST_FRAME_SECONDS))
        if rest.seconds == 0:
            return self
        return Baseline(self.population, {**self.rests, side: rest})

    def _first_rest(self, face: Features) -> Rest:
        """Where another side is trusted, a new one learns only from what is calm by that."""
        other = self.rest_for(face.yaw)
        if other and other.trusted:
            return Rest(face.odds, face.units, trusted=True, ceiling=max(other.ceiling, 0))
        return Rest(face.odds, face.units)
