"""What can be said of a picture without finding a face: dark, frozen, changed, or another view."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from painmodels.arrays import Image

FROZEN_AFTER = 8.0


@dataclass(frozen=True, slots=True)
class Scene:
    shape: tuple[int, ...]
    sample: bytes
    thumbnail: Image
    since: float
    """When the picture last changed at all."""

    @classmethod
    def of(cls, picture: Image, at: float, before: "Scene | None") -> "Scene":
        pixels = cv2.resize(picture, (128, 96), interpolation=cv2.INTER_NEAREST)
        sample, grey = pixels.tobytes(), cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        thumbnail = cv2.resize(grey, (32, 24), interpolation=cv2.INTER_AREA)
        since = before.since if before and before.sample == sample else at
        return cls(picture.shape, sample, thumbnail, since)

    @property
    def black(self) -> bool:
        return bool(self.thumbnail.max() < 12)

    @property
    def dim(self) -> bool:
        return bool(self.thumbnail.mean() < 20)

    def changed(self, other: "Scene", by: int) -> float:
        """The share of the picture whose brightness differs by more than `by`."""
        if not math.isclose(
            *(each.shape[1] / each.shape[0] for each in (self, other)), rel_tol=0.01
        ):
            return 1.0
        return float(np.mean(cv2.absdiff(self.thumbnail, other.thumbnail) > by))
