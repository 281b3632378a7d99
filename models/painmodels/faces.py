"""Reads faces with the face net, moving each box onto its face."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import Network
from painmodels.crop import Box
from painmodels.detector import ALL_TURNS, USUAL, Reach, find_heads
from painmodels.picture import Picture

_MOST_HEADS = 12
_SMALLEST_SIDE = 24
SURE = 0.95
_CERTAIN = 0.999


@dataclass(frozen=True, slots=True)
class Face:
    box: Box
    crop: Image
    present: float
    covered: float
    units: Array
    landmarks: Array

    @property
    def shows(self) -> bool:
        return self.present >= 0.5 and self.box.side >= _SMALLEST_SIDE

    @property
    def hidden(self) -> bool:
        return self.covered >= 0.5


def read_face(picture: Picture, box: Box, size: int) -> Job[Face]:
    """The face in or near `box`. It is cut again while its landmarks say that the crop is off."""
    for _ in range(3):
        cut = picture.crop(box, size)
        landmarks, sight, units = yield Ask(Network.FACE, cut[None])
        present, covered = sight[0].tolist()
        points = box.place(landmarks[0])
        if present < 0.15 or covered > 0.8:
            break
        asked = box
        box = Box.around(points)
        if (
            box.distance(asked) < 0.07
            and abs(math.log(box.side / asked.side)) < 0.1
            and math.cos(box.angle - asked.angle) > 0.985
        ):
            break
    inside = 0 <= box.x < picture.shape[1] and 0 <= box.y < picture.shape[0]
    return Face(box, cut, present * inside, covered, np.asarray(units[0]), points)


def find_faces(
    picture: Picture,
    size: int,
    turns: Collection[int] = ALL_TURNS,
    besides: Box | None = None,
    reach: Reach = USUAL,
) -> Job[list[Face]]:
    """Every head that the detector proposes and the face net is sure of."""
    faces: list[Face] = []
    taken = [besides] if besides else []
    for box in (yield from find_heads(picture, turns, reach=reach))[:_MOST_HEADS]:
        if any(_within(box, other) for other in taken):
            continue
        face = yield from read_face(picture, box, size)
        new = face.shows and face.present >= SURE and not any(_within(face.box, b) for b in taken)
        if face.present < _CERTAIN and any(_at_collar(face.box, head) for head in taken):
            continue
        if new and (yield from still_a_head(picture, face.box)):
            faces.append(face)
            if not face.hidden:
                taken.append(face.box)
    # A head that was tried the wrong way up can pass for a covered one.
    return [f for f in faces if not f.hidden or not any(_within(f.box, b) for b in taken)]


def still_a_head(picture: Picture, box: Box) -> Job[bool]:
    """The detector's second opinion on a box that the face net has moved."""
    middle = Box(39.5, 39.5, 50)
    around = Picture.of(picture.crop(box.scaled(1.6), 80))
    heads = yield from find_heads(around, turns=(0,), least=-0.5)
    return any(_within(head, middle) for head in heads)


def _at_collar(box: Box, head: Box) -> bool:
    """Whether `box` is on that head's neck, which with its collar can pass for a profile."""
    across, down = head.relative(np.array([[box.x, box.y]]))[0]
    return bool(abs(across) < 0.8 and 0.6 < down < 1.8)


def _within(box: Box, head: Box) -> bool:
    """Whether `box` is that head again, or a part of it."""
    return math.hypot(box.x - head.x, box.y - head.y) < 0.6 * head.side
