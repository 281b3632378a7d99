"""PainNet over a rolling window: from action units at any frame rate to a 0-10 estimate."""

import math
from collections import deque

import numpy as np

from painmodels.arrays import Array
from painmodels.batching import Ask, Job
from painmodels.bundle import Network, Window

_LONGEST_GAP = 1.2
_CALM = 0.2
_PRIOR_SECONDS = 2.0
_MEMORY_SECONDS = 120.0


class Segments:
    """Centres action units on the resting face, and resamples them into PainNet's segments."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.resting = np.array(window.resting_units, np.float32)
        self._learned_for = _PRIOR_SECONDS
        self._last: tuple[float, Array] | None = None
        self._due = 0.0
        self._steps: list[Array] = []

    def declare(self, resting: Array | None) -> None:
        """Takes a nurse's word for the resting face, or goes back to the population's."""
        self.resting = np.array(self._window.resting_units if resting is None else resting, "f4")
        self._learned_for = _PRIOR_SECONDS if resting is None else _MEMORY_SECONDS

    def add(self, at: float, units: Array, score: float) -> list[Array]:
        """The segments that this frame completes. `score` is its probability of pain."""
        if self._last is None or not 0 <= at - self._last[0] <= _LONGEST_GAP:
            self._last, self._due = (at, units), at
        (before, earlier), self._last = self._last, (at, units)
        passed = at - before
        if score < _CALM:
            # Only calm frames teach, or a grimace that is held would become the resting face.
            self._learned_for = min(self._learned_for + passed, _MEMORY_SECONDS)
            self.resting += (units - self.resting) * (passed / self._learned_for)
        while self._due <= at:
            behind = (at - self._due) / passed if passed else 0.0
            self._steps.append(units + (earlier - units) * behind - self.resting)
            self._due += 1 / self._window.rate
        whole = []
        while len(self._steps) >= (length := self._window.steps):
            whole.append(np.array(self._steps[:length], np.float32))
            del self._steps[:length]
        return whole


class RollingVas:
    def __init__(self, window: Window) -> None:
        self._segments = Segments(window)
        self._window = window
        self._span = (window.segments + 0.5) * window.steps / window.rate
        self._ring: deque[tuple[float, Array]] = deque(maxlen=window.segments)
        self._vas = math.nan

    def add(self, at: float, units: Array, score: float) -> Job[float | None]:
        """The estimate, or None while the window holds too little face."""
        ring, changed = self._ring, False
        if whole := self._segments.add(at, units, score):
            (embeddings,) = yield Ask(Network.SEGMENT, np.stack(whole))
            ring.extend((at, embedding) for embedding in embeddings)
            changed = True
        while ring and at - ring[0][0] > self._span:
            ring.popleft()
            changed = True
        if len(ring) < self._window.least_segments:
            return None
        if changed:
            (vas,) = yield Ask(Network.RELATION, np.stack([e for _, e in ring])[None])
            self._vas = float(vas[0])
        return self._vas

    @property
    def resting(self) -> Array:
        return self._segments.resting

    def rest(self, units: Array | None) -> None:
        """Starts again from another resting face."""
        self._segments.declare(units)
        self._ring = deque(maxlen=self._window.segments)
