"""The table with a row for each frame: its columns, and their values."""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from painmodels.crop import LANDMARKS
from painmodels.labels import ACTION_UNITS, LEVELS, Level, pspi
from painmodels.observation import Status
from painmodels.pose import pitch_of
from painwatch.analysis.recording import Scored
from painwatch.core.reading import Reading, Stamp
from painwatch.monitor.offline import moment

Row = dict[str, Any]
"""Plain text and numbers by column. A missing number is NaN, and missing text is None."""

UNIT_SCALE = 5
"""An action unit at its strongest, as OpenFace has it."""


def _unit_column(unit: str) -> str:
    if unit.startswith("AU"):
        return f"AU{unit[2:]:0>2}_r"
    return f"{unit}_r"


UNIT_COLUMNS = tuple(map(_unit_column, ACTION_UNITS))
_READING = ("source", "frame", "seconds", "status", "level", "score", "vas")
_FACE = (
    "pspi", *UNIT_COLUMNS, *(f"p_{level}" for level in LEVELS),
    "head_x", "head_y", "head_size", "yaw", "pitch", "roll",
)  # fmt: skip
_LANDMARKS = tuple(f"{axis}_{point}" for axis in "xy" for point in range(LANDMARKS))


@cache
def columns(landmarks: bool) -> tuple[str, ...]:
    """Returns the columns in their order."""
    usual = (*_READING, *_FACE, "alarm")
    return usual + _LANDMARKS if landmarks else usual


def row_of(source: str, frame: Scored, landmarks: bool) -> Row:
    """Returns a frame's row."""
    reading = frame.reading
    row: Row = dict.fromkeys(columns(landmarks), math.nan)
    row["source"] = source
    row["frame"] = reading.stamp.frame
    row["seconds"] = round(reading.stamp.seconds, 6)
    row["status"] = reading.status.value
    row["level"] = reading.level.value if reading.level else None
    row["alarm"] = int(frame.alarmed)
    if reading.score is not None:
        row["score"] = reading.score
    if reading.vas is not None:
        row["vas"] = reading.vas

    seen = frame.observation
    head = frame.head()
    if head is None or seen.units is None or seen.probabilities is None:
        return row
    box, points = head
    units = _rounded(seen.units * UNIT_SCALE, 3)
    place = [box.x, box.y, box.side, seen.yaw, pitch_of(points), math.degrees(box.angle)]
    intensity = round(float(pspi(np.array(units) / UNIT_SCALE)), 3)
    values = [intensity, *units, *_rounded(seen.probabilities, 4), *_rounded(place, 1)]
    row.update(zip(_FACE, values, strict=True))
    if landmarks:
        row.update(zip(_LANDMARKS, _rounded(points.T.ravel(), 1), strict=True))
    return row


def reading_of(row: Row) -> Reading:
    """Returns the reading that a row was made from."""
    stamp = Stamp(row["frame"], moment(row["seconds"]).time, row["seconds"])
    status = Status(row["status"])
    if row["level"] is None:
        return Reading(stamp, status)
    vas = None if math.isnan(row["vas"]) else row["vas"]
    return Reading(stamp, status, Level(row["level"]), row["score"], vas)


def _rounded(values: ArrayLike, digits: int) -> list[float]:
    rounded: list[float] = np.asarray(values, float).round(digits).tolist()
    return rounded
