"""What light, lens and codec do to a picture."""

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data.clutter import shaded, waves
from painmodels.arrays import Image

_GRAIN = np.random.default_rng(0).standard_normal((1024, 1024, 3), np.float32)
_VALUES = np.arange(256, dtype=np.float32)[:, None] / 255
# Under infrared, skin and lips are about as pale as they are in the red channel.
_INFRARED = (0.0, 0.1, 0.95)
_NIGHT_CURVE = (235 * _VALUES**0.7 * (0.85, 1.0, 0.8)).astype(np.uint8)[None]
_NIGHT_STRETCH = (1.3, 0.8)


def grey(picture: Image, weights: tuple[float, float, float] = (0.11, 0.59, 0.3)) -> Image:
    return cv2.transform(picture, np.array([weights] * 3))


def noisy(picture: Image, rng: Generator, sigma: float, gain: float = 1.0) -> Image:
    rows, columns = picture.shape[:2]
    top, left = rng.integers(1024 - rows + 1), rng.integers(1024 - columns + 1)
    grain = _GRAIN[top : top + rows, left : left + columns]
    return cv2.addWeighted(picture, gain, grain, sigma, 0, dtype=cv2.CV_8U)


def compressed(picture: Image, quality: int) -> Image:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    again = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    assert again is not None
    return again


def _sharpened(picture: Image, amount: float, sigma: float) -> Image:
    soft = cv2.GaussianBlur(picture, (0, 0), sigma)
    return cv2.addWeighted(picture, 1 + amount, soft, -amount, 0)


def in_harsh_light(picture: Image, rng: Generator) -> Image:
    """Deepens every fold and hollow, so that their depth alone does not pass for a grimace."""
    return _sharpened(picture, rng.uniform(0.4, 1.6), rng.uniform(1.5, 5))


def at_night(picture: Image, rng: Generator) -> Image:
    """The picture as one cheap infrared camera sees it: pale, greenish and grainy.

    Its noise filter wipes out the skin's fine folds, and its sharpening restores only the edges.
    Its picture is stretched sideways, so that a face at rest seems to squint.
    """
    rows, columns = picture.shape[:2]
    across, down = _NIGHT_STRETCH
    stretch = np.array([[across, 0, columns * (1 - across) / 2], [0, down, rows * (1 - down) / 2]])
    wide = cv2.warpAffine(picture, stretch, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    smooth = cv2.medianBlur(cv2.extractChannel(grey(wide, _INFRARED), 0), 7)
    edged = cv2.cvtColor(_sharpened(smooth, 1.5, 2), cv2.COLOR_GRAY2BGR)
    return noisy(cv2.LUT(edged, _NIGHT_CURVE), rng, 3)


def film(picture: Image, rng: Generator, smallest: float = 0.33) -> Image:
    """A square picture as some other camera would see it, down to `smallest` of its resolution."""
    size = len(picture)
    if rng.random() < 0.5:
        picture = shaded(picture, np.exp(waves(rng, size, 3, 3) * float(rng.uniform(0.05, 0.3))))
    gamma = np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.04, 3))
    curve = 255 * _VALUES**gamma * np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.06, 3))
    picture = cv2.LUT(picture, curve.clip(0, 255).astype(np.uint8)[None])
    if (chance := rng.random()) < 0.18:
        picture = grey(picture) if chance < 0.1 else grey(picture, _INFRARED)

    if (chance := rng.random()) < 0.3:
        small = int(size * rng.uniform(smallest, 0.9))
        picture = cv2.resize(picture, (small, small), interpolation=cv2.INTER_AREA)
    elif chance < 0.42:
        picture = cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.4, 1.2), sigmaY=0.6)
    elif chance < 0.7:
        picture = _sharpened(picture, rng.uniform(0.2, 1.3), rng.uniform(0.8, 2.5))

    if (chance := rng.random()) < 0.12:
        picture = noisy(picture, rng, rng.uniform(0.5, 4), gain=rng.uniform(0.18, 0.5))
    elif chance < 0.4:
        picture = noisy(picture, rng, rng.uniform(1, 9))
    if rng.random() < 0.35:
        picture = compressed(picture, int(rng.integers(20, 90)))
    return cv2.resize(picture, (size, size))
