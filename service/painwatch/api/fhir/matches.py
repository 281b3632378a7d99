"""Finds the resources that match a search: the database narrows, and the criteria decide."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from fastapi import HTTPException

from painwatch.api.fhir import resources
from painwatch.api.fhir.criteria import PARAMETERS, Token
from painwatch.api.fhir.dates import Bounds
from painwatch.api.fhir.resources import FINAL_AFTER, MINUTE, Resource
from painwatch.api.fhir.search import TWO_NUMBERS, Cursor, Search, two_numbers
from painwatch.api.pages import LARGEST
from painwatch.core.alarm import Alarm
from painwatch.core.bed import Stay
from painwatch.store import alarms, history, stays
from painwatch.store.audit import Exported
from painwatch.store.credentials import Credential
from painwatch.store.database import Connection
from painwatch.store.errors import NotFoundError
from painwatch.store.history import Period, Span
from painwatch.times import now

MOST_LOOKED_AT = 5000
"""For one page. If too few of them match, the page is short and still has a `next`."""
MOST_COUNTED = 20_000
MOST_SORTED_STAYS = 50

_LARGEST_STEP = 1000
_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


class Found(NamedTuple):
    """A resource, whose it is, and the cursor of a page that begins with it."""

    resource: Resource
    whose: Exported
    cursor: Cursor


class Page(NamedTuple):
    """A search's matches, where more begin, and how many there are in all if that is known."""

    found: list[Found]
    more: Cursor | None
    total: int | None


_Source = Callable[[Cursor | None, int], tuple[list[Found], Cursor | None]]
"""Gives up to so many candidates from a cursor on, and where more begin."""


def page(connection: Connection, viewer: Credential, search: Search) -> Page:
    """Returns one page of a search."""
    if any(criterion.is_hopeless for criterion in search.criteria):
        return Page([], None, 0)
    source = _source(connection, viewer, search)
    if search.count == 0:
        return Page([], None, _count(source, search))
    found, more = _scan(source, search, search.cursor, search.count, MOST_LOOKED_AT)
    is_all = more is None and search.cursor is None
    return Page(found, more, len(found) if is_all else None)


def one(connection: Connection, viewer: Credential, type: str, id: str) -> Found:
    """Returns a resource by its id, or raises NotFoundError."""
    if type == "Flag" and re.fullmatch("[0-9]{1,15}", id):
        return _flag(alarms.get(connection, viewer, int(id)))
    if type == "Observation" and re.fullmatch(TWO_NUMBERS, id):
        stay_id, second = two_numbers(id)
        stay = stays.get(connection, viewer, stay_id)
        span = Span(second, second + MINUTE, MINUTE)
        minutes, _ = history.periods(connection, stay, span, 1, now())
        if minutes and second % MINUTE == 0:
            return _observation(stay, minutes[0])
    raise NotFoundError(f"there is no such {type}")


def _count(source: _Source, search: Search) -> int:
    found, more = _scan(source, search, None, MOST_COUNTED, MOST_COUNTED)
    if more:
        why = f"at most {MOST_COUNTED} are counted: narrow it by patient or date"
        raise HTTPException(400, why)
    return len(found)


def _scan(
    source: _Source, search: Search, cursor: Cursor | None, count: int, most: int
) -> tuple[list[Found], Cursor | None]:
    """Returns up to `count` matches among the next `most` candidates, and where to go on."""
    found: list[Found] = []
    size = min(count + 1, _LARGEST_STEP)
    looked_at = 0
    while looked_at < most:
        candidates, cursor = source(cursor, size)
        for candidate in candidates:
            if all(criterion.matches(candidate.resource) for criterion in search.criteria):
                found.append(candidate)
        if len(found) > count:
            return found[:count], found[count].cursor
        if cursor is None:
            break
        looked_at += size
        # Few of them may match.
        size = min(4 * size, _LARGEST_STEP)
    return found, cursor


def _source(connection: Connection, viewer: Credential, search: Search) -> _Source:
    ids = _wanted(search, "_id")
    uids = _wanted(search, "identifier")
    if ids is not None or uids is not None:
        return partial(_slice, _named(connection, viewer, search, ids, uids))
    if search.type == "Flag":
        return partial(_flags, connection, viewer, search)
    return partial(_observations, connection, viewer, search)


