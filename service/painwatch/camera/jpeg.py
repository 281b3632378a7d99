"""Makes a JPEG of a picture as the server asks: at what size and quality, and sharp where."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2

from painmodels.arrays import Image
from painmodels.images import shrunk

FIRST_SETTING: Mapping[str, Any] = {"side": 960, "quality": 72, "sharp": None}
"""It holds until the server has seen a picture."""


def prepare(picture: Image, setting: Mapping[str, Any]) -> bytes:
    """Returns the JPEG for a `send` setting of the stream's protocol."""
    picture = shrunk(picture, setting["side"])
    options = [cv2.IMWRITE_JPEG_QUALITY, setting["quality"]]
    if setting["sharp"]:
        picture = _blurred_around(picture, setting["sharp"], setting["coarse_side"])
        # With the standard codes, even a blank block takes several bits.
        options += [cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    _, encoded = cv2.imencode(".jpg", picture, options)
    return encoded.tobytes()


def _blurred_around(picture: Image, sharp: Sequence[float], coarse_side: int) -> Image:
    height, width = picture.shape[:2]
    left, top, right, bottom = sharp
    rows = slice(round(top * height), round(bottom * height))
    columns = slice(round(left * width), round(right * width))
    blurred = cv2.resize(shrunk(picture, coarse_side), (width, height))
    blurred[rows, columns] = picture[rows, columns]
    return blurred
