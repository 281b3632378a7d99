"""Sums up a second of readings as one row of history."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median_high, mode
from typing import NamedTuple

import numpy as np

from painmodels.arrays import Array
from painmodels.observation import Status
from painwatch.core import margins
from painwatch.core.limits import Limits
from painwatch.core.margins import Margins, Weighed
from painwatch.core.reading import Features, Reading, Unwatched

# A frame that is stamped this many seconds early joins the open row, and reopens no stored one.
_EARLY_SECONDS = 2


class Sample(NamedTuple):
    """All that is kept of a frame until its second is over."""

    reading: Reading
    features: Features | None
    cues: Array | None
    weighed: Weighed
    is_replayed: bool


@dataclass(frozen=True, slots=True)
class Second:
    """One second of a stay's history."""

    stay: int
    second: int
    """Since 1970."""
    status: Status | Unwatched
    frames: int
    scored: int = 0
    level: int | None = None
    """The rank of the median level."""
    score: float | None = None
    vas: float | None = None
    features: Features | None = None
    bundle: str | None = None
    """The bundle that made the features."""
    cues: Array | None = None
    """Their mean, from which a ward can fit its own score and VAS."""
    margins: Margins | None = None


def belongs_with(samples: Sequence[Sample], reading: Reading) -> bool:
    """Whether `reading` goes in the same row as `samples`."""
    if not samples:
        return True
    open_second = _second_of(samples[0].reading)
    return open_second - _EARLY_SECONDS <= _second_of(reading) <= open_second


def sum_up(samples: Sequence[Sample], stay: int, bundle: str, limits: Limits) -> Second:
    """Returns the median level, the mean score and features, and the highest VAS."""
    readings = [sample.reading for sample in samples]
    second = _second_of(readings[0])
    faces = [sample.features for sample in samples if sample.features]
    if not faces:
        status = mode(reading.status for reading in readings)
        return Second(stay, second, status, frames=len(readings), margins=_margins(samples, limits))

    scores = [reading.score for reading in readings if reading.score is not None]
    estimates = [reading.vas for reading in readings if reading.vas is not None]
    mean_features = Features(
        odds=np.mean([face.odds for face in faces], axis=0).tolist(),
        units=np.mean([face.units for face in faces], axis=0),
        embedding=faces[-1].embedding,
        yaw=fmean(face.yaw for face in faces),
    )
    cues = [sample.cues for sample in samples if sample.cues is not None]
    return Second(
        stay,
        second,
        Status.OK,
        frames=len(readings),
        scored=len(faces),
        level=median_high(reading.level.rank for reading in readings if reading.level),
        score=round(fmean(scores), 4),
        vas=max(estimates, default=None),
        features=mean_features,
        bundle=bundle,
        cues=np.mean(cues, axis=0) if cues else None,
        margins=_margins(samples, limits),
    )


def _margins(samples: Sequence[Sample], limits: Limits) -> Margins | None:
    if not any(sample.is_replayed for sample in samples):
        return None
    second = _second_of(samples[0].reading)
    offsets = [sample.reading.stamp.time.timestamp() - second for sample in samples]
    return margins.of_second([sample.weighed for sample in samples], offsets, limits)


def _second_of(reading: Reading) -> int:
    return int(reading.stamp.time.timestamp())
