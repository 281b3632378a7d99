"""PainNet over a rolling window: from action units at any frame rate to a 0-10 estimate."""

import math
from collections import deque

import numpy as np

from painmodels.arrays import Array
from painmodels.batching import Ask, Job
from painmodels.bundle import Network, Window

LONGEST_GAP_SECONDS = 1.2
"""Nothing is interpolated between frames that are further apart."""


class Segments:
    """Resamples action units by capture time, and cuts them into PainNet's segments."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._last_seconds = -math.inf
        self._last_units = np.zeros(0)
        self._next_step = 0.0
        self._steps: list[Array] = []

    def add(self, seconds: float, units: Array) -> list[Array]:
        """Returns the segments that this frame completes."""
        passed = seconds - self._last_seconds
        earlier = self._last_units
        if not 0 <= passed <= LONGEST_GAP_SECONDS:
            passed = 0.0
            earlier = units
            self._next_step = seconds
        self._last_seconds = seconds
        self._last_units = units

        while self._next_step <= seconds:
            behind = (seconds - self._next_step) / passed if passed else 0.0
            self._steps.append(units + (earlier - units) * behind)
            self._next_step += 1 / self._window.rate

        segments = []
        length = self._window.steps
        while len(self._steps) >= length:
            segments.append(np.array(self._steps[:length], np.float32))
            del self._steps[:length]
        return segments


class RollingVas:
    """Keeps the embeddings of the last segments, and PainNet's estimate from them."""

    def __init__(self, window: Window) -> None:
        self._segments = Segments(window)
        self._least_segments = window.least_segments
        self._span_seconds = (window.segments + 0.5) * window.steps / window.rate
        self._embeddings: deque[tuple[float, Array]] = deque(maxlen=window.segments)
        self._vas = math.nan

    @property
    def embedding(self) -> Array | None:
        """That of the newest segment in the window."""
        if not self._embeddings:
            return None
        return self._embeddings[-1][1]

    def add(self, seconds: float, units: Array) -> Job[float | None]:
        """Returns the estimate, or None while the window holds too little of the face.

        `units` are already centred on the resting face.
        """
        window = self._embeddings
        changed = False
        segments = self._segments.add(seconds, units)
        if segments:
            (embeddings,) = yield Ask(Network.SEGMENT, np.stack(segments))
            window.extend((seconds, embedding) for embedding in embeddings)
            changed = True
        while window and seconds - window[0][0] > self._span_seconds:
            window.popleft()
            changed = True
        if len(window) < self._least_segments:
            return None
        if changed:
            stacked = np.stack([embedding for _, embedding in window])
            (vas,) = yield Ask(Network.RELATION, stacked[None])
            self._vas = float(vas[0])
        return self._vas
