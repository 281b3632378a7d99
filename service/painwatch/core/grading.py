"""Judges one face against the patient's own rest: its level, and how much it says for an alarm.

All margins are log odds, where 0 is the line between no pain and pain.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, LEVELS, UNIT, Level
from painwatch.core.baseline import SAME_FACE_ODDS, Baseline, Rest, strength
from painwatch.core.reading import Features
from painwatch.core.resting import RestingFace

USUAL_SENSITIVITY = 0.5
# The whole range of the sensitivity setting moves the line by this much.
_SENSITIVITY_ODDS = 6.0

# Pain must stand this far above the patient's rest, and however smooth that is, above the floor.
_RISE_ODDS = 3.0
_FLOOR_ODDS = -1.0
_WORSE_RISE_ODDS = 2.0
# The units of pain count for or against it, by how far they are from this much movement.
_USUAL_MOVEMENT = 0.4
_MOVEMENT_ODDS = 3.0
_MOST_MOVEMENT_ODDS = 2.0
# A face that a nurse has vouched for reads no higher than this.
_VOUCHED_ODDS = -3.0

_SMALLEST_SIGN = 0.2
_MOST_SIGNS = 6
_AU4, _AU6, _AU7, _AU9, _AU10, _AU12 = (UNIT[f"AU{number}"] for number in (4, 6, 7, 9, 10, 12))


class Grade(NamedTuple):
    """What one face says."""

    level: Level
    score: float
    """The probability of any pain."""
    evidence: float
    """The margin by which it counts towards an alarm. A tense face's level may not count."""
    resting: Array
    """The action units that it was measured from, on which PainNet is centred too."""
    smile: float
    """How far the corners of the lips are pulled up, from 0 to 1."""
    is_judged: bool = True
    """False while the face has no trusted rest, and nothing else says that this is pain."""


class Judge(NamedTuple):
    """All that a face is held against."""

    baseline: Baseline
    vouched: Sequence[RestingFace] = ()
    """The faces that nurses have said are free of pain."""
    not_at_rest: bool = False
    sensitivity: float = USUAL_SENSITIVITY

    def grade(self, face: Features) -> Grade:
        """Returns the face's grade. One that is no stronger than a vouched face has no pain."""
        grade = self._against_baseline(face)
        for vouched in self.vouched:
            if vouched.covers(face):
                resting = np.minimum(face.units, np.array(vouched.units, np.float32))
                evidence = min(grade.evidence, _VOUCHED_ODDS)
                return Grade(Level.NONE, _probability(evidence), evidence, resting, grade.smile)
        return grade

    def _against_baseline(self, face: Features) -> Grade:
        shift = (self.sensitivity - USUAL_SENSITIVITY) * _SENSITIVITY_ODDS
        rest = self.baseline.rest_for(face.yaw)
        smile = float(face.units[_AU12])
        low, moderate, severe = face.odds
        evidence = strength(face) + shift
        if rest and rest.trusted:
            moderate -= max(rest.odds[1] + _WORSE_RISE_ODDS, 0)
            severe -= max(rest.odds[2] + _WORSE_RISE_ODDS, 0)
            evidence = max(strength(face), severe, _rise(face, rest)) + shift
            level = _level(evidence, moderate, severe)
            return Grade(level, _probability(evidence), evidence, rest.units, smile)

        if rest:
            evidence = max(evidence, _rise(face, rest) + shift)
        if self.not_at_rest:
            evidence = max(evidence, low + shift)
        shown = max(low, evidence)
        if rest and rest.odds[0] >= 0:
            # Until a nurse vouches for it, the tense face does not flicker down to "no pain".
            shown = max(shown, low - rest.odds[0] + SAME_FACE_ODDS)
        level = _level(shown, moderate, severe)
        resting = self.baseline.population
        return Grade(level, _probability(shown), evidence, resting, smile, is_judged=evidence > 0)


def _rise(face: Features, rest: Rest) -> float:
    """Returns the margin of any pain, from the rise in its odds and the movement of its units."""
    line = max(rest.odds[0] + _RISE_ODDS, _FLOOR_ODDS)
    moved = _MOVEMENT_ODDS * (movement(face.units, rest.units) - _USUAL_MOVEMENT)
    return face.odds[0] - line + min(moved, _MOST_MOVEMENT_ODDS)


def movement(units: Array, resting: Array) -> float:
    """Returns how far the brows, eyes and nose have moved from rest, as PSPI sums them: 0 to 3."""
    rise = (units - resting).tolist()
    return float(rise[_AU4] + max(rise[_AU6], rise[_AU7]) + max(rise[_AU9], rise[_AU10]))


def _level(any_pain: float, moderate: float, severe: float) -> Level:
    if any_pain <= 0:
        return Level.NONE
    if severe > 0:
        return Level.SEVERE
    if moderate > 0:
        return Level.MODERATE
    return Level.LOW


def _probability(odds: float) -> float:
    return 0.5 + math.tanh(odds / 2) / 2


def odds_of(probabilities: Sequence[float]) -> list[float]:
    """Returns the log odds of at least low, at least moderate, and severe pain."""
    return [
        math.log((sum(probabilities[rank:]) + 1e-9) / (sum(probabilities[:rank]) + 1e-9))
        for rank in range(1, len(LEVELS))
    ]


def signs(units: Array, resting: Array) -> dict[str, float]:
    """Returns the action units that stand highest above rest, and by how much."""
    rises = zip(ACTION_UNITS, (units - resting).tolist(), strict=True)
    highest = sorted(rises, key=lambda pair: -pair[1])[:_MOST_SIGNS]
    return {unit: round(rise, 2) for unit, rise in highest if rise >= _SMALLEST_SIGN}
