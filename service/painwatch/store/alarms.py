"""Finds alarms."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, select

from painwatch.core.alarm import Alarm, State
from painwatch.store.tables import alarms, pictures
from painwatch.times import from_seconds

_FEW = 5000


def find(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Alarm]:
    """Newest first."""
    query = select(alarms).where(*where).order_by(alarms.c.id.desc()).limit(limit)
    return [Alarm(**row) for row in connection.execute(query).mappings()]


def going_on(connection: Connection, beds: Collection[str] | None = None) -> list[Alarm]:
    # `id + 0` keeps SQLite from reading every alarm of a bed just to have them in order.
    among = [] if beds is None else [alarms.c.bed.in_(beds)]
    query = select(alarms).where(alarms.c.ended_at.is_(None), *among).order_by(alarms.c.id + 0)
    return [Alarm(**row) for row in connection.execute(query).mappings()]


def unresolved(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Alarm]:
    """Like `find`, for the few that are open: no other index is better, though it may seem so."""
    few = select(alarms.c.id).where(alarms.c.state.in_([State.RAISED, State.ACKNOWLEDGED]))
    return find(connection, alarms.c.id.in_(few), *where, limit=limit)


def between(start: float, end: float) -> list[ColumnElement[bool]]:
    """In seconds since 1970."""
    bounds = [alarms.c.time >= from_seconds(start)] if start > 0 else []
    return [*bounds, alarms.c.time < from_seconds(end)] if end < 2**34 else bounds


def since(connection: Connection, time: datetime) -> list[ColumnElement[bool]]:
    """With few such alarms, a search from the newest back must know where it can stop."""
    recent = select(alarms.c.id).where(alarms.c.time >= time).limit(_FEW).subquery()
    count, first = connection.execute(select(func.count(), func.min(recent.c.id))).one()
    bound = [] if count == _FEW else [alarms.c.id >= first] if count else [alarms.c.id < 0]
    return [alarms.c.time >= time, *bound]


def picture(connection: Connection, alarm: int) -> bytes | None:
    jpeg: bytes | None = connection.scalar(select(pictures.c.jpeg).where(pictures.c.alarm == alarm))
    return jpeg
