"""Stores the frames' margins that a replay reads, with the limits that were in force."""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np
from sqlalchemy import Connection, select

from painmodels.labels import LEVELS
from painwatch.core.limits import Limits
from painwatch.core.margins import FRAME
from painwatch.core.replay import Stretch
from painwatch.core.seconds import Second
from painwatch.store.rows import insert_missing
from painwatch.store.tables import margins

_SECONDS_A_PAGE = 5000
# Limits are packed as the lowest level's rank, the VAS threshold or NaN, and then these.
_NUMBERS = (
    "sensitivity", "low_seconds", "moderate_seconds", "severe_seconds", "quiet_seconds",
    "vas_seconds",
)  # fmt: skip
_LIMITS = struct.Struct(f"<Bf{len(_NUMBERS)}f")
_DECIMALS = 4


def add(connection: Connection, seconds: Sequence[Second]) -> None:
    """Stores the margins of those seconds that have any."""
    rows = [
        {
            "stay": second.stay,
            "second": second.second,
            "limits": _pack(second.margins.limits),
            "frames": second.margins.frames.tobytes(),
        }
        for second in seconds
        if second.margins
    ]
    insert_missing(connection, margins, rows)


def _pack(limits: Limits) -> bytes:
    numbers = [getattr(limits, name) for name in _NUMBERS]
    return _LIMITS.pack(limits.lowest.rank, limits.vas_threshold or math.nan, *numbers)


@lru_cache(100)
def _unpack(packed: bytes) -> Limits:
    rank, threshold, *numbers = (round(each, _DECIMALS) for each in _LIMITS.unpack(packed))
    fields = dict(zip(_NUMBERS, numbers, strict=True))
    fields["lowest_level"] = LEVELS[rank].value
    fields["vas_threshold"] = None if math.isnan(threshold) else threshold
    return Limits.model_validate(fields)


def page(
    connection: Connection, stay: int, start: int, end: int, after: float
) -> tuple[list[Stretch], int | None]:
    """Returns a stay's next frames from `start` to before `end`, and where more begin.

    `after` is the time of the last frame that was read.
    """
    c = margins.c
    query = select(c.second, c.limits, c.frames).where(c.stay == stay, c.second >= start)
    query = query.where(c.second < end).order_by(c.second).limit(_SECONDS_A_PAGE)
    rows = connection.execute(query).all()
    stretches = []
    for limits, alike in groupby(rows, key=lambda row: row[1]):
        seconds, _, packed = zip(*alike, strict=True)
        counts = [len(each) // FRAME.itemsize for each in packed]
        frames = np.frombuffer(b"".join(packed), FRAME)
        of_frames = np.repeat(np.array(seconds, np.float64), counts)
        stretches.append(Stretch(frames, of_frames, _unpack(limits), after))
        after = stretches[-1].times.item(-1)
    if len(rows) < _SECONDS_A_PAGE:
        return stretches, None
    return stretches, rows[-1].second + 1
