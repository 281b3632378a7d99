"""Writes output files, so that an earlier one is replaced only by a whole new one."""

import math
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from painwatch import csvtext
from painwatch.analysis.rows import Row

# So many columns tell our tables from each other, and from anybody else's.
_TELLING_COLUMNS = 5


class OutputError(Exception):
    """An output cannot be written where it was asked for. The text names it."""


def check_target(path: Path, is_ours: Callable[[Path], bool]) -> None:
    """Refuses a path that holds something other than an earlier output of the same kind."""
    if not path.exists():
        return
    if not path.is_file() or (path.stat().st_size and not is_ours(path)):
        raise OutputError(
            f"{path} exists, and is not an earlier output of this kind. Remove it or name another"
        )


def is_table(columns: Sequence[str], path: Path) -> bool:
    """Whether a file begins as a table with these columns does."""
    start = csvtext.lines([columns[:_TELLING_COLUMNS]]).rstrip()
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(start)) == start


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a hidden path to write to, which replaces `path` if the block ends without error."""
    path = path.resolve()
    # A folder, so that the drafts of killed runs go with it.
    drafts = path.with_name(f".{path.name}.draft")
    drafts.mkdir(exist_ok=True)
    draft = drafts / f"{os.getpid()}{path.suffix}"
    try:
        yield draft
        if draft.exists():
            draft.replace(path)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def table(
    path: Path, columns: Sequence[str], sources: Sequence[str]
) -> Iterator[Callable[[Row], object]]:
    """Yields a function that adds a row to a CSV file."""
    header = csvtext.header(columns)
    # Only Excel needs the byte order mark, and only for accents. Many other readers trip on it.
    if all(source.isascii() for source in sources):
        header = csvtext.lines([columns])
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.write(header)
        yield lambda row: file.write(csvtext.lines([[_cell(row[name]) for name in columns]]))


def _cell(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value
