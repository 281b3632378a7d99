"""Finds the resources that match a search: the database narrows, and the criteria decide."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from fastapi import HTTPException

from painwatch.api.fhir import observations, resources
from painwatch.api.fhir.found import Cursor, Found, cursor_at, cut, time_of
from painwatch.api.fhir.parameters import KINDS, PARAMETERS
from painwatch.api.fhir.search import Search
from painwatch.core.alarm import Alarm
from painwatch.store import alarms
from painwatch.store.audit import Exported
from painwatch.store.credentials import Credential
from painwatch.store.database import Connection
from painwatch.store.errors import NotFoundError

MOST_LOOKED_AT = 5000
"""For one page. If too few of them match, the page is short and still has a `next`."""
MOST_COUNTED = 20_000

_LARGEST_STEP = 1000


class Page(NamedTuple):
    """A search's matches, where more begin, and how many there are in all if that is known."""

    found: list[Found]
    more: Cursor | None
    total: int | None


_Source = Callable[[Cursor | None, int], tuple[list[Found], Cursor | None]]
"""Gives up to so many candidates from a cursor on, and where more begin."""


def page(connection: Connection, viewer: Credential, search: Search) -> Page:
    """Returns one page of a search."""
    if all(search.rules_out(kind) for kind in KINDS[search.type]):
        return Page([], None, 0)
    source = _source(connection, viewer, search)
    if search.count == 0:
        return Page([], None, _count(source, search))
    found, more = _scan(source, search, search.cursor, search.count, MOST_LOOKED_AT)
    is_all = more is None and search.cursor is None
    return Page(found, more, len(found) if is_all else None)


def one(connection: Connection, viewer: Credential, type: str, id: str) -> Found:
    """Returns a resource by its id, or raises NotFoundError."""
    if type == "Observation":
        return observations.one(connection, viewer, id)
    if re.fullmatch("[0-9]{1,15}", id):
        return _live_flag(connection, viewer, int(id))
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
    ids = search.wanted("_id")
    uids = search.wanted("identifier")
    if ids is not None or uids is not None:
        return partial(_slice, _named(connection, viewer, search, ids, uids))
    if search.type == "Flag":
        return partial(_flags, connection, viewer, search)
    return partial(observations.candidates, connection, viewer, search)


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
                found.append(_live_flag(connection, viewer, name))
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
    return cut(found[start:], limit)


def _flags(
    connection: Connection, viewer: Credential, search: Search, cursor: Cursor | None, limit: int
) -> tuple[list[Found], Cursor | None]:
    asked = alarms.PeriodSearch(
        search.wanted("patient", "subject"),
        **vars(search.bounds()),
        only_open=not search.allows({"status": "inactive"}, "status"),
        oldest_first=search.sort == "date",
    )
    start = cursor and (time_of(cursor), cursor[1])
    found = alarms.search_periods(connection, viewer, asked, start, limit + 1)
    return cut([_flag(alarm) for alarm in found], limit)


def _live_flag(connection: Connection, viewer: Credential, which: alarms.Reference) -> Found:
    """Returns an alarm as a Flag. A shadow alarm reaches nobody, so it is not found."""
    alarm = alarms.get(connection, viewer, which)
    if alarm.shadow:
        raise NotFoundError(f"there is no alarm {which}")
    return _flag(alarm)


def _flag(alarm: Alarm) -> Found:
    whose = Exported(alarm.bed, alarm.ward, alarm.stay)
    cursor = cursor_at(alarm.time, alarm.id or 0)
    return Found(resources.flag(alarm), whose, cursor)
