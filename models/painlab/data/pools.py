"""The tiles of a data folder, sorted by what they are good for."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data import props
from painlab.data.clutter import clutter
from painlab.data.shards import (
    BACK,
    DECOY,
    NOT_RENDERED,
    PHOTO,
    SCENE,
    TILE,
    TILE_MARGIN,
    UNTOUCHED,
    WORSENED,
    Shards,
    Tile,
)
from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop

RENDERED = "rendered"
TEETH = "teeth"
"""Frontal photos with parted lips, whose mouths are lent to other faces."""
FRONTAL_DEGREES = 22

_MIRRORED = [
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, *range(35, 30, -1),
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65,
]  # fmt: skip
_PARTED_PIXELS = 0.035 * TILE


def mirrored(tile: Tile) -> Tile:
    landmarks = tile.landmarks[_MIRRORED] * (-1, 1) + (len(tile.picture) - 1, 0)
    upper = None if tile.upper is None else tile.upper[:, ::-1]
    return replace(tile, picture=tile.picture[:, ::-1].copy(), landmarks=landmarks, upper=upper)


def shaken(box: Box, by: Array) -> Box:
    """Returns the box moved, scaled and turned by four numbers, where 1 is a usual error."""
    x, y, side, angle = by * (0.028, 0.028, 0.055, 0.075)
    return Box(
        box.x + x * box.side, box.y + y * box.side, box.side * np.exp(side), box.angle + angle
    )


class Pools:
    """A pool is a kind of tile that is not rendered, `WORSENED`, `RENDERED` or `TEETH`."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        rows = shards.rows
        kind = rows["kind"]
        weights = {name: rows["weight"] * (kind == name) for name in (*NOT_RENDERED, WORSENED)}
        weights[RENDERED] = 1.0 * ~np.isin(kind, (*NOT_RENDERED, WORSENED))
        gap = rows["landmarks"][:, 66, 1] - rows["landmarks"][:, 62, 1]
        toothy = (gap > _PARTED_PIXELS) & (np.abs(rows["yaw"]) < FRONTAL_DEGREES)
        # Wide-open mouths are rare in photos, and a scream needs one.
        weights[TEETH] = np.where(toothy & np.isin(kind, UNTOUCHED), gap**2, 0)
        self._cumulative = {name: np.cumsum(each, dtype=float) for name, each in weights.items()}
        # A visit's renders lie side by side, and share the person and the sort of tile.
        sort = np.where(weights[RENDERED] > 0, RENDERED, kind)
        begins = (rows["person"] != np.roll(rows["person"], 1)) | (sort != np.roll(sort, 1))
        self._visit = np.cumsum(begins)

    def has(self, pool: str) -> bool:
        return pool in self._cumulative and bool(self._cumulative[pool][-1] > 0)

    def pick(self, pool: str, rng: Generator) -> Tile:
        return self._tile(self._draw(pool, rng), rng)

    def pick_two(self, pool: str, rng: Generator) -> tuple[Tile, Tile]:
        """Returns two renders of one person, or any two photos."""
        first = self._draw(pool, rng)
        if pool in UNTOUCHED:
            return self._tile(first, rng), self.pick(pool, rng)
        start, end = np.searchsorted(self._visit, self._visit[first] + np.arange(2))
        step = rng.integers(1, max(end - start, 2))
        second = start + (first - start + step) % (end - start)
        return self._tile(first, rng), self._tile(second, rng)

    def faceless(self, rng: Generator, size: int, margin: float = 1.0) -> Image:
        """`margin` head boxes of something that is not a face."""
        pool = rng.choice([DECOY, SCENE, BACK, "print", ""], p=[0.55, 0.2, 0.08, 0.05, 0.12])
        if pool == "print":
            picture = props.printed(self.pick(PHOTO, rng).picture, rng)
        elif self.has(pool):
            picture = self.pick(pool, rng).picture
            if rng.random() < 0.5:
                # In other and paler colours, or colour alone would give it away.
                mixing = 1 / 3 + (np.eye(3)[rng.permutation(3)] - 1 / 3) * rng.uniform(0, 1)
                picture = cv2.transform(picture, mixing)
        else:
            return clutter(rng, size)
        box = Box(TILE / 2, TILE / 2, margin * TILE / TILE_MARGIN)
        return crop(picture, shaken(box, rng.normal(0, rng.choice([1, 3]), 4)), size)

    def _draw(self, pool: str, rng: Generator) -> int:
        cumulative = self._cumulative[pool]
        return int(np.searchsorted(cumulative, rng.random() * cumulative[-1], "right"))

    def _tile(self, index: int, rng: Generator) -> Tile:
        tile = self._shards[index]
        return mirrored(tile) if rng.random() < 0.5 else tile
