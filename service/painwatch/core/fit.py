"""A ward's own score and VAS, which are linear in what the face has lately shown."""

import math
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from painmodels.arrays import Array
from painmodels.labels import UNIT
from painwatch.core.grading import Grade, probability
from painwatch.core.reading import Features

_CUE_UNITS = ("AU4", "AU6", "AU7", "AU9", "AU10", "AU12", "AU20", "AU25", "AU26", "AU43")
_CUE_INDEXES = [UNIT[name] for name in _CUE_UNITS]

CUES = ("score", "vas", *_CUE_UNITS)
"""The bundle's own score at the usual sensitivity, its VAS, and action units above rest."""

MEMORY_SECONDS = 60.0
"""A nurse scores minutes and not frames, so a frame's cues fade by 1/e in this time."""

HIGHEST_VAS = 10


def cues_of(face: Features, grade: Grade, vas: float) -> Array:
    """Returns one frame's `CUES`."""
    rises = (face.units - grade.resting)[_CUE_INDEXES]
    return np.array([probability(grade.usual_evidence), vas, *rises.tolist()], np.float32)


class RecentCues(NamedTuple):
    """The mean of a stay's cues, in which each counts for less as it ages."""

    mean: Array
    weight: float
    at: float

    @classmethod
    def of(cls, cues: Array, at: float) -> Self:
        """Returns the mean of the first frame alone."""
        return cls(cues, 1.0, at)

    def add(self, cues: Array, at: float) -> "RecentCues":
        """Returns the mean after one more frame."""
        weight = 1 + self.weight * math.exp(min(self.at - at, 0) / MEMORY_SECONDS)
        return RecentCues(self.mean + (cues - self.mean) / weight, weight, at)


class Line(BaseModel):
    """A weighted sum of the cues."""

    weights: list[float]
    offset: float

    def at(self, cues: Array) -> Array:
        """Returns its value for one row of cues, or for each of many."""
        return np.asarray(cues @ np.array(self.weights, np.float32) + self.offset)


class Fit(BaseModel):
    """What takes the place of the bundle's score, its VAS, or both."""

    bundle: str
    """Its weights mean nothing to another bundle."""
    score: Line | None = None
    """In log odds."""
    vas: Line | None = None

    def estimates(self, cues: Array, score: float, vas: float) -> tuple[float, float]:
        """Returns the score and the VAS to show, given the bundle's own."""
        if self.score:
            score = probability(float(self.score.at(cues)))
        if self.vas:
            vas = min(max(float(self.vas.at(cues)), 0), HIGHEST_VAS)
        return score, vas
