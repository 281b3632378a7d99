"""Stores a row of readings and of features for each second in which frames were read."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, func, select

from painmodels.labels import ACTION_UNITS, LEVELS
from painwatch.core.reading import Features
from painwatch.core.seconds import Second
from painwatch.store.rows import insert_missing
from painwatch.store.tables import features, readings

# Features are packed as the odds, the yaw, the action units, and the embedding if there is one.
_PACKED_AS = np.dtype("<f2")
_PART_ENDS = [len(LEVELS) - 1, len(LEVELS), len(LEVELS) + len(ACTION_UNITS)]


def add(connection: Connection, seconds: Sequence[Second]) -> None:
    """Stores seconds of stays that exist. One that is stored already stays as it is."""
    rows = [{name: getattr(second, name) for name in readings.c.keys()} for second in seconds]  # noqa: SIM118
    insert_missing(connection, readings, rows)
    packed = [
        {"stay": s.stay, "second": s.second, "bundle": s.bundle, "packed": _pack(s.features)}
        for s in seconds
        if s.features
    ]
    insert_missing(connection, features, packed)


def _pack(face: Features) -> bytes:
    parts = [np.array([*face.odds, face.yaw]), face.units]
    if face.embedding is not None:
        parts.append(face.embedding)
    return np.concatenate(parts).astype(_PACKED_AS).tobytes()


def features_of(connection: Connection, stay: int, bundle: str) -> dict[int, Features]:
    """Returns what one bundle saw in a stay, by the second, for replay and calibration."""
    query = select(features.c.second, features.c.packed).order_by(features.c.second)
    query = query.where(features.c.stay == stay, features.c.bundle == bundle)
    found = {}
    for second, packed in connection.execute(query):
        values = np.frombuffer(packed, _PACKED_AS).astype(np.float32)
        odds, yaw, units, embedding = np.split(values, _PART_ENDS)
        known = embedding if embedding.size else None
        found[second] = Features(odds.tolist(), units, known, yaw.item())
    return found


def any_scored(connection: Connection, stay: int) -> bool:
    """Whether a face was ever scored in a stay."""
    query = select(readings.c.second).where(readings.c.stay == stay, readings.c.scored > 0)
    return connection.scalar(query.limit(1)) is not None


def last_second(connection: Connection, stay: int) -> int | None:
    """Returns the latest second that a stay has a reading for."""
    query = select(func.max(readings.c.second)).where(readings.c.stay == stay)
    second: int | None = connection.scalar(query)
    return second
