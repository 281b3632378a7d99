"""Counts the seconds for which a stay's face was seen, in each quarter of an hour.

A month of a ward has too many readings to add up for a report. Every time zone's hours are made of
whole quarters. The counts say nothing of pain, and outlast the readings.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, case, func, literal_column, select

from painwatch.core.sight import LONGEST_INTERVAL_SECONDS
from painwatch.store.rows import add_to
from painwatch.store.tables import quarters, readings

QUARTER = 900

SECONDS_SEEN = readings.c.scored * case(
    (readings.c.frames < math.ceil(1 / LONGEST_INTERVAL_SECONDS), LONGEST_INTERVAL_SECONDS),
    else_=literal_column("CAST(1 AS FLOAT) / frames"),
)
"""The frames of a second share it, but none stands for more than the longest interval allowed."""

_WHOLE = select(quarters.c.quarter, quarters.c.seconds_seen).where(
    quarters.c.stay == bindparam("stay"),
    quarters.c.quarter >= bindparam("first"),
    quarters.c.quarter < bindparam("last"),
)


def add(connection: Connection, new_readings: Iterable[tuple[int, int, float]]) -> None:
    """Counts readings, each given as its stay, its second and how much of that was seen."""
    totals: dict[tuple[int, int], float] = defaultdict(float)
    for stay, second, seconds_seen in new_readings:
        totals[stay, second // QUARTER] += seconds_seen
    # In order, so that two servers never lock the same rows against each other.
    rows = [
        {"stay": stay, "quarter": quarter, "seconds_seen": total}
        for (stay, quarter), total in sorted(totals.items())
    ]
    add_to(connection, quarters.c.seconds_seen, rows)


def by_quarter(connection: Connection, stay: int, start: int, end: int) -> dict[int, float]:
    """Returns the seconds seen from `start` to before `end`, by their quarter's number."""
    first = math.ceil(start / QUARTER)
    last = end // QUARTER
    whole = connection.execute(_WHOLE, {"stay": stay, "first": first, "last": last})
    found: dict[int, float] = dict(whole.all())
    for since, until in {(start, min(first * QUARTER, end)), (max(last * QUARTER, start), end)}:
        if since < until:
            found[since // QUARTER] = _in_part(connection, stay, since, until)
    return found


def _in_part(connection: Connection, stay: int, start: int, end: int) -> float:
    """Returns the seconds seen in part of a quarter. Once its readings expire, that is a share."""
    quarter = start // QUARTER
    second = readings.c.second
    in_part = case(((second >= start) & (second < end), SECONDS_SEEN), else_=0)
    in_quarter = (second >= quarter * QUARTER) & (second < (quarter + 1) * QUARTER)
    seconds = connection.scalar(
        select(func.sum(in_part)).where(readings.c.stay == stay, in_quarter)
    )
    if seconds is not None:
        return float(seconds)
    c = quarters.c
    whole = connection.scalar(select(c.seconds_seen).where(c.stay == stay, c.quarter == quarter))
    return float(whole or 0) * (end - start) / QUARTER
