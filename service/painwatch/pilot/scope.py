"""Works out which wards and which time a request means, in the ward's own time zone."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import PlainValidator, WithJsonSchema

from painwatch.core.ward import WardRules
from painwatch.store import wards
from painwatch.store.credentials import Credential
from painwatch.store.database import Connection

_USUAL_DAYS = 7
_DATE_LENGTH = len("2027-01-04")
_YEARS = range(1971, 2200)


class RangeError(Exception):
    """A range of time is empty, or cannot be read. The text says why."""


def read_bound(text: object) -> date | datetime:
    """Reads an ISO date, or a time. Raises ValueError, saying what is wanted."""
    try:
        bound = datetime.fromisoformat(str(text))
    except ValueError:
        raise ValueError("give a date like 2027-01-04, or a time like 2027-01-04T08:30") from None
    if bound.year not in _YEARS:
        raise ValueError("the year is out of range")
    return bound.date() if len(str(text)) <= _DATE_LENGTH else bound


Bound = Annotated[
    date | datetime,
    PlainValidator(read_bound),
    WithJsonSchema({"type": "string", "examples": ["2027-01-04", "2027-01-04T08:30:00Z"]}),
]
"""A day or a time. Unless it has an offset, it is in the ward's time zone."""


@dataclass(frozen=True)
class Scope:
    """One ward, or all that a caller sees."""

    ward: str | None
    wards: list[str] | None
    """None is every bed, with or without a ward."""
    rules: WardRules
    zone: ZoneInfo

    def days(
        self, since: date | datetime | None, until: date | datetime | None, now: datetime
    ) -> tuple[datetime, datetime]:
        """Returns a range in UTC, which includes the day `until`. By default it is a week."""
        end = self.instant(until or now.astimezone(self.zone).date(), whole_day=True)
        last_day = (min(end, now) - timedelta(microseconds=1)).astimezone(self.zone).date()
        start = self.instant(since or last_day - timedelta(days=_USUAL_DAYS - 1))
        if start > now:
            raise RangeError("the range begins in the future")
        if end <= start:
            raise RangeError("the range is empty: it must end after it begins")
        return start, end

    def shift(self, at: datetime) -> tuple[datetime, datetime]:
        """Returns the start and the end of the shift that `at` is in, in UTC."""
        today = at.astimezone(self.zone).date()
        days = [today + timedelta(days=offset) for offset in (-1, 0, 1)]
        starts = [
            self.instant(datetime.combine(day, time.fromisoformat(start)))
            for day in days
            for start in self.rules.shifts
        ]
        return next(pair for pair in pairwise(sorted(starts)) if at < pair[1])

    def instant(self, bound: date | datetime, whole_day: bool = False) -> datetime:
        """Returns a time in UTC. A day gives its start, or its end if it is to be whole."""
        if not isinstance(bound, datetime):
            bound = datetime.combine(bound + timedelta(days=whole_day), time())
        return bound.replace(tzinfo=bound.tzinfo or self.zone).astimezone(UTC)


def find(connection: Connection, viewer: Credential, ward: str | None, zone: str | None) -> Scope:
    """Returns a ward's scope, or else that of all the viewer's, with the rules that they share.

    `zone` stands in where there is no time zone of the ward's own.
    """
    if ward is None:
        found = wards.search(connection, viewer)
    else:
        found = [wards.get(connection, viewer, ward)]
    shared = {}
    for name in ("time_zone", "shifts"):
        own = [getattr(each, name) for each in found]
        if own and own.count(own[0]) == len(own):
            shared[name] = own[0]
    rules = WardRules(**shared)
    names = viewer.wards if ward is None else [ward]
    return Scope(ward, names, rules, ZoneInfo(rules.time_zone or zone or "UTC"))
