"""Tiles without a face: pieces of real scenes, and whatever a bundle mistakes for a head.

Random backgrounds are too easy. The mistakes of the last bundle teach the next one far more.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data.camera import grey
from painlab.data.shards import DECOY, SCENE, TILE, TILE_MARGIN, Tile, faceless
from painmodels.arrays import Image
from painmodels.batching import run_alone
from painmodels.crop import Box, crop
from painmodels.detector import find_heads
from painmodels.faces import read_face
from painmodels.picture import Picture
from painmodels.sessions import Sessions

_VIEW = 400
_MOST = 3


def scene_tiles(
    name: str, picture: Image, face: Box | None, rng: Generator, tries: int
) -> Iterator[Tile]:
    """Pieces at random, away from the `face` if the picture has one."""
    rows, columns = picture.shape[:2]
    for x, y, side, angle in rng.uniform((0.2, 0.2, 0.2, 0), (0.8, 0.8, 0.7, 6.3), (tries, 4)):
        box = Box(x * columns, y * rows, side * rows, angle)
        if face is None or box.distance(face) > 1.05:
            yield faceless(name, SCENE, crop(picture, box, TILE))


def decoy_tiles(
    sessions: Sessions, name: str, picture: Image, face: Box | None, rng: Generator
) -> Iterator[Tile]:
    """From one random view. A part of the true `face`, or all of it upside down, counts too."""
    rows, columns = picture.shape[:2]
    x, y, zoom = rng.uniform((0.4, 0.4, 0.5), (0.6, 0.6, 1.1))
    view = Box(x * columns, y * rows, zoom * min(rows, columns), rng.normal(0, 0.5))
    seen = crop(picture, view, _VIEW, cv2.BORDER_CONSTANT)
    shown = Picture.of(grey(seen) if rng.random() < 0.2 else seen)
    kept: list[Box] = []
    for proposed in run_alone(sessions.run, find_heads(shown, least=-0.7))[:8]:
        found = run_alone(sessions.run, read_face(shown, proposed, sessions.manifest.crop_size))
        centre = view.place(np.array([[found.box.x, found.box.y]]) / _VIEW - 0.5)[0]
        box = Box(
            centre[0], centre[1], found.box.side * view.side / _VIEW, found.box.angle + view.angle
        )
        fooled = found.present > 0.1 and all(box.distance(other) > 0.3 for other in kept)
        if fooled and len(kept) < _MOST and not (face and _shows(box, face)):
            kept.append(box)
            yield faceless(name, DECOY, crop(picture, box.scaled(TILE_MARGIN), TILE))


def _shows(box: Box, face: Box) -> bool:
    """Whether the face net could rightly find the face from this box."""
    upright = math.cos(box.angle - face.angle) > 0.35
    return upright and box.distance(face) < 0.55 and 0.5 < box.side / face.side < 2.5
