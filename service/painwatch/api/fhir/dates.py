"""Turns FHIR's searches by date into bounds on the period that a resource covers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from painwatch.times import now

_PATTERN = (
    r"^(eq|ne|gt|ge|lt|le|sa|eb|ap)?([0-8][0-9]{3}|9[0-8][0-9]{2})(?:-([0-9]{2})(?:-([0-9]{2})"
    r"(?:T([0-9]{2}):([0-9]{2})(?::([0-9]{2})(\.[0-9]{1,6})?)?(Z|[-+ ][0-9]{2}:[0-9]{2})?)?)?)?$"
)
"""An optional prefix, then a date as precise as the client likes: `2027`, `ge2027-01-02T04:50Z`."""

_FAR_FUTURE_SECONDS = 2.0**39


@dataclass(frozen=True)
class Bounds:
    """Limits on a period, in seconds since 1970. A period matches if it keeps to all four."""

    starts_from: float = 0
    starts_before: float = _FAR_FUTURE_SECONDS
    ends_after: float = 0
    ends_by: float = math.inf

    @classmethod
    def around(cls, several: Sequence["Bounds"]) -> "Bounds":
        """Returns the narrowest bounds that admit all that any of these does."""
        return cls(
            min(each.starts_from for each in several),
            max(each.starts_before for each in several),
            min(each.ends_after for each in several),
            max(each.ends_by for each in several),
        )

    def __and__(self, other: "Bounds") -> "Bounds":
        return Bounds(
            max(self.starts_from, other.starts_from),
            min(self.starts_before, other.starts_before),
            max(self.ends_after, other.ends_after),
            min(self.ends_by, other.ends_by),
        )

    def admits(self, period: tuple[float, float]) -> bool:
        """Whether a period, from its start to just before its end, keeps to them."""
        start, end = period
        return (
            self.starts_from <= start < self.starts_before and self.ends_after < end <= self.ends_by
        )


def alternatives(search: str) -> list[Bounds]:
    """Returns bounds of which a period must keep to one. Raises ValueError for a bad date."""
    prefix, start, end = _parse(search)
    leeway = abs(now().timestamp() - start) / 10
    return {
        "eq": [Bounds(starts_from=start, ends_by=end)],
        "ne": [Bounds(starts_before=start), Bounds(ends_after=end)],
        "gt": [Bounds(ends_after=end)],
        "ge": [Bounds(ends_after=start)],
        "lt": [Bounds(starts_before=start)],
        "le": [Bounds(starts_before=end)],
        "sa": [Bounds(starts_from=end)],
        "eb": [Bounds(ends_by=start)],
        "ap": [Bounds(starts_before=end + leeway, ends_after=start - leeway)],
    }[prefix]


def _parse(search: str) -> tuple[str, float, float]:
    """Returns a search's prefix, and the start and end of its date in seconds since 1970.

    A date lasts as long as its last part: `2027-01` is all of January. With no zone it is UTC.
    """
    match = re.fullmatch(_PATTERN, search)
    if not match:
        raise ValueError("a date is like 2027-01-02 or ge2027-01-02T04:50:00Z")
    prefix, year, month, day, hour, minute, second, fraction, zone = match.groups()
    date = f"{year}-{month or '01'}-{day or '01'}"
    time = f"{hour or '00'}:{minute or '00'}:{second or '00'}{fraction or ''}"
    # A plus that was not percent-encoded arrives as a space.
    offset = (zone or "Z").replace(" ", "+")
    start = datetime.fromisoformat(f"{date}T{time}{offset}")

    if fraction:
        digits = len(fraction.removeprefix("."))
        end = start + timedelta(seconds=10**-digits)
    elif second:
        end = start + timedelta(seconds=1)
    elif minute:
        end = start + timedelta(minutes=1)
    elif day:
        end = start + timedelta(days=1)
    elif month and start.month < 12:
        end = datetime(start.year, start.month + 1, 1, tzinfo=UTC)
    else:
        end = datetime(start.year + 1, 1, 1, tzinfo=UTC)
    return prefix or "eq", max(start.timestamp(), 0), max(end.timestamp(), 1)
