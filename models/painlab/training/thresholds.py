"""Moves SAFEPA's lines between the levels to where the monitor agrees most with a site's labels.

A network learns single frames. The monitor holds each against the person's rest, and a video gets
its highest level, so a network that is right about frames can still be a level off about videos.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from painmodels.arrays import Array
from painmodels.labels import LEVELS
from painwatch.core.baseline import Baseline
from painwatch.core.grading import Judge, odds_of
from painwatch.core.reading import Features

_MOVES = (2.0, 2.0, 1.0, 1.0, 0.5)
# In levels of mean error for each unit of log odds, so that a line moves only for a real gain.
_COST_OF_MOVING = 0.004


@dataclass(frozen=True)
class LabelledVideo:
    """A video's frames that show a face, and its label."""

    seconds: Array
    units: Array
    logits: Array
    label: int

    def level(self, bias: Array, baseline: Baseline) -> int:
        """Returns the highest level that a bed would give it, with `bias` added to the logits."""
        highest = 0
        gaps = np.diff(self.seconds, prepend=self.seconds[0]).tolist()
        probabilities = softmax(self.logits + bias, axis=1).tolist()
        for gap, units, each in zip(gaps, self.units, probabilities, strict=True):
            face = Features(odds_of(each), units, None)
            highest = max(highest, Judge(baseline).grade(face).level.rank)
            baseline = baseline.learn(face, gap)
        return highest


def best_bias(
    videos: Sequence[LabelledVideo], resting_units: Sequence[float], classes: int
) -> Array:
    """Returns what to add to the levels' logits. With two `classes`, any level counts as pain."""
    baseline = Baseline.of_population(resting_units)
    labels = np.array([video.label for video in videos])

    def cost(lines: Array) -> float:
        bias = lines.cumsum()
        given = np.minimum([video.level(bias, baseline) for video in videos], classes - 1)
        errors = [np.abs(given - labels)[labels == label].mean() for label in np.unique(labels)]
        return float(np.mean(errors) + _COST_OF_MOVING * np.abs(lines).sum())

    lines = np.zeros(len(LEVELS))
    least = cost(lines)
    for move, level, direction in product(_MOVES, range(1, classes), (-1, 1)):
        moved = lines.copy()
        moved[level] += direction * move
        found = cost(moved)
        if found < least:
            lines = moved
            least = found
    return lines.cumsum()
