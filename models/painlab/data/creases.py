"""The dark folds of eyes that are screwed shut, drawn on an upright head crop.

The renderer closes an eye with a pale, smooth lid. In photos only laughter has eyes that vanish
into folds, so without these a network takes the hardest grimaces for laughs.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from painmodels.arrays import Array, Image

# The landmarks at each eye's inner and outer corner.
_CORNERS = ((39, 36), (42, 45))
_SUBPIXELS = 4


def _folds(inner: Array, outer: Array, rng: Generator) -> Iterator[tuple[list[Array], float]]:
    """Yields the line and the depth of each fold around one eye, mostly out of its two corners."""
    u = rng.uniform
    out = outer - inner
    up = np.array([0, -np.linalg.norm(out)])
    middle = (inner + outer) / 2
    yield [inner - 0.1 * out, middle + u(-0.05, 0.15) * up, outer + 0.2 * out], u(0.9, 1.4)
    for height in u(0.2, 0.55, rng.integers(1, 3)):
        yield [inner - 0.15 * out, middle + height * up, outer + height * up + 0.3 * out], u(0.4, 1)
    for drop in u(0.25, 0.8, rng.integers(1, 4)):
        yield [inner, middle - drop * up, outer - 0.7 * drop * up + 0.2 * out], u(0.3, 0.8)
    for slope in u(-0.6, 0.5, rng.integers(2, 5)):
        yield (
            [outer, outer + 0.3 * out + 0.3 * slope * up, outer + 0.7 * out + slope * up],
            u(0.3, 1),
        )
    for drop in u(0.1, 0.8, rng.integers(1, 4)):
        yield (
            [inner, inner - 0.3 * out - 0.4 * drop * up, inner - 0.6 * out - drop * up],
            u(0.3, 0.9),
        )
    for inward in u(0.15, 0.6, rng.integers(1, 3)):
        root = inner - inward * out + 0.15 * up
        top = root + u(0.9, 1.7) * up + u(-0.05, 0.35) * out
        yield [root + 0.15 * out, root + 0.5 * up, top], u(0.5, 1.2)


def with_screwed_eyes(picture: Image, points: Array, rng: Generator) -> Image:
    """Returns the face with deep folds at the eyes, the nose's root and between the brows."""
    depth = np.zeros(picture.shape[:2], np.float32)
    for inner, outer in _CORNERS:
        for line, deep in _folds(points[inner], points[outer], rng):
            start, bend, end = (np.array(line) * 2**_SUBPIXELS).astype(int).tolist()
            cv2.line(depth, bend, end, (0.5 * deep,), 1, cv2.LINE_8, _SUBPIXELS)
            cv2.line(depth, start, bend, (deep,), 1, cv2.LINE_8, _SUBPIXELS)
    width = rng.uniform(0.8, 1.5)
    crease = cv2.GaussianBlur(depth, (0, 0), width) * 2.5 * width
    hollow = cv2.GaussianBlur(depth, (0, 0), 3.5)
    # Light from above catches the ridge under each fold.
    ridge = np.roll(crease, 2, axis=0)
    shade = np.exp((0.3 * ridge - crease - rng.uniform(-1.5, 1) * hollow) * rng.uniform(0.4, 1))
    lit: Image = (picture * shade[..., None]).clip(0, 255).astype(np.uint8)
    return lit
