"""Labelled head tiles on disk: a table in `NAME.npy`, and its JPEGs end to end in `NAME.jpegs`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from painmodels.arrays import Array, Image
from painmodels.crop import LANDMARKS
from painmodels.labels import ACTION_UNITS

TILE = 176
TILE_MARGIN = 1.5
"""A tile is this many head boxes wide, which leaves room to shift and turn the crop."""

# Untouched faces: calm, laughing hard, perhaps frowning, frowning, and model-labelled as grimacing.
UNTOUCHED = PHOTO, LAUGHTER, TENSE, FROWN, GRIMACE = (
    "photo",
    "laughter",
    "tense",
    "frown",
    "grimace",
)
# A face from afar, the back of a head, a piece of a photo without a face, and a mistaken one.
WIDE, BACK, SCENE, DECOY = "wide", "back", "scene", "decoy"
NOT_RENDERED = (*UNTOUCHED, WIDE, BACK, SCENE, DECOY)
"""Every other kind of tile is a rendered expression."""
WORSENED = "worsened"
"""A grimace that is rendered on a photo that already frowns."""

ANY_LEVEL = (0, 3)

_ROW = np.dtype(
    [
        ("person", "U32"),
        ("kind", "U8"),
        ("levels", "i1", 2),
        ("yaw", "f4"),
        ("units", "f4", len(ACTION_UNITS)),
        ("own", "f4", len(ACTION_UNITS)),
        ("weight", "f4"),
        ("landmarks", "f4", (LANDMARKS, 2)),
        ("bytes", "i8", 3),
    ]
)


@dataclass(frozen=True)
class Tile:
    person: str
    kind: str
    levels: tuple[int, int]
    """The lowest and the highest that it may have."""
    yaw: float
    units: Array
    """The teacher's for a photo, and what was added for a render. NaN where not known."""
    landmarks: Array
    picture: Image
    own: Array = field(default_factory=lambda: np.zeros(len(ACTION_UNITS)))
    """The units of the photo that a render was made from. NaN where not known."""
    weight: float = 1.0
    """How often training draws it, among the tiles of its kind."""
    upper: Image | None = None
    """The same expression from the front, brows to nose: what the autoencoder must draw."""


def faceless(name: str, kind: str, picture: Image) -> Tile:
    unknown = np.full(len(ACTION_UNITS), np.nan)
    return Tile(name, kind, ANY_LEVEL, 0, unknown, np.full((LANDMARKS, 2), np.nan), picture)


def write_shard(path: Path, tiles: Iterable[Tile]) -> None:
    """The table is written last, so a shard is either whole or absent."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = []
    with path.with_suffix(".jpegs").open("wb") as jpegs:
        for tile in tiles:
            ends = [jpegs.tell()]
            for picture in (tile.picture, tile.upper):
                if picture is not None:
                    jpegs.write(
                        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 93])[1].data
                    )
                ends.append(jpegs.tell())
            labels = (tile.person, tile.kind, tile.levels, tile.yaw, tile.units, tile.own)
            rows.append((*labels, tile.weight, tile.landmarks, ends))
    with path.with_suffix(".part").open("wb") as table:
        np.save(table, np.array(rows, _ROW))
    path.with_suffix(".part").replace(path.with_suffix(".npy"))


def read_tables(folder: Path) -> dict[Path, Array]:
    """Returns the tables of the folder's shards that are not empty."""
    tables = {path: np.load(path) for path in sorted(folder.glob("*.npy"))}
    if any(table.dtype != _ROW for table in tables.values()):
        raise ValueError(f"{folder} was filled by another version: run `synth` on a new folder")
    return {path: table for path, table in tables.items() if len(table)}


class Shards:
    """All the shards of a folder. Pictures stay on disk until they are asked for."""

    def __init__(self, folder: Path) -> None:
        tables = read_tables(folder)
        if not tables:
            raise FileNotFoundError(f"{folder} holds no tiles: run `painwatch synth` first")
        self.rows = np.concatenate(list(tables.values()))
        self._shard = np.repeat(np.arange(len(tables)), [len(t) for t in tables.values()])
        self._jpegs = [np.memmap(path.with_suffix(".jpegs"), mode="r") for path in tables]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int | np.integer[Any]) -> Tile:
        row, jpegs = self.rows[index], self._jpegs[self._shard[index]]
        start, middle, end = row["bytes"]
        picture = cv2.imdecode(jpegs[start:middle], cv2.IMREAD_COLOR)
        assert picture is not None
        return Tile(
            str(row["person"]),
            str(row["kind"]),
            (int(row["levels"][0]), int(row["levels"][1])),
            float(row["yaw"]),
            row["units"],
            row["landmarks"],
            picture,
            row["own"],
            float(row["weight"]),
            cv2.imdecode(jpegs[middle:end], cv2.IMREAD_COLOR) if end > middle else None,
        )
