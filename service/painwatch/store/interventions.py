"""Finds what was done against pain."""

from sqlalchemy import ColumnElement, Connection, select

from painwatch.core.charting import Intervention
from painwatch.store.tables import interventions
from painwatch.times import from_seconds


def _find(
    connection: Connection, stay: int, *where: ColumnElement[bool], limit: int | None = None
) -> list[Intervention]:
    query = select(interventions).where(interventions.c.stay == stay, *where)
    query = query.order_by(interventions.c.id.desc()).limit(limit)
    return [Intervention(**row) for row in connection.execute(query).mappings()]


def between(connection: Connection, stay: int, start: float, end: float) -> list[Intervention]:
    """Returns a stay's from `start` to before `end`, in seconds since 1970, newest first."""
    time = interventions.c.time
    return _find(connection, stay, time >= from_seconds(start), time < from_seconds(end))


def of_stay(
    connection: Connection, stay: int, before: int | None, limit: int | None
) -> list[Intervention]:
    """Returns a stay's with an id below `before`, newest first."""
    if before is None:
        return _find(connection, stay, limit=limit)
    return _find(connection, stay, interventions.c.id < before, limit=limit)
