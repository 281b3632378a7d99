"""Batches of head crops for the face net and SAFEPA, cut as the runtime cuts them."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data import props
from painlab.data.camera import film
from painlab.data.clutter import clutter
from painlab.data.shards import (
    BACK,
    DECOY,
    GRIMACE,
    NOT_RENDERED,
    PHOTO,
    SCENE,
    TILE,
    TILE_MARGIN,
    WIDE,
    Shards,
    Tile,
)
from painmodels.arrays import Array, Image
from painmodels.crop import LANDMARKS, Box, crop
from painmodels.labels import ACTION_UNITS, UNIT

_MIRRORED = [
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, *range(35, 30, -1),
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65,
]  # fmt: skip
_MOUTH_UNITS = [*range(UNIT["AU10"], UNIT["AU43"]), UNIT["smirk"]]

_FRONTAL = 22

Sample = dict[str, Array | float | int]


def mirrored(tile: Tile) -> Tile:
    landmarks = tile.landmarks[_MIRRORED] * (-1, 1) + (len(tile.picture) - 1, 0)
    upper = None if tile.upper is None else tile.upper[:, ::-1]
    return replace(tile, picture=tile.picture[:, ::-1].copy(), landmarks=landmarks, upper=upper)


def stacked(samples: list[Sample]) -> dict[str, Array]:
    batch = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
    return {k: v.astype(np.float32) if v.dtype == np.float64 else v for k, v in batch.items()}


class Pools:
    """The tiles of a folder, sorted by what they are good for."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        kind, person = shards.rows["kind"], shards.rows["person"]
        # Portraits are few, but only they are sharp and show the whole head.
        portrait = np.isin(person, person[kind == WIDE])
        photos = np.flatnonzero(kind == PHOTO)
        rendered = np.flatnonzero(~np.isin(kind, NOT_RENDERED))
        lips = shards.rows["landmarks"][:, [62, 66], 1]
        toothy = (lips[:, 1] - lips[:, 0] > 0.035 * TILE) & (np.abs(shards.rows["yaw"]) < _FRONTAL)
        self._pools = {
            "teeth": np.flatnonzero(toothy & (kind == PHOTO)),
            "rendered": np.repeat(rendered, np.where(kind[rendered] == GRIMACE, 2, 1)),
            PHOTO: np.repeat(photos, np.where(portrait[photos], 6, 1)),
            **{name: np.flatnonzero(kind == name) for name in (WIDE, BACK, SCENE, DECOY)},
        }

    def has(self, pool: str) -> bool:
        return len(self._pools.get(pool, ())) > 0

    def pick(self, pool: str, rng: Generator) -> Tile:
        tile = self._shards[rng.choice(self._pools[pool])]
        return mirrored(tile) if rng.random() < 0.5 else tile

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


class Heads:
    def __init__(self, shards: Shards, size: int, tracking: bool) -> None:
        """`tracking` adds what only the face net meets: loose crops, hidden faces and no face."""
        self._pools, self._size, self._tracking = Pools(shards), size, tracking

    def batch(self, rng: Generator, count: int) -> dict[str, Array]:
        return stacked([self._sample(rng) for _ in range(count)])

    def _sample(self, rng: Generator) -> Sample:
        tile = self._pools.pick(
            PHOTO if rng.random() < (0.28 if self._tracking else 0.2) else "rendered", rng
        )
        if self._tracking and rng.random() < 0.15:
            return self._no_face(tile, rng)
        loose = 3.2 if self._tracking and rng.random() < 0.25 else 1.0
        box = shaken(Box.around(tile.landmarks), rng.normal(0, loose, 4).clip(-7, 7))
        picture, points = crop(tile.picture, box, self._size), box.relative(tile.landmarks)
        pixels = (points + 0.5) * self._size
        units, level, present, covered = tile.units.copy(), tile.level, 1.0, 0.0
        # The upper face alone must decide, or natural teeth and folds come to mean "no pain".
        decided = tile.kind != PHOTO and level in (0, 2, 3) and abs(tile.yaw) < _FRONTAL
        if not self._tracking and decided and self._pools.has("teeth") and rng.random() < 0.45:
            donor = self._pools.pick("teeth", rng)
            mouth = crop(donor.picture, Box.around(donor.landmarks), self._size)
            picture, units[_MOUTH_UNITS] = props.with_mouth(picture, mouth, pixels, rng), np.nan
        if rng.random() < 0.06:
            props.glasses(picture, pixels, rng)
        if rng.random() < 0.06:
            props.cannula(picture, pixels, rng)
        if rng.random() < (0.16 if self._tracking else 0.1):
            picture, hidden = props.cover(picture, pixels, rng)
            if hidden[props.MOUTH].mean() > 0.4:
                units[_MOUTH_UNITS] = np.nan
            if (upper := hidden[props.UPPER_FACE].mean()) > 0.35:
                units[:], level, covered = np.nan, -1, 1.0 if upper > 0.55 else np.nan
            if hidden.mean() > 0.75:
                points[:], present = np.nan, np.nan
        return {
            "picture": film(picture, rng),
            "landmarks": points,
            "present": present,
            "covered": covered,
            "units": units,
            "level": level,
            "photo": tile.kind == PHOTO,
            "upper": np.zeros((48, 96, 3), np.uint8) if tile.upper is None else tile.upper,
        }

    def _no_face(self, tile: Tile, rng: Generator) -> Sample:
        box, side = Box.around(tile.landmarks), rng.choice([-1, 1])
        if (chance := rng.random()) < 0.8:
            picture = self._pools.faceless(rng, self._size)
        elif chance < 0.94:
            picture = crop(tile.picture, replace(box, angle=rng.uniform(1.4, 4.9)), self._size)
        else:
            part = shaken(box, np.array([side * 18, *rng.normal(0, 9, 1), -14, rng.normal(0, 9)]))
            picture = crop(tile.picture, part, self._size)
        return {
            "picture": film(picture, rng),
            "landmarks": np.full((LANDMARKS, 2), np.nan),
            "present": 0.0,
            "covered": np.nan,
            "units": np.full(len(ACTION_UNITS), np.nan),
            "level": -1,
            "photo": False,
            "upper": np.zeros((48, 96, 3), np.uint8),
        }


def shaken(box: Box, by: Array) -> Box:
    x, y, side, angle = by * (0.028, 0.028, 0.055, 0.075)
    return Box(
        box.x + x * box.side, box.y + y * box.side, box.side * np.exp(side), box.angle + angle
    )
