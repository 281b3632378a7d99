"""Cuts recorded action units into PainNet's segments, centred as a served bed's would be."""

import math

from painmodels.arrays import Array
from painmodels.bundle import Window
from painmodels.vas import Segments
from painwatch.core.baseline import Baseline


class CentredSegments:
    """One person's frames, with the baseline that the core would learn from them."""

    def __init__(self, window: Window) -> None:
        self._segments = Segments(window)
        self._baseline = Baseline.of_population(window.resting_units)
        self._last_seconds = -math.inf

    def add(self, seconds: float, units: Array, score: float) -> list[Array]:
        """Returns the segments that this frame completes. `score` is its probability of pain."""
        segments = self._segments.add(seconds, units - self._baseline.units)
        self._baseline = self._baseline.learn(units, score, seconds - self._last_seconds)
        self._last_seconds = seconds
        return segments
