"""Turns a camera's bytes into a picture, or says why not."""

import io

import cv2
import numpy as np
import PIL.Image
from PIL import JpegImagePlugin, PngImagePlugin, WebPImagePlugin  # noqa: F401  (registers them)

from painmodels.arrays import Image

MAX_BYTES = 16 * 2**20
MAX_PIXELS = 25_000_000
_MAX_HEADER = 2**20
_READ_FLAGS = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}

PIL.Image.MAX_IMAGE_PIXELS = None  # Pillow only reads headers here, and our limit is lower.


class BadImageError(ValueError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def check_bytes(count: int) -> None:
    if not count:
        raise BadImageError("bad_image", "the image is empty")
    if count > MAX_BYTES:
        raise BadImageError("too_large", f"the image has {count} bytes; the limit is {MAX_BYTES}")


def check_pixels(columns: int, rows: int) -> None:
    if columns * rows > MAX_PIXELS:
        message = f"the image has {columns}x{rows} pixels; the limit is {MAX_PIXELS} in all"
        raise BadImageError("too_large", message)


def shrunk(picture: Image, longest: int) -> Image:
    if (by := longest / max(picture.shape[:2])) >= 1:
        return picture
    return cv2.resize(picture, None, fx=by, fy=by, interpolation=cv2.INTER_AREA)


def _divisor(side: int, enough: int) -> int:
    """Returns 4, 2 or 1: the most that `side` can be divided by and still be `enough`."""
    for divisor in (4, 2):
        if 0 < enough * divisor <= side:
            return divisor
    return 1


def reduced(picture: Image, enough: int) -> Image:
    """Returns the picture at the size that `decode` would give to its JPEG."""
    divisor = _divisor(max(picture.shape[:2]), enough)
    while divisor > 1 and min(picture.shape[:2]) > 1:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        divisor //= 2
    return picture


def decode(
    data: bytes, formats: tuple[str, ...] = ("JPEG", "PNG", "WEBP"), enough: int = 0
) -> Image:
    """A JPEG, PNG or WebP of any colour model and depth, turned as its EXIF says.

    A JPEG decodes faster at a half or a quarter, and does if that leaves its long side `enough`.
    """
    check_bytes(len(data))
    head = io.BytesIO(data[:_MAX_HEADER] if data.startswith((b"\xff\xd8", b"\x89PNG")) else data)
    try:
        header = PIL.Image.open(head, formats=formats)
    except (OSError, ValueError) as error:
        message = "not a JPEG, PNG or WebP image, or one with a truncated or damaged header"
        raise BadImageError("bad_image", message) from error
    check_pixels(*header.size)
    # Given padding, a JPEG decoder invents the rows that are missing: look for the end marker.
    unfinished = data.startswith(b"\xff\xd8") and data.rfind(b"\xff\xd9", head.tell()) < 0
    divisor = 1
    if header.format == "JPEG":
        divisor = _divisor(max(header.size), enough)
    picture = None
    if not unfinished:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), _READ_FLAGS[divisor])
    if picture is None:
        raise BadImageError("bad_image", f"the {header.format} image is truncated or damaged")
    return picture
