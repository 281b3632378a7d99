"""Tells real movement, down to a fraction of a pixel, from the changes that a codec makes."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from painmodels.arrays import Array, Image
from painmodels.crop import Box
from painmodels.faces import Face
from painmodels.picture import Picture

# In squared grey levels. They keep a blank or unchanged tile from showing a shift.
_LEAST_TEXTURE = 0.3
_LEAST_CHANGE = 0.05

_HEAD_PIXELS = 48
_HEAD_SHIFT_SHARE = 0.35
_MOVED_HEADS = 0.12
_CHANGED_UNITS = 0.3
_CHANGED_GREY_LEVELS = 12


def smoothed(picture: Image) -> Array:
    """Returns a picture as `shift_share` takes it."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return cv2.GaussianBlur(grey, (0, 0), 1)


def shift_share(before: Array, after: Array, tiles: tuple[int, int]) -> float:
    """Returns the largest share of any tile's change that a small shift of the tile explains.

    The shift is fitted as Lucas and Kanade do. Breathing fits it; noise, a codec's errors and the
    digits of a clock do not.
    """

    def mean(values: Array) -> Array:
        return cv2.resize(values, tiles, interpolation=cv2.INTER_AREA)

    change = after - before
    both = before + after
    across = cv2.Sobel(both, -1, 1, 0, scale=1 / 16)
    down = cv2.Sobel(both, -1, 0, 1, scale=1 / 16)
    xx = mean(across * across) + _LEAST_TEXTURE
    yy = mean(down * down) + _LEAST_TEXTURE
    xy = mean(across * down)
    xt = mean(across * change)
    yt = mean(down * change)
    explained = (yy * xt * xt - 2 * xy * xt * yt + xx * yt * yt) / (xx * yy - xy * xy)
    total = mean(change * change) + _LEAST_CHANGE
    return float((explained / total).max())


@dataclass(frozen=True, slots=True)
class Pose:
    """A head at one moment, to compare with the same head later."""

    layout: object
    """That of its picture. Pictures of two sizes differ by a shift, and are not compared."""
    box: Box
    units: Array
    pixels: Array

    @classmethod
    def of(cls, face: Face, picture: Picture) -> "Pose":
        """Notes a face as it is in this picture."""
        box = replace(face.box, angle=0)
        return cls(picture.layout, box, face.units, _pixels(picture, box))

    def has_moved(self, face: Face, picture: Picture) -> bool:
        """Whether the head has breathed, moved or changed its expression since."""
        if face.box.distance(self.box) >= _MOVED_HEADS:
            return True
        pixels = _pixels(picture, self.box)
        if shift_share(self.pixels, pixels, (1, 1)) >= _HEAD_SHIFT_SHARE:
            return True
        # Either alone can deceive: the face net wavers on small heads, and so does the light.
        new_expression = np.abs(face.units - self.units).max() >= _CHANGED_UNITS
        return bool(new_expression and np.abs(pixels - self.pixels).max() >= _CHANGED_GREY_LEVELS)


def _pixels(picture: Picture, box: Box) -> Array:
    return smoothed(picture.crop(box, _HEAD_PIXELS))
