"""Works out what the columns of a study's table hold, and on which scales."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from painlab.datasets.records import SCALES, DataError
from painlab.datasets.tables import plain
from painwatch.core.assessment import Scale


class Range(NamedTuple):
    """The ends of a scale."""

    lowest: float
    highest: float

    def __str__(self) -> str:
        return f"{self.lowest:g} to {self.highest:g}"


RANGES = {name: Range(0, most) for name, most in (SCALES | {"pspi": 16}).items()}
"""What each numeric role is stretched to."""
LABELS = ("level", *RANGES, "label")
LEFT_OUT = "none"
"""What `--column` maps a role to, for a column that has its name and is something else."""

_NAMED_RANGES = {"mm": Range(0, 100)} | {plain(each): Range(*each.ends) for each in Scale}
_SECONDS = ("", "s", "sec", "seconds", "time")
_NAMES = {
    "file": ("file", "filename", "path", "video", "image", "filepath", "clip", "recording"),
    "subject": tuple(
        who + id for who in ("subject", "patient", "participant", "person") for id in ("", "id")
    ),
    "level": ("level", "painlevel"),
    "vas": ("vas", "vasmm", *map(plain, Scale)),
    "start": tuple(word + unit for word in ("start", "onset", "begin") for unit in _SECONDS),
    "end": tuple(word + unit for word in ("end", "offset", "stop") for unit in _SECONDS),
} | {name: (name,) for name in ("pspi", "opr", "sen", "aff", "label", "duration")}
# A column that is named like these could be frames, milliseconds or dates.
_LIKE_A_TIME = {
    "start": re.compile("^(start|onset|begin)|(start|onset)$"),
    "end": re.compile("^(end|offset|stop)|(end|offset)$"),
}
_RANGE = re.compile(r"([0-9]+(?:\.[0-9]+)?)-([0-9]+(?:\.[0-9]+)?)")


@dataclass(frozen=True)
class Declared:
    """What the user has said of the table."""

    table: Path | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """Plain column names, by their role."""
    ranges: dict[str, Range] = field(default_factory=dict)
    pain_or_none: bool = False
    """Whether every level above `none` is just pain."""

    @classmethod
    def parse(cls, table: Path | None, columns: Sequence[str], scales: Sequence[str]) -> Self:
        """Reads the options `--column ROLE=NAME` and `--scale ROLE=RANGE`."""
        mapped = {}
        for text in columns:
            role, _, name = (plain(part) for part in text.partition("="))
            if role not in _NAMES or not name:
                raise DataError(f"--column {text} is not ROLE=NAME. Roles: {', '.join(_NAMES)}")
            mapped[role] = name
        ranges = {}
        pain_or_none = False
        for text in scales:
            role, _, scale = text.replace(" ", "").lower().rpartition("=")
            if (role, scale) == ("level", "pain"):
                pain_or_none = True
            else:
                ranges[role or "vas"] = _range(text, role or "vas", scale)
        return cls(table, mapped, ranges, pain_or_none)

    def names_of(self, *roles: str) -> list[str]:
        """Returns the plain names that a column of these roles can have."""
        names: list[str] = []
        for role in roles:
            if role in self.columns:
                names.append(self.columns[role])
            else:
                names += [name for name in _NAMES[role] if name not in self.columns.values()]
        return names

    def roles_in(self, header: Sequence[str]) -> dict[str, str]:
        """Returns the column of each role that the table has."""
        found = {}
        for role in _NAMES:
            names = [name for name in self.names_of(role) if name in header]
            if self.columns.get(role) == LEFT_OUT:
                continue
            if names:
                found[role] = names[0]
            elif role in self.columns:
                listed = ", ".join(filter(None, header))
                raise DataError(f"No column is named {self.columns[role]}. There are: {listed}")
        if "start" not in found or "end" in found:
            found.pop("duration", None)
        self._refuse_unread_times(header, found)
        return found

    def range_of(self, role: str, column: str) -> Range:
        """Returns the scale of a numeric column: as declared, as its name says, or as is usual."""
        if role in self.ranges:
            return self.ranges[role]
        if role == "vas":
            return _NAMED_RANGES.get(column.removeprefix("vas"), RANGES[role])
        return RANGES[role]

    def _refuse_unread_times(self, header: Sequence[str], found: dict[str, str]) -> None:
        """Passing over such a column would give a whole video the label of a part."""
        unused = [name for name in header if name not in found.values()]
        for role, pattern in _LIKE_A_TIME.items():
            if role in found or role in self.columns or (role == "end" and "duration" in found):
                continue
            for name in filter(pattern.search, unused):
                raise DataError(
                    f"The column {name} may say which part of a video is meant. If it holds "
                    f"seconds, add --column {role}={name}. If not, add --column {role}={LEFT_OUT}"
                )


def _range(text: str, role: str, scale: str) -> Range:
    ends = _RANGE.fullmatch(scale)
    found = Range(float(ends[1]), float(ends[2])) if ends else _NAMED_RANGES.get(scale)
    if role not in RANGES or found is None or found.lowest >= found.highest:
        names = ", ".join(_NAMED_RANGES)
        raise DataError(f"--scale {text} is not like vas=0-100, vas=NAME ({names}) or level=pain")
    return found
