"""Judges a picture without finding a face: whether it is dark, frozen or changed."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from painmodels.arrays import Image

FROZEN_AFTER = 8.0
"""Seconds of identical pictures after which a camera is frozen, as a live one always has noise."""

_SAMPLE_SIZE_PIXELS = (128, 96)
_THUMBNAIL_SIZE_PIXELS = (32, 24)
_BLACK_GREY_LEVEL = 12
_DIM_GREY_LEVEL = 20
_ASPECT_RATIO_TOLERANCE = 0.01


@dataclass(frozen=True, slots=True)
class Scene:
    """A summary of a picture, small enough to compare with another on every frame."""

    shape: tuple[int, ...]
    """That of the whole picture."""
    sample: bytes
    """A grid of single pixels. They keep the sensor's noise, so only a frozen picture repeats."""
    thumbnail: Image
    """Grey and averaged, which removes that noise."""
    since: float
    """When the picture last changed at all, in the bed's seconds."""

    @classmethod
    def of(cls, picture: Image, at: float, before: "Scene | None") -> "Scene":
        """Summarises the picture taken at `at` seconds. `before` is the previous one's scene."""
        pixels = cv2.resize(picture, _SAMPLE_SIZE_PIXELS, interpolation=cv2.INTER_NEAREST)
        sample = pixels.tobytes()
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        thumbnail = cv2.resize(grey, _THUMBNAIL_SIZE_PIXELS, interpolation=cv2.INTER_AREA)
        since = at
        if before and before.sample == sample:
            since = before.since
        return cls(picture.shape, sample, thumbnail, since)

    @property
    def black(self) -> bool:
        """Whether even the brightest part is too dark to show anything."""
        return bool(self.thumbnail.max() < _BLACK_GREY_LEVEL)

    @property
    def dim(self) -> bool:
        """Whether it is dark enough on average to explain why no face is found."""
        return bool(self.thumbnail.mean() < _DIM_GREY_LEVEL)

    @property
    def width(self) -> int:
        """The whole picture's width in pixels."""
        return self.shape[1]

    @property
    def aspect_ratio(self) -> float:
        """The whole picture's width over its height."""
        return self.shape[1] / self.shape[0]

    def changed_share(self, other: "Scene", grey_levels: int) -> float:
        """Returns the share of the picture whose brightness differs by more than `grey_levels`.

        A picture of other proportions is another view, so all of it counts as changed.
        """
        if not math.isclose(self.aspect_ratio, other.aspect_ratio, rel_tol=_ASPECT_RATIO_TOLERANCE):
            return 1.0
        difference = cv2.absdiff(self.thumbnail, other.thumbnail)
        return float(np.mean(difference > grey_levels))
