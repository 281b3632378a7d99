"""Sums up what was estimated in some short times of a stay."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import BigInteger, Connection, case, column, func, select, values

from painmodels.labels import LEVELS, Level
from painwatch.store.seen import SECONDS_SEEN
from painwatch.store.tables import readings

_WINDOWS_A_QUERY = 250


class Estimates(NamedTuple):
    """One window's readings."""

    seconds_seen: float
    seconds_in_pain: int
    highest_level: Level | None
    highest_vas: float | None
    mean_vas: float | None


def within(connection: Connection, stay: int, since: float, until: float) -> Estimates:
    """Returns the estimates of the seconds that begin from `since` to before `until`."""
    c = readings.c
    query = select(
        func.sum(SECONDS_SEEN),
        func.count(case((c.level > 0, 1))),
        func.max(c.level),
        func.max(c.vas),
        func.avg(c.vas),
    ).where(c.stay == stay, c.second >= math.ceil(since), c.second < math.ceil(until))
    seen, in_pain, rank, highest_vas, mean_vas = connection.execute(query).one()
    level = None if rank is None else LEVELS[rank]
    return Estimates(float(seen or 0), in_pain, level, highest_vas, mean_vas)


def vas_before(
    connection: Connection, stay: int, ends: Sequence[int], seconds: int
) -> dict[int, tuple[int, float | None]]:
    """Returns how many of the `seconds` before each of these have a VAS, and its mean."""
    found = {}
    distinct = sorted(set(ends))
    for first in range(0, len(distinct), _WINDOWS_A_QUERY):
        rows = [(end,) for end in distinct[first : first + _WINDOWS_A_QUERY]]
        end = values(column("second", BigInteger)).data(rows).cte("ends").c.second
        c = readings.c
        is_within = (c.stay == stay) & (c.second >= end - seconds) & (c.second < end)
        # An outer join, so that SQLite looks each window up and does not read the whole stay.
        query = select(end, func.count(c.vas), func.avg(c.vas)).select_from(end.table)
        query = query.outerjoin(readings, is_within).group_by(end)
        for second, count, mean in connection.execute(query):
            found[second] = (count, mean)
    return found