def _wanted(search: Search, *names: str) -> set[str] | None:
    """Returns the only codes that these parameters let through, or None if any may pass."""
    wanted = None
    for criterion in search.criteria:
        codes = {value.code for value in criterion.values if isinstance(value, Token)}
        if criterion.name in names and criterion.is_plain and None not in codes:
            own = {code for code in codes if code}
            wanted = own if wanted is None else wanted & own
    return wanted


def _bounds(search: Search) -> Bounds:
    bounds = Bounds()
    for criterion in search.criteria:
        if criterion.name == "date" and criterion.is_plain:
            bounds &= Bounds.around([x for x in criterion.values if isinstance(x, Bounds)])
    return bounds


def _allows_status(search: Search, status: str) -> bool:
    found = PARAMETERS[search.type]["status"].read({"status": status})
    return all(each.admits(found) for each in search.criteria if each.name == "status")


def _named(
    connection: Connection,
    viewer: Credential,
    search: Search,
    ids: set[str] | None,
    uids: set[str] | None,
) -> list[Found]:
    """Returns the resources with these ids or, if none are given, the Flags with these uids."""
    found = []
    for name in ids if ids is not None else uids or ():
        with suppress(NotFoundError):
            if ids is None:
                found.append(_flag(alarms.get(connection, viewer, name)))
            else:
                found.append(one(connection, viewer, search.type, name))
    read_period = PARAMETERS[search.type]["date"].read
    found.sort(key=lambda each: (read_period(each.resource)[0][0], each.cursor))
    if search.sort == "-date":
        found.reverse()
    return [each._replace(cursor=(place, 0)) for place, each in enumerate(found)]


def _slice(
    found: list[Found], cursor: Cursor | None, limit: int
) -> tuple[list[Found], Cursor | None]:
    start = cursor[0] if cursor else 0
    return _cut(found[start:], limit)


def _cut(found: list[Found], limit: int) -> tuple[list[Found], Cursor | None]:
    return found[:limit], found[limit].cursor if len(found) > limit else None


def _flags(
    connection: Connection, viewer: Credential, search: Search, cursor: Cursor | None, limit: int
) -> tuple[list[Found], Cursor | None]:
    asked = alarms.PeriodSearch(
        _wanted(search, "patient", "subject"),
        **vars(_bounds(search)),
        only_open=not _allows_status(search, "inactive"),
        oldest_first=search.sort == "date",
    )
    start = cursor and (_EPOCH + cursor[0] * _MICROSECOND, cursor[1])
    found = alarms.search_periods(connection, viewer, asked, start, limit + 1)
    return _cut([_flag(alarm) for alarm in found], limit)


def _observations(
    connection: Connection, viewer: Credential, search: Search, cursor: Cursor | None, limit: int
) -> tuple[list[Found], Cursor | None]:
    bounds = _bounds(search)
    if not _allows_status(search, "final"):
        bounds &= Bounds(ends_after=(now() - FINAL_AFTER).timestamp() - 1)
    first = max(math.ceil(bounds.starts_from / MINUTE), bounds.ends_after // MINUTE)
    end = min(math.ceil(bounds.starts_before / MINUTE), min(bounds.ends_by, LARGEST) // MINUTE)
    span = Span(first * MINUTE, end * MINUTE, MINUTE)
    theirs = stays.with_history(
        connection, viewer, _wanted(search, "patient", "subject"), span.since
    )

    if search.sort is None:
        minutes, more = history.stay_by_stay(connection, theirs, span, cursor, limit, now())
        return [_observation(stay, minute) for stay, minute in minutes], more
    if len(theirs) > MOST_SORTED_STAYS:
        why = f"at most {MOST_SORTED_STAYS} stays are sorted: narrow it by patient or date"
        raise HTTPException(400, why)
    newest_first = search.sort == "-date"
    minutes = history.by_time(connection, theirs, span, cursor, limit + 1, now(), newest_first)
    return _cut([_observation(stay, minute) for stay, minute in minutes], limit)


def _observation(stay: Stay, minute: Period) -> Found:
    whose = Exported(stay.bed, stay.ward, stay.id)
    cursor = (stay.id, int(minute.time.timestamp()))
    return Found(resources.observation(stay, minute), whose, cursor)


def _flag(alarm: Alarm) -> Found:
    whose = Exported(alarm.bed, alarm.ward, alarm.stay)
    cursor = ((alarm.time - _EPOCH) // _MICROSECOND, alarm.id or 0)
    return Found(resources.flag(alarm), whose, cursor)
