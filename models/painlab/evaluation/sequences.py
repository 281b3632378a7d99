"""Measures on sequences of held-out people, through tracking, all networks and the alarm rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from painlab.data.camera import noisy
from painlab.data.episodes import Grimace, Take, bout, frame_times, play, takes
from painlab.data.shards import TILE, Shards
from painlab.evaluation.statistics import icc, rate, resampled, share
from painlab.synth.expressions import pspi
from painmodels.arrays import Array
from painmodels.bundle import Result
from painmodels.crop import Box, crop
from painmodels.sessions import Sessions
from painwatch.monitor.offline import OfflineBed

_DATA = "Rendered sequences"
_SECONDS = 8.0


@dataclass
class _Watched:
    pain: Array
    levels: Array
    """The true level of each frame."""
    alarms: list[float] = field(default_factory=list)
    vas: float = 0.0
    peak_pspi: float = 0.0


class _Ward:
    def __init__(self, sessions: Sessions, folder: Path) -> None:
        self._sessions, self._shards = sessions, Shards(folder)
        self.takes = list(takes(self._shards))
        self.people = self._shards.rows["person"][[take.rows[0] for take in self.takes]]

    def watch(self, take: Take, times: Array, grimaces: list[Grimace], seed: int) -> _Watched:
        """Key frames are played with a drifting, tilting head and fresh sensor noise."""
        rng = np.random.default_rng(seed)
        shown, pain = play(take, times, rng, grimaces)
        pictures = [self._shards[row].picture for row in take.rows]
        watched = _Watched(pain, self._shards.rows["level"][take.rows][shown])
        bed = OfflineBed(self._sessions)
        watched.alarms = bed.episodes
        for at, key in zip(times.tolist(), shown, strict=True):
            x, y, tilt = np.sin(at / np.array([1.3, 2.1, 3.7]) + seed) * (6, 5, 0.2)
            picture = noisy(
                crop(pictures[key], Box(TILE / 2 + x, TILE / 2 + y, TILE, tilt), TILE), rng, 3
            )
            reading, seen = bed.see(picture, at)
            if seen.units is not None:
                watched.peak_pspi = max(watched.peak_pspi, float(pspi(seen.units)))
            if reading.vas is not None:
                watched.vas = reading.vas
        return watched


def episodes(sessions: Sessions, folder: Path) -> Iterator[Result]:
    ward, rng = _Ward(sessions, folder), np.random.default_rng(0)
    watched, delays, fast = [], [], []
    for seed, take in enumerate(ward.takes * 3):
        vas = int(rng.integers(11))
        grimaces = bout(rng, _SECONDS - 1, vas) if vas else []
        times = frame_times(rng, _SECONDS, 5 if seed < len(ward.takes) else rng.choice([8, 15]))
        watched.append(one := ward.watch(take, times, grimaces, seed))
        if seed < len(ward.takes):
            fast.append(ward.watch(take, frame_times(rng, _SECONDS, 30), grimaces, seed))
        if len(strong := times[one.levels >= 2]) and np.ptp(strong) >= 1:
            delays.append(one.alarms[0] - strong[0] if one.alarms else np.inf)

    people, truth = np.tile(ward.people, 3), np.array([one.pain.max() for one in watched])
    estimate, peak = np.array([(one.vas, one.peak_pspi) for one in watched]).T
    yield from resampled(_DATA, "VAS ICC", icc, people, truth, estimate)
    yield from resampled(_DATA, "VAS mean error", np.mean, people, np.abs(truth - estimate))
    # Fitted on these very sequences, which favours the baseline.
    line = np.polyval(np.polyfit(peak, truth, 1), peak)
    yield from resampled(_DATA, "VAS ICC of a regression on peak PSPI", icc, people, truth, line)
    yield from share(
        _DATA, "Moderate or severe episodes alarming within 1.5 s", np.array(delays) <= 1.5
    )

    pairs = list(zip(watched, fast, strict=False))
    same = [len(slow.alarms) == len(quick.alarms) for slow, quick in pairs]
    yield from share(_DATA, "Same alarms at 5 and 30 frames/s", same)
    apart = np.array([abs(slow.vas - quick.vas) for slow, quick in pairs])
    yield from resampled(
        _DATA, "VAS difference between 5 and 30 frames/s", np.mean, ward.people, apart
    )


def quiet_hours(sessions: Sessions, folder: Path, hours: float) -> Iterator[Result]:
    ward = _Ward(sessions, folder)
    rng = np.random.default_rng(1)
    seconds = hours * 3600 / len(ward.takes)
    alarms = [
        len(ward.watch(take, frame_times(rng, seconds, 5), [], seed).alarms)
        for seed, take in enumerate(ward.takes)
    ]
    data = f"{hours:g} rendered bed-hours without pain"
    yield from rate(
        data, "Pain alarms in eight bed-hours", sum(alarms), hours / 8, len(set(ward.people))
    )
    yield from share(data, "Takes with any alarm", np.array(alarms) > 0)
