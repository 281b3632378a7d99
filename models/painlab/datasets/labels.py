"""Turns the label columns of a study's table into classes and ratings.

A fault of one cell leaves its row out. One that suggests that a whole column is misunderstood
refuses the table, since the other rows would be misread without a word.
"""

from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress

from painlab.datasets import cells
from painlab.datasets.cells import UNGRADED
from painlab.datasets.columns import RANGES, Declared
from painlab.datasets.records import ANY_PAIN, PAIN_LEVELS, DataError
from painlab.synth.expressions import PSPI_BANDS

Row = Mapping[str, str]
"""The cells that hold a value, by their role."""


class Labels:
    """The labels of one table."""

    def __init__(
        self, table: str, columns: Mapping[str, str], rows: Mapping[int, Row], declared: Declared
    ) -> None:
        """`rows` are by their line. Raises DataError if a column cannot be read as it stands."""
        self._table = table
        self._rows = rows
        self._columns = columns
        self.ranges = {r: declared.range_of(r, columns[r]) for r in RANGES if r in columns}
        for role in declared.ranges.keys() - self.ranges.keys():
            raise DataError(f"--scale is about {role}, and {table} has no such column")
        for role in self.ranges:
            self._check_range(role)
        self.classes = ANY_PAIN if declared.pain_or_none else self._classes()

    def of(self, row: Row) -> tuple[int | None, dict[str, float]]:
        """Returns a row's class and its ratings. Raises ValueError, saying what is wrong."""
        ratings = {role: self._rating(role, row[role]) for role in self.ranges if role in row}
        rank = None
        if "pspi" in ratings:
            rank = bisect_right(PSPI_BANDS, ratings.pop("pspi"))
        if "level" in row:
            level = cells.level(row["level"])
            rank = 1 if level == UNGRADED else PAIN_LEVELS.index(level)
        if rank is None and not ratings:
            raise ValueError("it has no label")
        return None if rank is None else min(rank, len(self.classes) - 1), ratings

    def _rating(self, role: str, cell: str) -> float:
        value = cells.number(cell)
        if value is None:
            raise ValueError(f"its {self._columns[role]} {cell!r} is not a number")
        lowest, highest = self.ranges[role]
        return round((value - lowest) * RANGES[role].highest / (highest - lowest), 6)

    def _check_range(self, role: str) -> None:
        scale = self.ranges[role]
        for line, row in self._rows.items():
            value = cells.number(row.get(role, ""))
            if value is not None and not scale.lowest <= value <= scale.highest:
                raise DataError(
                    f"{self._table}, line {line}: {self._columns[role]} is {row[role]}, which is "
                    f"not from {scale}. If the column has another scale, declare it, as with "
                    f"--scale {role}=0-100 for millimetres. Otherwise correct or empty that cell"
                )

    def _classes(self) -> tuple[str, ...]:
        first_line: dict[str, int] = {}
        for line, row in self._rows.items():
            if "level" in row:
                with suppress(ValueError):
                    first_line.setdefault(cells.level(row["level"]), line)
        graded = [level for level in first_line if level not in ("none", UNGRADED)]
        if UNGRADED in first_line and graded:
            raise DataError(
                f"{self._table}, line {first_line[UNGRADED]}: the level is just `pain`, while line "
                f"{first_line[graded[0]]} has `{graded[0]}`. Grade or empty that cell, or add "
                "--scale level=pain to read every row as pain or none"
            )
        return ANY_PAIN if UNGRADED in first_line else PAIN_LEVELS


def role_of_label(table: str, values: list[str], declared: Declared) -> str:
    """Says whether a column that is just called `label` holds levels or VAS scores."""
    numbers = [number for number in map(cells.number, values) if number is not None]
    if "vas" in declared.ranges or max(numbers, default=0) >= len(PAIN_LEVELS):
        return "vas"
    if numbers and not declared.pain_or_none:
        raise DataError(
            f"{table}: labels from 0 to {max(numbers):g} could be levels or VAS scores. "
            "Add --column level=label or --column vas=label"
        )
    return "level"
