"""FHIR's search by date, for resources that cover a period."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

PATTERN = (
    r"^(eq|gt|ge|lt|le|sa|eb)?([12][0-9]{3})(?:-([0-9]{2})(?:-([0-9]{2})"
    r"(?:T([0-9]{2}):([0-9]{2})(?::([0-9]{2})(\.[0-9]{1,6})?)?(Z|[-+ ][0-9]{2}:[0-9]{2})?)?)?)?$"
)
_NEVER = 2.0**37


@dataclass
class Bounds:
    """In seconds since 1970. A period matches if it keeps to all four."""

    starts_from: float = 0
    starts_before: float = _NEVER
    ends_after: float = 0
    ends_by: float | None = None

    @classmethod
    def of(cls, searches: Sequence[str]) -> "Bounds":
        bounds = cls()
        for search in searches:
            prefix, low, high = _range(search)
            if prefix in ("eq", "sa"):
                bounds.starts_from = max(bounds.starts_from, low if prefix == "eq" else high)
            if prefix in ("eq", "eb"):
                bounds.ends_by = min(bounds.ends_by or _NEVER, high if prefix == "eq" else low)
            if prefix in ("gt", "ge"):
                bounds.ends_after = max(bounds.ends_after, high if prefix == "gt" else low)
            if prefix in ("lt", "le"):
                bounds.starts_before = min(bounds.starts_before, low if prefix == "lt" else high)
        return bounds


def _range(search: str) -> tuple[str, float, float]:
    """A date stands for all the time that its last part leaves open. No zone is UTC."""
    match = re.fullmatch(PATTERN, search)
    assert match
    prefix, year, month, day, hour, minute, second, fraction, zone = match.groups()
    # A plus that was not percent-encoded arrives as a space.
    text = f"{year}-{month or '01'}-{day or '01'}T{hour or '00'}:{minute or '00'}:{second or '00'}"
    low = datetime.fromisoformat(text + (fraction or "") + (zone or "Z").replace(" ", "+"))
    if day:
        seconds = 10 ** (1 - len(fraction)) if fraction else 1 if second else 60 if hour else 86_400
        high = low + timedelta(seconds=seconds)
    else:
        months = low.month if month else 12
        high = datetime(low.year + months // 12, months % 12 + 1, 1, tzinfo=UTC)
    return prefix or "eq", max(low.timestamp(), 0), max(high.timestamp(), 1)
