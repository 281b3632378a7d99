"""Reads a CSV file as a spreadsheet or a research tool saves it."""

import csv
import math
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100
_NAMES_SHOWN = 5


class TableError(ValueError):
    """A file is not the table that is wanted. The text says why."""


class NoHeaderError(TableError):
    """No row has the columns that are needed."""


def plain(name: str) -> str:
    """`Brow Furrow`, `browFurrow` and `brow_furrow` are one column."""
    return re.sub(r"[\W_]", "", name).lower()


def number(cell: str) -> float:
    """With a decimal point or comma. NaN where the cell is empty."""
    return float(cell.replace(",", ".")) if cell else math.nan


def rows(path: Path, *needs: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header with its line number, by `plain` column name.

    The header is the first row that has one of the names of each of `needs`.
    """
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            start, separator, header = _header(path, list(islice(file, _HEADER_WITHIN)), needs)
            file.seek(0)
            reader = csv.reader(islice(file, start, None), delimiter=separator, strict=True)
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells[len(header) :]):
                    raise TableError(
                        f"{path}, line {start + reader.line_num}: it has more cells than the header"
                    )
                if any(cells) and [plain(cell) for cell in cells] != header:
                    cells += [""] * (len(header) - len(cells))
                    yield start + reader.line_num, dict(zip(header, cells, strict=False))
    except UnicodeDecodeError:
        raise TableError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise TableError(f"{path} is not a CSV file: {error}") from None


def _header(
    path: Path, lines: list[str], needs: tuple[Collection[str], ...]
) -> tuple[int, str, list[str]]:
    for count, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            names = [plain(cell) for cell in next(csv.reader([line], delimiter=separator))]
            if all(set(names) & set(choices) for choices in needs):
                if twice := [n for choices in needs for n in choices if names.count(n) > 1]:
                    raise TableError(f"{path}, line {count}: two columns are named {twice[0]}")
                return count, separator, names
    wanted = "; ".join(" or ".join(list(choices)[:_NAMES_SHOWN]) for choices in needs)
    raise NoHeaderError(f"{path} has no header row with these columns: {wanted}")
