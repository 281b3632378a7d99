"""Encodes a picture as the server asks: at what size and quality, and sharp where."""

from collections.abc import Mapping
from typing import Any

import cv2

from painmodels.arrays import Image
from painmodels.images import shrunk
from painmodels.inset import InsetFrame

FIRST_SETTING: Mapping[str, Any] = {"side": 960, "quality": 72, "sharp": None}
"""It holds until the server has seen a picture."""


def prepare(picture: Image, setting: Mapping[str, Any]) -> bytes:
    """Returns the frame for a `send` setting of the stream's protocol."""
    picture = shrunk(picture, setting["side"])
    quality = setting["quality"]
    if not setting["sharp"]:
        return _jpeg(picture, quality)
    height, width = picture.shape[:2]
    left, top, right, bottom = setting["sharp"]
    rows = slice(round(top * height), round(bottom * height))
    columns = slice(round(left * width), round(right * width))
    room = _jpeg(shrunk(picture, setting["coarse_side"]), quality)
    inset = _jpeg(picture[rows, columns], quality)
    return InsetFrame(width, height, columns.start, rows.start, room, inset).pack()


def _jpeg(picture: Image, quality: int) -> bytes:
    _, encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return encoded.tobytes()
