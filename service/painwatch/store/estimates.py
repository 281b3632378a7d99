"""Sums up what was estimated in some short times of a stay."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    bindparam,
    case,
    func,
    literal_column,
    select,
    union_all,
)

from painmodels.labels import LEVELS, Level
from painwatch.store.seen import SECONDS_SEEN
from painwatch.store.tables import readings

_WINDOWS_A_QUERY = 16
_ENDS = [f"end_{n}" for n in range(_WINDOWS_A_QUERY)]
_WINDOWS = union_all(
    *(
        select(literal_column(str(n)), func.count(readings.c.vas), func.avg(readings.c.vas)).where(
            readings.c.stay == bindparam("stay"),
            readings.c.second >= bindparam(end, type_=BigInteger) - bindparam("seconds"),
            readings.c.second < bindparam(end, type_=BigInteger),
        )
        for n, end in enumerate(_ENDS)
    )
)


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
        # The query is always the same, so that it is compiled once. An end of 0 finds nothing.
        own = distinct[first : first + _WINDOWS_A_QUERY]
        given = {str(name): end for name, end in zip_longest(_ENDS, own, fillvalue=0)}
        rows = connection.execute(_WINDOWS, {"stay": stay, "seconds": seconds, **given})
        found.update({own[n]: (count, mean) for n, count, mean in rows if n < len(own)})
    return found
