"""Turns FHIR's searches by date into bounds on the period that a resource covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

PATTERN = (
    r"^(eq|gt|ge|lt|le|sa|eb)?([12][0-9]{3})(?:-([0-9]{2})(?:-([0-9]{2})"
    r"(?:T([0-9]{2}):([0-9]{2})(?::([0-9]{2})(\.[0-9]{1,6})?)?(Z|[-+ ][0-9]{2}:[0-9]{2})?)?)?)?$"
)
"""An optional prefix, then a date as precise as the client likes: `2027`, `ge2027-01-02T04:50Z`."""

_FAR_FUTURE_SECONDS = 2.0**37


@dataclass
class Bounds:
    """Limits on a period, in seconds since 1970. A period matches if it keeps to all four."""

    starts_from: float = 0
    starts_before: float = _FAR_FUTURE_SECONDS
    ends_after: float = 0
    ends_by: float | None = None

    @classmethod
    def of(cls, searches: Sequence[str]) -> "Bounds":
        """Returns the bounds that meet all the searches, each of which must match `PATTERN`."""
        bounds = cls()
        for search in searches:
            prefix, start, end = _parse(search)
            bounds._narrow(prefix, start, end)
        return bounds

    def _narrow(self, prefix: str, start: float, end: float) -> None:
        """Applies one search, whose date lasts from `start` to `end`."""
        match prefix:
            case "eq":
                self.starts_from = max(self.starts_from, start)
                self.ends_by = min(self.ends_by or _FAR_FUTURE_SECONDS, end)
            case "sa":  # Starts after.
                self.starts_from = max(self.starts_from, end)
            case "eb":  # Ends before.
                self.ends_by = min(self.ends_by or _FAR_FUTURE_SECONDS, start)
            case "gt":
                self.ends_after = max(self.ends_after, end)
            case "ge":
                self.ends_after = max(self.ends_after, start)
            case "lt":
                self.starts_before = min(self.starts_before, start)
            case "le":
                self.starts_before = min(self.starts_before, end)


def _parse(search: str) -> tuple[str, float, float]:
    """Returns a search's prefix, and the start and end of its date in seconds since 1970.

    A date lasts as long as its last part: `2027-01` is all of January. With no zone it is UTC.
    """
    match = re.fullmatch(PATTERN, search)
    assert match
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
