"""Finds heads of any size and at any rotation, with a network that knows upright ones."""

import math
from collections.abc import Collection, Iterator
from functools import lru_cache

import cv2
import numpy as np

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import Network
from painmodels.crop import Box

SIDES = {8: 22.0, 16: 56.0}
"""The network's two grids: pixels between cells, and the head size that each expects."""

_SMALLEST_HEAD = 48
_SEEN_FROM = 17
_WIDEST_VIEW = 704
_TURNS = (None, cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)


@lru_cache(maxsize=64)
def cells(rows: int, columns: int) -> Array:
    """Each cell's x, y and expected side. Its outputs: logit, x and y in sides, log side, angle."""
    grids = []
    for stride, side in SIDES.items():
        y, x = (np.mgrid[: rows // stride, : columns // stride].reshape(2, -1) + 0.5) * stride - 0.5
        grids.append(np.column_stack([x, y, np.full(len(x), side)]))
    return np.concatenate(grids)


def _views(picture: Image) -> Iterator[tuple[Image, float]]:
    """The picture at the few scales between which every head has a size the network knows."""
    rows, columns = picture.shape[:2]
    coarsest = 80 / min(rows, columns)
    scale = min(max(_SEEN_FROM / _SMALLEST_HEAD, coarsest), _WIDEST_VIEW / max(rows, columns))
    while True:
        size = max(round(columns * scale), 1), max(round(rows * scale), 1)
        while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
            half = picture.shape[1] // 2, picture.shape[0] // 2
            picture = cv2.resize(picture[: 2 * half[1], : 2 * half[0]], half)
        picture = cv2.resize(picture, size)
        pad = [(-length) % 16 for length in size]
        yield cv2.copyMakeBorder(picture, 0, pad[1], 0, pad[0], cv2.BORDER_REPLICATE), scale
        if scale <= 1.25 * coarsest:
            return
        scale = max(scale / 4, coarsest)


def find_heads(
    picture: Image, turns: Collection[int] = (0, 1, 2, 3), least: float = 0.0
) -> Job[list[Box]]:
    """Likely heads, best first, within 50 degrees of each of `turns` quarter turns clockwise.

    `least` is the lowest logit that counts. One head may come twice, turned differently: the face
    net decides which way up it is.
    """
    found: list[tuple[float, Box]] = []
    for view, scale in _views(picture):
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
