"""Backgrounds without a face: overlapping shapes, cloth and stripes."""

import cv2
import numpy as np
from numpy.random import Generator

from painmodels.arrays import Array, Image


def any_colour(rng: Generator) -> list[float]:
    colour = rng.uniform(20, 245) + rng.normal(0, rng.choice([6, 25, 60]), 3)
    return [float(channel) for channel in colour.clip(0, 255)]


def waves(rng: Generator, size: int, across: int, down: int) -> Array:
    """Smooth noise around zero."""
    coarse = rng.standard_normal((down, across), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def shaded(picture: Image, light: Array) -> Image:
    return cv2.multiply(picture, cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_8U)


def cloth(rng: Generator, size: int, colour: list[float] | None = None) -> Image:
    """A wall, a pillow or a blanket."""
    sheet = np.empty((size, size, 3), np.uint8)
    cv2.rectangle(sheet, (0, 0), (size, size), colour or any_colour(rng), -1)
    if colour is None and rng.random() < 0.3:
        ink, step, lean = any_colour(rng), int(rng.integers(5, 30)), int(rng.integers(-size, size))
        for x in range(-size, 2 * size, step):
            cv2.line(sheet, (x, 0), (x + lean, size), ink, 1 + step // 5)
    across, down = rng.integers(2, 12, 2)
    return shaded(sheet, 1 + waves(rng, size, across, down) * float(rng.uniform(0.01, 0.14)))


def clutter(rng: Generator, size: int) -> Image:
    picture = cloth(rng, size)
    for _ in range(rng.choice([0, 3, 10, 30])):
        centre, reach = rng.uniform(0, size, 2), size * rng.uniform(0.15, 0.75) ** 2
        colour, shape = any_colour(rng), rng.random()
        if shape < 0.35:
            axes = reach * rng.uniform(0.3, 2, 2)
            cv2.ellipse(picture, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), colour, -1)
        else:
            corners = (centre + rng.normal(0, reach, (4, 2))).astype(np.int32)
            if shape < 0.7:
                cv2.fillPoly(picture, [cv2.convexHull(corners)], colour, cv2.LINE_AA)
            else:
                cv2.polylines(picture, [corners], False, colour, int(rng.integers(1, 5)))
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 2))
