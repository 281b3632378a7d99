"""Judges a picture without finding a face: whether it is dark, or has changed."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from painmodels.arrays import Image
from painmodels.crop import Box
from painmodels.picture import Picture

MOVEMENT_GREY_LEVELS = 10
"""A part of the thumbnail that changes by more than this has moved."""

_SAMPLE_SIZE_PIXELS = (128, 96)
_THUMBNAIL_SIZE_PIXELS = (32, 24)
_BLACK_GREY_LEVEL = 12
_DIM_GREY_LEVEL = 20
_ASPECT_RATIO_TOLERANCE = 0.01
_AROUND_HEADS = 1.2


@dataclass(frozen=True, slots=True)
class Scene:
    """A summary of a picture, small enough to compare with another on every frame."""

    shape: tuple[int, ...]
    """That of the whole picture."""
    coding: object
    """Equal for two pictures that were compressed and decoded in the same way."""
    sample: Image
    """A grid of single grey pixels, which keep the sensor's noise."""
    thumbnail: Image
    """Averaged, which removes that noise."""

    @classmethod
    def of(cls, picture: Picture) -> "Scene":
        """Summarises a picture."""
        pixels = cv2.resize(picture.overview, _SAMPLE_SIZE_PIXELS, interpolation=cv2.INTER_NEAREST)
        sample = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        thumbnail = cv2.resize(sample, _THUMBNAIL_SIZE_PIXELS, interpolation=cv2.INTER_AREA)
        return cls(picture.shape, (picture.layout, picture.quantisation), sample, thumbnail)

    def is_coded_like(self, other: "Scene") -> bool:
        """Whether one picture would have come out the same in both."""
        return self.coding == other.coding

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

    def changed_share(
        self, other: "Scene", grey_levels: int, away_from: Box | None = None
    ) -> float:
        """Returns the share of the picture whose brightness differs by more than `grey_levels`.

        A picture of other proportions is another view, so all of it counts as changed.
        """
        if not math.isclose(self.aspect_ratio, other.aspect_ratio, rel_tol=_ASPECT_RATIO_TOLERANCE):
            return 1.0
        difference = cv2.absdiff(self.thumbnail, other.thumbnail)
        if away_from:
            difference[self._cells_around(away_from, _AROUND_HEADS)] = 0
        return float(np.mean(difference > grey_levels))

    def is_unchanged_at(self, head: Box, other: "Scene", grey_levels: int) -> bool:
        """Whether the place of a head looked just the same in another picture."""
        cells = self._cells_around(head, 0.5)
        return bool(cv2.absdiff(self.thumbnail, other.thumbnail)[cells].max() <= grey_levels)

    def _cells_around(self, head: Box, heads: float) -> tuple[slice, slice]:
        """Returns the thumbnail's rows and columns up to that many heads from a head's centre."""
        cells_a_pixel = np.divide(self.thumbnail.shape, self.shape[:2])
        centre = np.array([head.y, head.x])
        reach = heads * head.side
        top, left = ((centre - reach) * cells_a_pixel).clip(0).astype(int)
        bottom, right = ((centre + reach) * cells_a_pixel).astype(int) + 1
        return slice(top, bottom), slice(left, right)
