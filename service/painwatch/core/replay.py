"""Finds the episodes that a stay's stored margins give under other limits.

The frames are weighed and added up by the same `weight_of` and `Sign` as live ones. But a week has
millions of them, so a sign takes each run of like frames in one step.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from painmodels.labels import LEVELS
from painwatch.core.grading import sensitivity_odds
from painwatch.core.limits import Limits
from painwatch.core.margins import NO_VAS, UNSEEN, Frames
from painwatch.core.pain import BETWEEN_FRAMES_SECONDS, ONE_FRAME_SECONDS, Evidence, Sign, weight_of

Numbers = NDArray[np.float64]

# Less than this between a stored frame and the next one's predecessor is only rounding.
_ROUNDING_SECONDS = 0.01
# A server notices an episode's end with a later frame, and pain in that very frame prolongs it.
_END_NOTICED_SECONDS = 0.05


class Spell(NamedTuple):
    """An episode, in seconds since 1970."""

    start: float
    end: float


class Stretch:
    """Stored frames in order, under one set of limits. Each break in them is one calm frame."""

    def __init__(self, frames: Frames, seconds: Numbers, limits: Limits, after: float) -> None:
        """`seconds` has each frame's second, and `after` is the time of the frame before them."""
        times = seconds + frames["offset"]
        unstored = np.diff(times, prepend=after) - frames["passed"]
        follows_break = np.diff(seconds, prepend=int(after)) > 1
        breaks = np.flatnonzero(follows_break & (unstored > _ROUNDING_SECONDS))

        def column(values: NDArray[np.generic], in_breaks: Numbers | float) -> Numbers:
            return np.insert(values.astype(np.float64), breaks, in_breaks)

        self.limits = limits
        self.times = column(times, times[breaks] - frames["passed"][breaks])
        self.passed = column(frames["passed"], unstored[breaks])
        self.evidence = column(frames["evidence"], 0)
        self.strength = column(frames["strength"], 0)
        self.doubt = column(frames["doubt"], 0)
        self.rank = column(frames["rank"], 0)
        self.has_rest = column(frames["has_rest"], 0) > 0
        self.vas = column(frames["vas_tenths"], 0) / 10
        self.lacks_vas = column(frames["vas_tenths"], 0) == NO_VAS


class Replay:
    """One stay under the limits that it had, with some of them changed."""

    def __init__(self, changes: Mapping[str, object]) -> None:
        self.episodes: list[Spell] = []
        self._changes = changes
        self._signs = [*Evidence().levels, Evidence().high_vas]

    def add(self, stretch: Stretch) -> None:
        """Takes the stay's next frames."""
        limits = stretch.limits.model_copy(update=self._changes)
        delays = (*limits.delays, limits.vas_seconds)
        lasting: list[Spell] = []
        for index, weights in _weights(stretch, limits):
            sign, spells = _follow(self._signs[index], weights, stretch, delays[index])
            self._signs[index] = sign
            lasting += spells
        for spell in sorted(lasting):
            self._join(spell.start, spell.end + limits.quiet_seconds)

    def _join(self, start: float, end: float) -> None:
        if self.episodes and start < self.episodes[-1].end + _END_NOTICED_SECONDS:
            earlier = self.episodes.pop()
            start = earlier.start
            end = max(end, earlier.end)
        self.episodes.append(Spell(start, end))


def _weights(stretch: Stretch, limits: Limits) -> Iterator[tuple[int, Numbers]]:
    """Yields the index of each sign that can alarm, and its weight in each frame or `UNSEEN`."""
    shift = sensitivity_odds(limits.sensitivity)
    evidence = stretch.evidence + shift
    weights = weight_of(evidence, stretch.strength + shift, stretch.doubt)
    not_counted = np.minimum(stretch.rank, 0)
    for rank in range(limits.lowest.rank, len(LEVELS)):
        yield rank - 1, np.where(stretch.rank >= rank, weights, not_counted)
    if limits.vas_threshold is not None:
        is_judged = stretch.has_rest | (evidence > 0)
        is_high = is_judged & (stretch.vas >= limits.vas_threshold)
        yield len(LEVELS) - 1, np.where(stretch.lacks_vas, float(UNSEEN), is_high)


def _follow(
    sign: Sign, weights: Numbers, stretch: Stretch, delay: float
) -> tuple[Sign, list[Spell]]:
    """Returns a sign after these frames, and the times through which it lasted."""
    # The frames of a run all show the sign, are all calm, or are all unseen.
    starts = np.flatnonzero(np.diff(np.sign(weights), prepend=np.nan))
    bounds = [*starts.tolist(), len(weights)]
    counted = np.cumsum(weights.clip(0) * np.minimum(stretch.passed, BETWEEN_FRAMES_SECONDS))
    passed = np.where(weights == UNSEEN, stretch.passed.clip(max=ONE_FRAME_SECONDS), stretch.passed)
    lengths = np.add.reduceat(passed, starts).tolist()

    lasting = []
    runs = zip(pairwise(bounds), weights[starts].tolist(), lengths, strict=True)
    for (first, end), weight, seconds in runs:
        if weight == UNSEEN:
            sign = sign.drain(seconds)
        elif weight == 0:
            sign = sign.weigh(0, 0, seconds, delay)
        else:
            sign = sign.weigh(weight, 0, stretch.passed.item(first), delay)
            complete = counted.item(first) + sign.missing_seconds(delay)
            if end - first > 1:
                # The rest of the run is one second with all their weight.
                sign = sign.weigh(counted.item(end - 1) - counted.item(first), 0, 1, delay)
            if sign.lasts:
                from_frame = min(max(int(counted.searchsorted(complete)), first), end - 1)
                lasting.append(Spell(stretch.times.item(from_frame), stretch.times.item(end - 1)))
    return sign, lasting
