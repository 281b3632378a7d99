"""Judges one face against the patient's own rest: its level, and how much it says for an alarm.

All margins are log odds, where 0 is the line between no pain and pain.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, LEVELS, UNIT, Level
from painwatch.core.baseline import Baseline, Rest, strength
from painwatch.core.reading import Features
from painwatch.core.resting import SAME_FACE_ODDS, RestingFace

USUAL_SENSITIVITY = 0.5
# The whole range of the sensitivity setting moves the line by this much.
_SENSITIVITY_ODDS = 6.0

# The odds of any pain, and of moderate pain, must stand this far above the patient's rest. However
# smooth that is, they must also be above these floors.
_RISE_ODDS = 3.0
_FLOOR_ODDS = -1.0
_MODERATE_FLOOR_ODDS = -3.5
# What a full movement from rest adds to them. A dropped jaw or a smile speaks against pain.
_BROW_ODDS = 6.5
_EYE_ODDS = 1.5
_NOSE_ODDS = 7.0
_JAW_OR_SMILE_ODDS = -3.0
_STILL_FACE_ODDS = -2.0
_MOST_MOVEMENT_ODDS = 8.0
# The higher levels lean on how far the units have moved, from where those levels usually begin.
_LEVEL_MOVEMENT_ODDS = 6.0
_MODERATE_MOVEMENT = 0.95
_SEVERE_MOVEMENT = 1.6
# A face that a nurse has vouched for reads no higher than this.
_VOUCHED_ODDS = -3.0

_SMALLEST_SIGN = 0.2
_MOST_SIGNS = 6


class Grade(NamedTuple):
    """What one face says."""

    level: Level
    score: float
    """The probability of any pain."""
    evidence: float
    """The margin by which it counts towards an alarm. A tense face's level may not count."""
    strength: float
    """The margin by which it is a strong grimace, which needs little time to be believed."""
    resting: Array
    """The action units that it was measured from, on which PainNet is centred too."""
    smile: float
    """How far the corners of the lips are pulled up, from 0 to 1."""
    level_if_pain: Level
    """Its level at any sensitivity that makes it count. `none` for a face that is vouched for."""
    shift: float
    """What the bed's sensitivity has added to its evidence and its strength."""
    has_rest: bool = True
    """Whether it was held against a rest that is trusted."""

    @property
    def is_judged(self) -> bool:
        """False while the face has no trusted rest, and nothing else says that this is pain."""
        return self.has_rest or self.evidence > 0

    @property
    def usual_evidence(self) -> float:
        """Its evidence at the usual sensitivity."""
        return self.evidence - self.shift


class _Movement(NamedTuple):
    """How far each part of the face has moved from rest, from -1 to 1."""

    brows: float
    eyes: float
    nose: float
    lip: float
    jaw: float
    smile: float

    @classmethod
    def between(cls, resting: Array, units: Array) -> Self:
        rise = dict(zip(ACTION_UNITS, (units - resting).tolist(), strict=True))
        eyes = max(rise["AU6"], rise["AU7"])
        return cls(rise["AU4"], eyes, rise["AU9"], rise["AU10"], rise["AU26"], rise["AU12"])

    @property
    def total(self) -> float:
        """The parts that PSPI sums."""
        return self.brows + self.eyes + max(self.nose, self.lip)

    @property
    def odds(self) -> float:
        """What it says for or against pain. A raised lip says nothing, as a laugh has it too."""
        towards = _BROW_ODDS * self.brows + _EYE_ODDS * self.eyes + _NOSE_ODDS * self.nose
        away = _JAW_OR_SMILE_ODDS * (max(self.jaw, 0) + max(self.smile, 0))
        return min(_STILL_FACE_ODDS + towards + away, _MOST_MOVEMENT_ODDS)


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
                evidence = min(grade.evidence, _VOUCHED_ODDS)
                return grade._replace(
                    level=Level.NONE,
                    score=probability(evidence),
                    evidence=evidence,
                    strength=evidence,
                    resting=np.minimum(face.units, np.array(vouched.units, np.float32)),
                    level_if_pain=Level.NONE,
                    has_rest=True,
                )
        return grade

    def _against_baseline(self, face: Features) -> Grade:
        shift = sensitivity_odds(self.sensitivity)
        smile = float(face.units[UNIT["AU12"]])
        strong = strength(face) + shift
        evidence = strong
        rest = self.baseline.rest_for(face.yaw)
        if rest:
            movement = _Movement.between(rest.units, face.units)
            any_pain, moderate = _rises(face, rest, movement.odds + shift)
            strong = max(strong, min(moderate, any_pain))
            evidence = max(strong, any_pain)
            if rest.trusted:
                if_pain = _level_of_pain(*_higher_levels(face, movement))
                level = if_pain if evidence > 0 else Level.NONE
                score = probability(evidence)
                resting = self._resting_units(face, rest)
                return Grade(level, score, evidence, strong, resting, smile, if_pain, shift)

        shown = max(face.odds[0] + shift, evidence)
        if self.not_at_rest:
            evidence = shown
        if rest and rest.odds[0] >= 0:
            # Until a nurse vouches for it, the tense face does not flicker down to "no pain".
            shown = max(shown, face.odds[0] - rest.odds[0] + SAME_FACE_ODDS)
        if_pain = _level_of_pain(face.odds[1], face.odds[2])
        level = if_pain if shown > 0 else Level.NONE
        score = probability(shown)
        resting = self.baseline.population
        return Grade(level, score, evidence, strong, resting, smile, if_pain, shift, has_rest=False)

    def _resting_units(self, face: Features, rest: Rest) -> Array:
        """A lined face has little room to move, so its lines must not lessen a strong grimace."""
        if strength(face) > 0:
            return np.minimum(rest.units, self.baseline.population)
        return rest.units


def _rises(face: Features, rest: Rest, added: float) -> tuple[float, float]:
    """Returns the margins of any pain and of moderate pain over the patient's rest."""
    any_pain = face.odds[0] - max(rest.odds[0] + _RISE_ODDS, _FLOOR_ODDS)
    moderate = face.odds[1] - max(rest.odds[1] + _RISE_ODDS, _MODERATE_FLOOR_ODDS)
    return any_pain + added, moderate + added


def _higher_levels(face: Features, movement: _Movement) -> tuple[float, float]:
    """Returns the margins of the levels moderate and severe. A strong grimace is never low."""
    moderate = face.odds[1] + _LEVEL_MOVEMENT_ODDS * (movement.total - _MODERATE_MOVEMENT)
    severe = face.odds[2] + _LEVEL_MOVEMENT_ODDS * (movement.total - _SEVERE_MOVEMENT)
    return max(moderate, strength(face)), severe


def _level_of_pain(moderate: float, severe: float) -> Level:
    if severe > 0:
        return Level.SEVERE
    if moderate > 0:
        return Level.MODERATE
    return Level.LOW


def sensitivity_odds(sensitivity: float) -> float:
    """Returns what a bed's sensitivity adds to every margin."""
    return (sensitivity - USUAL_SENSITIVITY) * _SENSITIVITY_ODDS


def probability(odds: float) -> float:
    """Converts log odds."""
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
