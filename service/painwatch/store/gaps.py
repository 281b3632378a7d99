"""Finds the times in a stay that have no readings, and why."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from painwatch.core.bed import Gap
from painwatch.store.tables import gaps
from painwatch.times import from_seconds


def going_on(connection: Connection, stays: Collection[int]) -> list[Gap]:
    """Returns the gaps of these stays that have no end yet."""
    query = select(gaps).where(gaps.c.stay.in_(stays), gaps.c.until.is_(None))
    return [Gap(**row) for row in connection.execute(query).mappings()]


def overlapping(
    connection: Connection, stay: int, start: float, end: float, limit: int | None = None
) -> list[Gap]:
    """Returns the gaps that reach into the time from `start` to `end`, oldest first."""
    since = from_seconds(start)
    # Gaps follow one another, so none before the last that began by then can reach past it.
    last_start = select(func.max(gaps.c.since)).where(gaps.c.stay == stay, gaps.c.since <= since)
    first = connection.scalar(last_start) or since
    query = select(gaps).where(
        gaps.c.stay == stay,
        gaps.c.since >= first,
        gaps.c.since < from_seconds(end),
        gaps.c.until.is_(None) | ((gaps.c.until > since) & (gaps.c.until > gaps.c.since)),
    )
    rows = connection.execute(query.order_by(gaps.c.since).limit(limit)).mappings()
    return [Gap(**row) for row in rows]
