"""Simulated minutes in a bed: which of a take's key frames shows at each moment."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from painlab.data.shards import Shards
from painmodels.arrays import Array

# What a patient without pain does: how often, and for how many seconds at least and at most.
_PASTIMES = {
    "rest": (0.3, 1, 8),
    "speech": (0.18, 1.5, 8),
    "smile": (0.12, 1, 5),
    "laugh": (0.12, 1, 5),
    "yawn": (0.08, 2.5, 5),
    "other": (0.1, 1, 4),
    "sleep": (0.1, 4, 30),
}


@dataclass(frozen=True)
class Take:
    rows: Array
    """Its key frames' places in the shards."""
    kinds: Array

    def frames(self, kind: str) -> Array:
        return np.flatnonzero(self.kinds == kind)


def takes(shards: Shards) -> Iterator[Take]:
    kinds = shards.rows["kind"]
    starts = np.flatnonzero((kinds == "rest") & (np.roll(kinds, 1) != "rest"))
    for rows in np.split(np.arange(len(kinds)), starts[1:]):
        yield Take(rows, kinds[rows])


@dataclass(frozen=True)
class Grimace:
    start: float
    seconds: float
    vas: float
    expressiveness: float = 1.0


def frame_times(rng: Generator, seconds: float, rate: float) -> Array:
    """A camera's capture times: with jitter, and now and then a frame or a few lost."""
    gaps = rng.uniform(0.75, 1.25, int(seconds * rate)) / rate
    times = np.cumsum(gaps * np.where(rng.random(len(gaps)) < 0.02, 3, 1))
    kept: Array = times[times < seconds]
    return kept


def swell(times: Array, start: float, seconds: float, onset: float) -> Array:
    """From 0 up to 1 and down again."""
    share: Array = (np.minimum(times - start, start + seconds - times) / onset).clip(0, 1)
    return share


def play(take: Take, times: Array, rng: Generator, grimaces: list[Grimace]) -> tuple[Array, Array]:
    """For each time, a key frame of the take and the simulated pain from 0 to 10."""
    end = 4 * (
        int(times[-1] / 4) + 1
    )  # Rounded, so that the frame rate does not change the script.
    shown = rng.choice(take.frames("rest"), end)[times.astype(int)]
    for blink in rng.uniform(0, end, end // 4):
        _build_up(shown, take.frames("blink"), swell(times, blink, rng.uniform(0.2, 0.4), 0.1))
    at = -rng.uniform(0, 3)
    while at < end:
        kind = str(rng.choice(list(_PASTIMES), p=[share for share, *_ in _PASTIMES.values()]))
        seconds = rng.uniform(*_PASTIMES[kind][1:])
        share = swell(times, at, seconds, rng.uniform(0.3, 0.9))
        if kind == "speech":
            syllables = rng.choice(take.frames(kind), 64)[(times * 6).astype(int) % 64]
            shown[share > 0] = syllables[share > 0]
        elif kind != "rest":
            _build_up(shown, take.frames(kind), share)
        at += seconds + rng.uniform(0, 3)

    pain = np.zeros(len(times))
    for grimace in grimaces:
        share = swell(times, grimace.start, grimace.seconds, rng.uniform(0.25, 0.7))
        felt = share * grimace.vas
        pain = np.maximum(pain, felt)
        tremor = 1 + 0.05 * np.sin(times * rng.uniform(2, 7))
        _build_up(shown, take.frames("pain"), felt / 10 * grimace.expressiveness * tremor)
    return shown, pain


def bout(rng: Generator, seconds: float, vas: float) -> list[Grimace]:
    """Pain that peaks at `vas` within `seconds`: once, again and again, or held throughout."""
    expressiveness = float(np.exp(rng.normal(0, 0.1)))
    if rng.random() < 0.2:
        return [Grimace(-1, seconds + 2, vas, expressiveness)]
    start, length = rng.uniform(0, max(seconds - 1.5, 0.1)), rng.uniform(1.6, 5)
    grimaces = [Grimace(start, length, vas, expressiveness)]
    while rng.random() < 0.35:
        start += length + rng.uniform(0.3, 3)
        length = rng.uniform(1.2, 3)
        grimaces.append(Grimace(start, length, vas * rng.uniform(0.5, 1), expressiveness))
    return grimaces


def _build_up(shown: Array, frames: Array, share: Array) -> None:
    step = np.rint(share * len(frames)).astype(int).clip(0, len(frames))
    shown[step > 0] = frames[step[step > 0] - 1]
