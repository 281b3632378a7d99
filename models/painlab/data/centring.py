"""Cuts recorded faces into PainNet's segments, centred as a served bed's would be."""

from painmodels.arrays import Array
from painmodels.bundle import Window
from painmodels.vas import Segments
from painwatch.core.baseline import Baseline
from painwatch.core.grading import Judge
from painwatch.core.reading import Features


class CentredSegments:
    """One person's frames, with the baseline that the core would learn from them."""

    def __init__(self, window: Window) -> None:
        self._segments = Segments(window)
        self._baseline = Baseline.of_population(window.resting_units)
        self._resting = self._baseline.population
        self._last_seconds: float | None = None

    def add(self, seconds: float, face: Features) -> list[Array]:
        """Returns the segments that this frame completes."""
        segments = self._segments.add(seconds, face.units - self._resting)
        self._resting = Judge(self._baseline).grade(face).resting
        if self._last_seconds is not None:
            self._baseline = self._baseline.learn(face, seconds - self._last_seconds)
        self._last_seconds = seconds
        return segments
