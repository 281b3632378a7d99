"""Finds both kinds of Observation, the minutes of estimates and nurses' scores, in one order.

In a cursor, a minute's rank is its stay's id, and a score's is its own id above `_SCORE_RANKS`.
"""

import math
import re
from collections.abc import Sequence
from typing import Literal

from fastapi import HTTPException

from painwatch.api.fhir import resources
from painwatch.api.fhir.dates import Bounds
from painwatch.api.fhir.found import Cursor, Found, cursor_at, cut, time_of
from painwatch.api.fhir.resources import FINAL_AFTER, MINUTE, SCORE_PREFIX
from painwatch.api.fhir.search import TWO_NUMBERS, Search, two_numbers
from painwatch.api.pages import LARGEST
from painwatch.core.assessment import Assessment, Scale
from painwatch.core.bed import Stay
from painwatch.store import assessments, history, stays
from painwatch.store.audit import Exported
from painwatch.store.credentials import Credential
from painwatch.store.database import Connection
from painwatch.store.errors import NotFoundError
from painwatch.store.history import Period, Span
from painwatch.times import now

MOST_SORTED_STAYS = 50

_SCORE_RANKS = 10**14
# Wider than any scale.
_SCORE_VALUES = range(101)
_SCORE_ORDERS: dict[str | None, Literal["latest_entry", "oldest", "newest"]] = {
    None: "latest_entry",
    "date": "oldest",
    "-date": "newest",
}
# A score's time is stored more finely than it is shown.
_ROUNDING_SECONDS = 0.002


def one(connection: Connection, viewer: Credential, id: str) -> Found:
    """Returns an Observation by its id, or raises NotFoundError."""
    found = []
    if re.fullmatch(SCORE_PREFIX + "[1-9][0-9]{0,13}", id):
        entry = assessments.score(connection, viewer, int(id.removeprefix(SCORE_PREFIX)))
        found = _found_scores(connection, [entry] if entry else [])
    elif re.fullmatch(TWO_NUMBERS, id):
        stay_id, second = two_numbers(id)
        stay = stays.get(connection, viewer, stay_id)
        span = Span(second, second + MINUTE, MINUTE)
        minutes, _ = history.periods(connection, stay, span, 1, now())
        found = [_found_minute(stay, minute) for minute in minutes if second % MINUTE == 0]
    if not found:
        raise NotFoundError("there is no such Observation")
    return found[0]


def candidates(
    connection: Connection, viewer: Credential, search: Search, cursor: Cursor | None, limit: int
) -> tuple[list[Found], Cursor | None]:
    """Returns up to `limit` Observations that may match, and where more begin.

    Unless the search is sorted, all the minutes come before the scores.
    """
    if search.sort:
        found = _minutes(connection, viewer, search, cursor, limit + 1)
        found += _scores(connection, viewer, search, cursor, limit + 1)
        found.sort(key=lambda each: each.cursor, reverse=search.sort == "-date")
    elif cursor and cursor[1] >= _SCORE_RANKS:
        found = _scores(connection, viewer, search, cursor, limit + 1)
    else:
        found = _minutes(connection, viewer, search, cursor, limit + 1)
        if len(found) <= limit:
            found += _scores(connection, viewer, search, None, limit + 1 - len(found))
    return cut(found, limit)


def _minutes(
    connection: Connection, viewer: Credential, search: Search, cursor: Cursor | None, limit: int
) -> list[Found]:
    if search.rules_out("minute"):
        return []
    span = _span(search)
    theirs = stays.with_history(connection, viewer, search.wanted("patient", "subject"), span.since)
    start = cursor and (cursor[1], int(time_of(cursor).timestamp()) // MINUTE * MINUTE)
    if search.sort is None:
        minutes, _ = history.stay_by_stay(connection, theirs, span, start, limit, now())
    elif len(theirs) <= MOST_SORTED_STAYS:
        newest_first = search.sort == "-date"
        minutes = history.by_time(connection, theirs, span, start, limit, now(), newest_first)
    else:
        why = f"at most {MOST_SORTED_STAYS} stays are sorted: narrow it by patient or date"
        raise HTTPException(400, why)
    return [_found_minute(stay, minute) for stay, minute in minutes]


def _span(search: Search) -> Span:
    """Returns the whole minutes that a search's dates and status leave."""
    bounds = search.bounds()
    if not search.allows({"status": "final"}, "status"):
        bounds &= Bounds(ends_after=(now() - FINAL_AFTER).timestamp() - 1)
    first = max(math.ceil(bounds.starts_from / MINUTE), bounds.ends_after // MINUTE)
    end = min(math.ceil(bounds.starts_before / MINUTE), min(bounds.ends_by, LARGEST) // MINUTE)
    return Span(first * MINUTE, end * MINUTE, MINUTE)


def _scores(
    connection: Connection, viewer: Credential, search: Search, cursor: Cursor | None, limit: int
) -> list[Found]:
    if search.rules_out("score"):
        return []
    bounds = search.bounds()
    asked = assessments.ScoreSearch(
        patients=search.wanted("patient", "subject"),
        authors=search.wanted("performer"),
        bedside_scales=_scales(search, is_on_alarm=False),
        alarm_scales=_scales(search, is_on_alarm=True),
        values=_values(search),
        since=max(bounds.starts_from, bounds.ends_after) - _ROUNDING_SECONDS,
        until=min(bounds.starts_before, bounds.ends_by) + _ROUNDING_SECONDS,
        order=_SCORE_ORDERS[search.sort],
    )
    start = cursor and (time_of(cursor), max(cursor[1] - _SCORE_RANKS, 0))
    entries = assessments.search_scores(connection, viewer, asked, start, limit)
    return _found_scores(connection, entries)


def _scales(search: Search, is_on_alarm: bool) -> list[Scale]:
    """Returns the scales whose codes a search lets through."""
    parts = {scale: {"code": resources.score_code(scale, is_on_alarm)} for scale in Scale}
    return [scale for scale, part in parts.items() if search.allows(part, "code", "combo-code")]


def _values(search: Search) -> list[int]:
    """Returns the scores that a search lets through."""
    parts = {value: {"valueQuantity": {"value": value}} for value in _SCORE_VALUES}
    return [value for value, part in parts.items() if search.allows(part, "value-quantity")]


def _found_minute(stay: Stay, minute: Period) -> Found:
    whose = Exported(stay.bed, stay.ward, stay.id)
    return Found(resources.observation(stay, minute), whose, cursor_at(minute.time, stay.id))


def _found_scores(connection: Connection, entries: Sequence[Assessment]) -> list[Found]:
    theirs = stays.by_id(connection, {entry.stay for entry in entries if entry.stay})
    standing = {entry.id for entry in assessments.standing_among(connection, entries)}
    found = []
    for entry in entries:
        # A stay may have been erased since its scores were read.
        if entry.id and entry.stay in theirs:
            stay = theirs[entry.stay]
            resource = resources.score(stay, entry, entry.id in standing)
            cursor = cursor_at(entry.time, _SCORE_RANKS + entry.id)
            found.append(Found(resource, Exported(stay.bed, stay.ward, stay.id), cursor))
    return found
