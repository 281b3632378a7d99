"""Where a head is in a picture, and the upright square that the networks see of it."""

import math
from dataclasses import dataclass
from itertools import starmap

import cv2
import numpy as np

from painmodels.arrays import Array, Image

LANDMARKS = 68
"""Points in the Multi-PIE order: jaw 0-16, brows 17-26, nose 27-35, eyes 36-47, lips 48-67."""

# Rows: the eye on the picture's left, the other eye, the mouth, and the two ends of the jaw.
_ANCHORS = np.zeros((5, LANDMARKS))
_ANCHORS[0, [36, 39]] = _ANCHORS[1, [42, 45]] = 1 / 2
_ANCHORS[2, [48, 51, 54]] = 1 / 3
_ANCHORS[3, 0] = _ANCHORS[4, 16] = 1


@dataclass(frozen=True, slots=True)
class Box:
    """A square around a head, in pixels, turned clockwise by `angle` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, landmarks: Array) -> "Box":
        """The box of a face. A profile has no width and a nodding head little height: use both."""
        left, right, mouth, jaw_left, jaw_right = starmap(complex, (_ANCHORS @ landmarks).tolist())
        eyes = (left + right) / 2
        across = (eyes - mouth) * 1j + (right - left) / 2
        centre = 0.55 * eyes + 0.3 * mouth + 0.075 * (jaw_left + jaw_right)
        side = max(2.35 * abs(eyes - mouth), 1.06 * abs(jaw_right - jaw_left), 1.0)
        return cls(centre.real, centre.imag, side, math.atan2(across.imag, across.real))

    def scaled(self, factor: float) -> "Box":
        return Box(self.x, self.y, self.side * factor, self.angle)

    def zoomed(self, factor: float) -> "Box":
        """The same box in a picture that is `factor` times as large."""
        return Box(self.x * factor, self.y * factor, self.side * factor, self.angle)

    def distance(self, other: "Box") -> float:
        """How far apart two heads are, in head sizes."""
        return math.hypot(self.x - other.x, self.y - other.y) * 2 / (self.side + other.side)

    def to_picture(self, size: int) -> Array:
        """The affine map from the pixels of a crop of `size` to those of the picture."""
        step = self.side / size
        cos, sin, mid = step * math.cos(self.angle), step * math.sin(self.angle), (size - 1) / 2
        return np.array(
            [[cos, -sin, self.x - mid * (cos - sin)], [sin, cos, self.y - mid * (sin + cos)]]
        )

    def place(self, points: Array) -> Array:
        """Picture coordinates of points given in box sides from the centre."""
        cos = self.side * math.cos(self.angle)
        sin = self.side * math.sin(self.angle)
        placed: Array = points @ np.array([[cos, sin], [-sin, cos]]) + (self.x, self.y)
        return placed

    def relative(self, points: Array) -> Array:
        """The inverse of `place`."""
        local: Array = (points - (self.x, self.y)) @ self.to_picture(1)[:, :2] / self.side**2
        return local


def crop(picture: Image, box: Box, size: int, border: int = cv2.BORDER_REPLICATE) -> Image:
    """Cuts `box` out upright. A large head is sampled finer and averaged, or wrinkles alias."""
    fine = size * (1 if box.side < 1.4 * size else 2 if box.side < 4.5 * size else 4)
    cut = cv2.warpAffine(
        picture,
        box.to_picture(fine),
        (fine, fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=border,
    )
    return cut if fine == size else cv2.resize(cut, (size, size), interpolation=cv2.INTER_AREA)


def squeezed(picture: Image, size: int) -> Image:
    """The whole picture as a square."""
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA)
