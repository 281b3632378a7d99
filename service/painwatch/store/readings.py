"""A bed's history, a row for each second in which frames came."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Select, func, literal_column, select
from sqlalchemy.dialects import postgresql, sqlite

from painmodels.labels import LEVELS, Level
from painwatch.core.reading import Status
from painwatch.monitor.seconds import Second
from painwatch.store.stays import Stay
from painwatch.store.tables import readings, stays
from painwatch.times import Time

_NEVER = 2**53
_SLACK = 86_400
"""Seconds by which a clock may be put right while a stay is open."""


class Period(BaseModel):
    time: Time = Field(description="Its start")
    status: Status = Field(description="`ok` if any frame was scored")
    level: Level | None = Field(description="The highest of its seconds' median levels")
    score: float | None = Field(description="The mean")
    vas: float | None = Field(description="The highest")
    frames: int
    scored: int


def add(connection: Connection, seconds: Sequence[tuple[Stay, Second]]) -> None:
    """Seconds of a stay that has been erased meanwhile are not kept."""
    named = select(stays.c.id).where(stays.c.id.in_({stay.id for stay, _ in seconds}))
    kept = set(connection.scalars(named))
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    if rows := [{"bed": s.bed, "stay": s.id, **asdict(one)} for s, one in seconds if s.id in kept]:
        connection.execute(insert(readings).on_conflict_do_nothing(), rows)


def of_stay(stay: Stay, since: float = 0, until: float = _NEVER) -> tuple[ColumnElement[bool], ...]:
    """Bounded by the stay's own times too, so that the key finds them among the bed's others."""
    c, end = readings.c, stay.discharged_at.timestamp() + _SLACK if stay.discharged_at else _NEVER
    start, end = max(since, stay.admitted_at.timestamp() - _SLACK), min(until, end)
    return c.bed == stay.bed, c.stay == stay.id, c.second >= int(start), c.second < math.ceil(end)


def history(
    connection: Connection, stay: Stay, since: float, until: float, step: int, limit: int
) -> tuple[list[Period], int | None]:
    """Up to `limit` periods from `since` to before `until`, and the second at which more start."""
    c = readings.c

    def between(
        query: Select[*tuple[Any, ...]], start: float, end: float
    ) -> Select[*tuple[Any, ...]]:
        return query.where(*of_stay(stay, start, end))

    # Finding where the page ends first keeps its cost to its own rows, however long the history.
    first = connection.scalar(between(select(func.min(c.second)), since, until))
    found: list[Period] = []
    bucket = (c.second // literal_column(str(int(step)), c.second.type)).label("bucket")
    summary = select(
        bucket,
        func.min(c.status),
        func.max(c.level),
        func.avg(c.score),
        func.max(c.vas),
        func.sum(c.frames),
        func.sum(c.scored),
    )
    while first is not None and len(found) < limit:
        end = min((first // step + limit - len(found)) * step, until)
        rows = connection.execute(between(summary, first, end).group_by(bucket).order_by(bucket))
        found += [
            Period(
                time=datetime.fromtimestamp(index * step, UTC),
                status=Status.OK if scored else status,
                level=None if rank is None else LEVELS[rank],
                score=None if score is None else round(score, 4),
                vas=vas,
                frames=frames,
                scored=scored,
            )
            for index, status, rank, score, vas, frames, scored in rows
        ]
        first = connection.scalar(between(select(func.min(c.second)), math.ceil(end), until))
    return found, first
