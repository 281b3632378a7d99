"""Finds heads of any size and at any rotation, with a network that knows upright ones."""

import math
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import Network
from painmodels.crop import Box
from painmodels.picture import Picture

SIDES = {8: 22.0, 16: 56.0}
"""The network's two grids: pixels between cells, and the head size that each expects."""

ALL_TURNS = (0, 1, 2, 3)
"""Quarter turns clockwise."""
SMALLEST_HEAD = 48
"""In pixels. Smaller ones are not looked for."""

_WIDEST_VIEW = 704
_TURNS = (None, cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)


class Reach(NamedTuple):
    """Which heads a search must find, and how far it stretches the network to find them."""

    smallest_head: float = SMALLEST_HEAD
    least_shown: int = 17
    """The pixels that such a head has in the finest view."""
    most_shown: int = 80
    """The pixels that a head which fills the picture has in the coarsest view."""


USUAL = Reach()
GLANCE = Reach(least_shown=12, most_shown=120)
"""Takes two fifths of the time, and misses a few more of the smallest heads."""


@lru_cache(maxsize=64)
def cells(rows: int, columns: int) -> Array:
    """Each cell's x, y and expected side. Its outputs: logit, x and y in sides, log side, angle."""
    grids = []
    for stride, side in SIDES.items():
        y, x = (np.mgrid[: rows // stride, : columns // stride].reshape(2, -1) + 0.5) * stride - 0.5
        grids.append(np.column_stack([x, y, np.full(len(x), side)]))
    return np.concatenate(grids)


def _views(picture: Picture, reach: Reach) -> Iterator[tuple[Image, float]]:
    """The picture at the few scales between which every head has a size the network knows."""
    rows, columns = picture.shape
    coarsest = reach.most_shown / min(rows, columns)
    finest = max(reach.least_shown / reach.smallest_head, coarsest)
    scale = min(finest, _WIDEST_VIEW / max(rows, columns))
    pixels = picture.at_least(columns * scale)
    while True:
        size = max(round(columns * scale), 1), max(round(rows * scale), 1)
        while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
            half = pixels.shape[1] // 2, pixels.shape[0] // 2
            pixels = cv2.resize(pixels[: 2 * half[1], : 2 * half[0]], half)
        pixels = cv2.resize(pixels, size)
        pad = [(-length) % 16 for length in size]
        yield cv2.copyMakeBorder(pixels, 0, pad[1], 0, pad[0], cv2.BORDER_REPLICATE), scale
        if scale <= 1.25 * coarsest:
            return
        scale = max(scale / 4, coarsest)


def find_heads(
    picture: Picture,
    turns: Collection[int] = ALL_TURNS,
    least: float = 0.0,
    reach: Reach = USUAL,
) -> Job[list[Box]]:
    """Likely heads, best first, within 50 degrees of each of `turns` quarter turns clockwise.

    `least` is the lowest logit that counts. One head may come twice, turned differently: the face
    net decides which way up it is.
    """
    found: list[tuple[float, Box]] = []
    for view, scale in _views(picture, reach):
        middle = complex(view.shape[1] - 1, view.shape[0] - 1) / 2
        for turn in turns:
            code = _TURNS[turn]
            upright = view if code is None else cv2.rotate(view, code)
            rows, columns = upright.shape[:2]
            (batch,) = yield Ask(Network.DETECTOR, upright[None])
            outputs, grid = batch[0], cells(rows, columns)
            likely = np.flatnonzero(outputs[:, 0] > least)
            for index in likely[np.argsort(-outputs[likely, 0])[:40]]:
                (logit, dx, dy, grow, angle), (x, y, side) = outputs[index].tolist(), grid[index]
                offset = complex(x + dx * side - (columns - 1) / 2, y + dy * side - (rows - 1) / 2)
                at = (middle + offset * 1j**turn + (0.5 + 0.5j)) / scale - (0.5 + 0.5j)
                side *= math.exp(grow) / scale
                found.append((logit, Box(at.real, at.imag, side, angle + turn * math.pi / 2)))
    heads: list[Box] = []
    for _, box in sorted(found, key=lambda pair: -pair[0]):
        if not any(box.distance(h) < 0.4 and math.cos(box.angle - h.angle) > 0.7 for h in heads):
            heads.append(box)
    return heads
