"""Batches of small scenes for the detector: heads, and things that are not, on a background."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data import props
from painlab.data.camera import film
from painlab.data.clutter import any_colour
from painlab.data.heads import Sample, stacked
from painlab.data.pools import RENDERED, Pools
from painlab.data.shards import PHOTO, TILE, WIDE, Shards
from painmodels.arrays import Array, Image
from painmodels.crop import Box
from painmodels.detector import SIDES, cells

SIZE = 128
_FROM_MIDDLE = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, TILE, dtype=np.float32)] * 2))


class Scenes:
    def __init__(self, shards: Shards) -> None:
        self._pools = Pools(shards)

    def batch(self, rng: Generator, count: int) -> dict[str, Array]:
        return stacked([self._sample(rng) for _ in range(count)])

    def _sample(self, rng: Generator) -> Sample:
        scene = self._pools.faceless(rng, SIZE, 1.5)
        heads: list[Box] = []
        placed: list[Box] = []
        for _ in range(rng.choice([1, 3, 6])):
            side = math.exp(rng.uniform(math.log(14), math.log(45 if placed else 105)))
            x, y = rng.uniform(0.3 * side, SIZE - 0.3 * side, 2)
            box = Box(x, y, side, float(np.clip(rng.normal(0, 0.5), -0.95, 0.95)))
            if any(box.distance(other) < 1.5 for other in placed):
                continue
            if (chance := rng.random()) < 0.3:
                whole = Box(TILE / 2, TILE / 2, TILE / 1.5)
                scene = _pasted(scene, self._pools.faceless(rng, TILE, 1.5), whole, box, rng)
            else:
                pool = (
                    WIDE if chance < 0.43 and not placed else PHOTO if chance < 0.72 else RENDERED
                )
                tile = self._pools.pick(pool, rng)
                picture = tile.picture
                if pool != WIDE and rng.random() < 0.08:
                    covered, hidden = props.cover(picture, tile.landmarks, rng)
                    picture = covered if hidden[props.UPPER_FACE].mean() < 0.5 else picture
                if upside_down := rng.random() < 0.08:
                    box = Box(x, y, side, rng.uniform(2, 4.3))
                scene = _pasted(scene, picture, Box.around(tile.landmarks), box, rng)
                heads += [] if upside_down else [box]
            placed.append(box)
        return {"picture": film(scene, rng, smallest=0.8), "targets": _targets(heads)}


def _pasted(scene: Image, tile: Image, source: Box, target: Box, rng: Generator) -> Image:
    """Moves the head at `source` in the tile to `target` in the scene, often on shoulders."""
    if rng.random() < 0.6:
        chest = target.place(np.array([[rng.normal(0, 0.15), rng.uniform(1.6, 2)]]))[0].tolist()
        body = (chest, (2.7 * target.side, 2.4 * target.side), math.degrees(target.angle))
        cv2.ellipse(scene, body, any_colour(rng), -1, cv2.LINE_AA)
    middle = source.place(target.relative(np.full((1, 2), (SIZE - 1) / 2)))[0]
    zoom = source.side / target.side
    view = Box(middle[0], middle[1], SIZE * zoom, source.angle - target.angle)
    if zoom > 1.5:
        tile = cv2.blur(tile, (int(zoom) | 1, int(zoom) | 1))
    oval = ((rng.uniform(0.72, 1.1) - _FROM_MIDDLE) * 8).clip(0, 1).astype(np.float32)
    flags, back = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, view.to_picture(SIZE)
    alpha = cv2.warpAffine(oval, back, (SIZE, SIZE), flags=flags)
    head = cv2.warpAffine(tile, back, (SIZE, SIZE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.blendLinear(head, scene, alpha, 1 - alpha)


def _targets(heads: list[Box]) -> Array:
    """For each cell what the detector should say, or NaN where it may say anything."""
    grid = cells(SIZE, SIZE)
    stride = np.where(grid[:, 2] == SIDES[8], 8, 16)
    targets = np.full((len(grid), 5), np.nan, np.float32)
    targets[:, 0] = 0
    for head in heads:
        offset = (head.x, head.y) - grid[:, :2]
        away = np.abs(offset).max(1)
        near = away < np.maximum(0.3 * head.side, 0.9 * stride)
        suits = np.where(stride == 8, head.side < 42, head.side > 34)
        targets[near & (targets[:, 0] == 0), 0] = np.nan
        targets[suits & (away <= np.maximum(0.12 * head.side, 0.55 * stride)), 0] = 1
        targets[near, 1:3] = offset[near] / grid[near, 2:]
        targets[near, 3], targets[near, 4] = np.log(head.side / grid[near, 2]), head.angle
    return targets
