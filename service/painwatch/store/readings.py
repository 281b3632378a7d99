"""Stores a row of readings and of features for each second in which frames were read."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, select

from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, LEVELS
from painwatch.core.fit import CUES
from painwatch.core.reading import Features
from painwatch.core.seconds import Second
from painwatch.store import margins, seen
from painwatch.store.rows import insert_missing, insert_new
from painwatch.store.tables import features, readings

# Features are packed as the odds, the yaw, the action units, and the embedding if there is one.
_PACKED_AS = np.dtype("<f2")
_PART_ENDS = [len(LEVELS) - 1, len(LEVELS), len(LEVELS) + len(ACTION_UNITS)]


def add(connection: Connection, seconds: Sequence[Second]) -> None:
    """Stores seconds of stays that exist. One that is stored already stays as it is."""
    rows = [{name: getattr(second, name) for name in readings.c.keys()} for second in seconds]  # noqa: SIM118
    key = (readings.c.stay, readings.c.second)
    seen.add(connection, insert_new(connection, readings, rows, *key, seen.SECONDS_SEEN))
    insert_missing(connection, features, [_row(each) for each in seconds if each.features])
    margins.add(connection, seconds)


def _row(second: Second) -> dict[str, object]:
    assert second.features is not None
    return {
        "stay": second.stay,
        "second": second.second,
        "bundle": second.bundle,
        "packed": _pack(second.features),
        "cues": None if second.cues is None else second.cues.astype(_PACKED_AS).tobytes(),
    }


def _pack(face: Features) -> bytes:
    parts = [np.array([*face.odds, face.yaw]), face.units]
    if face.embedding is not None:
        parts.append(face.embedding)
    return np.concatenate(parts).astype(_PACKED_AS).tobytes()


def features_of(connection: Connection, stay: int, bundle: str) -> dict[int, Features]:
    """Returns what one bundle saw in a stay, by the second."""
    query = select(features.c.second, features.c.packed).order_by(features.c.second)
    query = query.where(features.c.stay == stay, features.c.bundle == bundle)
    found = {}
    for second, packed in connection.execute(query):
        values = np.frombuffer(packed, _PACKED_AS).astype(np.float32)
        odds, yaw, units, embedding = np.split(values, _PART_ENDS)
        known = embedding if embedding.size else None
        found[second] = Features(odds.tolist(), units, known, yaw.item())
    return found


def cues_between(
    connection: Connection, stay: int, bundle: str, start: int, end: int
) -> tuple[list[int], Array]:
    """Returns the seconds from `start` to before `end` that have cues, and a row for each."""
    c = features.c
    query = select(c.second, c.cues).where(c.stay == stay, c.second >= start, c.second < end)
    rows = connection.execute(query.where(c.bundle == bundle, c.cues.is_not(None))).all()
    cues = np.frombuffer(b"".join(row.cues for row in rows), _PACKED_AS)
    return [row.second for row in rows], cues.astype(np.float32).reshape(-1, len(CUES))


def first_with_cues(connection: Connection, stay: int) -> int | None:
    """Returns the second from which a stay can be replayed, or None if it cannot."""
    query = select(features.c.second).where(features.c.stay == stay, features.c.cues.is_not(None))
    second: int | None = connection.scalar(query.order_by(features.c.second).limit(1))
    return second


def any_scored(connection: Connection, stay: int) -> bool:
    """Whether a face was ever scored in a stay."""
    query = select(readings.c.second).where(readings.c.stay == stay, readings.c.scored > 0)
    return connection.scalar(query.limit(1)) is not None


def last_second(connection: Connection, stay: int) -> int | None:
    """Returns the latest second that a stay has a reading for."""
    query = select(func.max(readings.c.second)).where(readings.c.stay == stay)
    second: int | None = connection.scalar(query)
    return second
