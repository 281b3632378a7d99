"""Reads the cells of a study's table: subjects, levels, numbers and times."""

import re
import unicodedata

from painlab.datasets import tables
from painlab.datasets.records import PAIN_LEVELS

UNGRADED = "pain"
"""A level that says that there is pain, and not how much."""

# As R, pandas, Excel, SPSS and people write that there is no value.
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "missing", "-", ".", "?"}
_NUMBER = re.compile(r"-?(\d+([.,]\d+)?|[.,]\d+)([eE][+-]?\d+)?")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5][0-9](?:[.,]\d+)?)")
_LEVEL_WORDS = {
    **dict(zip("0123", PAIN_LEVELS, strict=True)),
    **dict.fromkeys(("no", "false"), "none"),
    **dict.fromkeys(("", "yes", "true"), UNGRADED),
    "mild": "low",
}


def is_missing(cell: str) -> bool:
    """Whether a cell holds no value."""
    return cell.lower() in _MISSING


def key(text: str) -> str:
    """Returns a name or a path as it is compared, whichever system wrote it."""
    return unicodedata.normalize("NFKC", text).casefold().replace("\\", "/").removeprefix("./")


def subject(text: str) -> str:
    """Returns who is meant. `P07`, `p07 ` and `P7` must not end up on two sides of a split."""
    return re.sub(r"\d+", lambda digits: str(int(digits[0])), " ".join(key(text).split()))


def number(cell: str) -> float | None:
    """Returns a number with a decimal point or comma, or None for anything else."""
    return tables.number(cell) if _NUMBER.fullmatch(cell) else None


def level(cell: str) -> str:
    """Returns one of the four levels, or `UNGRADED`. Raises ValueError for anything else."""
    value = number(cell)
    word = tables.plain(cell).removesuffix("pain") if value is None else f"{value:g}"
    word = _LEVEL_WORDS.get(word, word)
    if word not in (*PAIN_LEVELS, UNGRADED) or not tables.plain(cell):
        raise ValueError(f"its level {cell!r} is not {', '.join(PAIN_LEVELS)} or {UNGRADED}")
    return word


def seconds(cell: str) -> float:
    """Reads a time in a video, such as 75.5, 1:15.5 or 0:01:15.5. Raises ValueError otherwise."""
    clock = _CLOCK.fullmatch(cell)
    if clock:
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + tables.number(clock[3])
    value = number(cell)
    if value is None or value < 0:
        raise ValueError(f"its time {cell!r} is neither seconds nor like 1:15.5")
    return value
