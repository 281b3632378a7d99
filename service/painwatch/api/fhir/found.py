"""A resource that a search came upon, and its place among the others."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from painwatch.api.fhir.resources import Resource
from painwatch.store.audit import Exported

Cursor = tuple[int, int]
"""A resource's time in microseconds since 1970, and its rank among those of that time."""

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


class Found(NamedTuple):
    """A resource, whose it is, and the cursor of a page that begins with it."""

    resource: Resource
    whose: Exported
    cursor: Cursor


def cursor_at(time: datetime, rank: int) -> Cursor:
    """Returns the cursor of a resource."""
    return (time - _EPOCH) // _MICROSECOND, rank


def time_of(cursor: Cursor) -> datetime:
    """Returns the time of the resource that a cursor points at."""
    return _EPOCH + cursor[0] * _MICROSECOND


def cut(found: list[Found], limit: int) -> tuple[list[Found], Cursor | None]:
    """Returns the first `limit` resources, and where the rest begin."""
    return found[:limit], found[limit].cursor if len(found) > limit else None
