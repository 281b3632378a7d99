"""Looks: numbers that are alike for two pictures of one person. They are never stored or sent."""

from typing import NamedTuple

import cv2
import numpy as np

from painmodels.arrays import Array
from painmodels.batching import Ask, Job
from painmodels.bundle import Builtin
from painmodels.faces import Face
from painmodels.pose import yaw_of

LOOK_SIZE = 96
LOOK_LENGTH = 128

_MOST_LOOKS = 24
_NOTHING_NEW = 0.9
# From a difference that is none to one that is wholly new: in degrees, and in action units.
_NEW_ANGLE = (10, 60)
_NEW_EXPRESSION = (0.5, 1.1)
_ALLOWED_FOR_ANGLE = 0.4
_ALLOWED_FOR_EXPRESSION = 0.28


class Look(NamedTuple):
    """How a face looked, from one angle and with one expression."""

    numbers: Array
    yaw: float
    """Degrees from a frontal view. The two sides of a face can look quite different."""
    units: Array

    def likeness(self, other: "Look") -> float:
        """Returns about 0 for any two people, and near 1 for one person seen in the same way."""
        return float(self.numbers @ other.numbers)


def look_of(face: Face) -> Job[Look]:
    """Asks the look net about a face."""
    shown = cv2.resize(face.crop, (LOOK_SIZE, LOOK_SIZE), interpolation=cv2.INTER_AREA)
    (numbers,) = yield Ask(Builtin.LOOK, shown[None])
    return Look(np.array(numbers[0]), yaw_of(face.landmarks), face.units.copy())


class Looks:
    """The ways in which one person has looked: from each side, in each light, with a mask."""

    def __init__(self, look: Look) -> None:
        self.latest = look
        self._kept = [look]

    def likeness(self, look: Look) -> float:
        """Returns a look's likeness to the nearest of these."""
        return max(look.likeness(known) for known in (*self._kept, self.latest))

    def allowance(self, look: Look) -> float:
        """Returns how much likeness the same person may lack, if the angle or expression is new."""
        known = (*self._kept, self.latest)
        degrees = np.abs([each.yaw - look.yaw for each in known])
        movement = np.linalg.norm([each.units - look.units for each in known], axis=1)
        new_angle = np.interp(degrees, _NEW_ANGLE, (0, _ALLOWED_FOR_ANGLE))
        new_expression = np.interp(movement, _NEW_EXPRESSION, (0, _ALLOWED_FOR_EXPRESSION))
        return float(np.maximum(new_angle, new_expression).min())

    def add(self, look: Look) -> None:
        """Keeps a look that is new. When there are too many, one of the two most alike goes."""
        self.latest = look
        if any(look.likeness(known) >= _NOTHING_NEW for known in self._kept):
            return
        self._kept.append(look)
        if len(self._kept) > _MOST_LOOKS:
            numbers = np.array([known.numbers for known in self._kept])
            del self._kept[np.tril(numbers @ numbers.T, -1).max(1).argmax()]

    def join(self, other: "Looks") -> None:
        """Adds the looks of somebody who turned out to be the same person."""
        for look in (*other._kept, other.latest):
            self.add(look)
