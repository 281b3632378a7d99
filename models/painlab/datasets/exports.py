"""Action units that OpenFace, AFFDEX or `painwatch analyze --csv` exported."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from painlab.datasets import tables
from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS
from painwatch.analysis.rows import UNIT_COLUMNS, UNIT_SCALE

SUFFIXES = {".csv", ".tsv", ".txt", ".json"}
AFFDEX = (
    "Inner Brow Raise", "Brow Raise", "Brow Furrow", "Eye Widen", "Cheek Raise", "Lid Tighten",
    "Nose Wrinkle", "Upper Lip Raise", "Smile", "Dimpler", "Lip Corner Depressor", "Chin Raise",
    "Lip Pucker", "Lip Stretch", "Lip Press", "Mouth Open", "Jaw Drop", "Lip Suck", "Eye Closure",
    "Smirk",
)  # fmt: skip

# For each of our units, its column and that column's highest value.
_AFFDEX = [(tables.plain(name), 100) for name in AFFDEX]
_PAINWATCH = [(tables.plain(name), UNIT_SCALE) for name in UNIT_COLUMNS]
_OPENFACE_STAND_INS = {"au43r": ("au45r", UNIT_SCALE), "au28r": ("au28c", 1)}
_OPENFACE = [_OPENFACE_STAND_INS.get(name, (name, most)) for name, most in _PAINWATCH]


def exported_units(path: Path) -> Array:
    """Frames x 20, from 0 to 1. A frame without a face is NaN; a unit that the tool lacks is 0."""
    frames = []
    sources = set()
    for line, row in _rows(path):
        columns = _columns(row)
        if columns is _PAINWATCH:
            sources.add(row.get("source"))
        if len(sources) > 1:
            raise tables.TableError(f"{path}, line {line}: a second recording begins here")
        try:
            units = [tables.number(row.get(name, "0")) / most for name, most in columns]
            lost = not tables.number(row.get("success") or "1")
        except ValueError as error:
            raise tables.TableError(f"{path}, line {line}: {error}") from None
        frames.append(np.full(len(units), np.nan) if lost or np.isnan(units).any() else units)
    return np.array(frames, np.float32).reshape(-1, len(ACTION_UNITS))


def _columns(row: dict[str, str]) -> list[tuple[str, int]]:
    if "au43r" in row:
        return _PAINWATCH
    return _OPENFACE if "au04r" in row else _AFFDEX


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    if path.suffix.lower() != ".json":
        yield from tables.rows(path, ["au04r", "browfurrow"])
        return
    # The SDK writes one object after another; other tools put them in a list.
    text, decoder, at = path.read_text(encoding="utf-8-sig"), json.JSONDecoder(), 0
    count = 0
    while (at := text.find("{", at)) >= 0:
        frame, at = decoder.raw_decode(text, at)
        row = {tables.plain(name): "" if v is None else str(v) for name, v in frame.items()}
        if "browfurrow" not in row:
            raise tables.TableError(f"{path} is not AFFDEX's: a frame has no browFurrow")
        yield (count := count + 1), row
