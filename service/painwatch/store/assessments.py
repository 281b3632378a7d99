"""Finds what nurses have entered."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select

from painwatch.core.assessment import Assessment
from painwatch.store.tables import assessments
from painwatch.times import from_seconds


def _find(connection: Connection, *where: ColumnElement[bool]) -> list[Assessment]:
    query = select(assessments).where(*where).order_by(assessments.c.id)
    return [Assessment(**row) for row in connection.execute(query).mappings()]


def of_alarm(connection: Connection, alarm: int) -> list[Assessment]:
    """Returns an alarm's entries in the order that they were made."""
    return _find(connection, assessments.c.alarm == alarm)


def of_stays(connection: Connection, stays: Collection[int]) -> list[Assessment]:
    """Returns every entry of these stays in the order that they were made."""
    return _find(connection, assessments.c.stay.in_(stays))


def between(connection: Connection, stay: int, start: float, end: float) -> list[Assessment]:
    """Returns a stay's entries from `start` to before `end`, in seconds since 1970."""
    time = assessments.c.time
    within = (time >= from_seconds(start)) & (time < from_seconds(end))
    return _find(connection, assessments.c.stay == stay, within)


def of_stay(connection: Connection, stay: int, before: int | None, limit: int) -> list[Assessment]:
    """Returns a stay's entries with an id below `before`, newest first."""
    query = select(assessments).where(assessments.c.stay == stay)
    if before is not None:
        query = query.where(assessments.c.id < before)
    query = query.order_by(assessments.c.id.desc()).limit(limit)
    return [Assessment(**row) for row in connection.execute(query).mappings()]
