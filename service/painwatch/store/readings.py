"""A bed's history, a row for each second in which frames came."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Select, func, literal_column, select
from sqlalchemy.dialects import postgresql, sqlite

from painmodels.runtime.labels import LEVELS, Level
from painwatch.monitor.reading import Status
from painwatch.monitor.seconds import Second
from painwatch.store.tables import readings
from painwatch.times import Time


class Period(BaseModel):
    time: Time = Field(description="Its start")
    status: Status = Field(description="`ok` if any frame was scored")
    level: Level | None = Field(description="The highest of its seconds' median levels")
    score: float | None = Field(description="The mean")
    vas: float | None = Field(description="The highest")
    frames: int
    scored: int


def add(connection: Connection, seconds: Sequence[tuple[str, Second]]) -> None:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    rows = [{"bed": bed, **asdict(second)} for bed, second in seconds]
    connection.execute(insert(readings).on_conflict_do_nothing(), rows)


def history(
    connection: Connection, bed: str, since: float, until: float, step: int, limit: int
) -> tuple[list[Period], int | None]:
    """Up to `limit` periods from `since` to before `until`, and the second at which more start."""
    c = readings.c

    def between(
        query: Select[*tuple[Any, ...]], start: float, end: float
    ) -> Select[*tuple[Any, ...]]:
        return query.where(c.bed == bed, c.second >= math.floor(start), c.second < math.ceil(end))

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
