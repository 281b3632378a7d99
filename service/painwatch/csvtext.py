"""Writes CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = tuple("=+-@＝＋－＠")  # noqa: RUF001


def header(columns: Sequence[str]) -> str:
    """Returns the first line. Without its byte order mark, Excel garbles accents."""
    return "\ufeff" + lines([columns])


def lines(rows: Iterable[Sequence[object]]) -> str:
    """Returns a line for each row."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_as_text(value) for value in row] for row in rows)
    return text.getvalue()


def _as_text(value: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
