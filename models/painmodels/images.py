"""Turns a camera's bytes into a picture, or says why not."""

import io
import math
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
import simplejpeg
from PIL import JpegImagePlugin, PngImagePlugin, WebPImagePlugin  # noqa: F401  (registers them)

from painmodels.arrays import Image

MAX_BYTES = 16 * 2**20
MAX_PIXELS = 25_000_000
_FORMATS = ("JPEG", "PNG", "WEBP")
_MAX_HEADER = 2**20
_READ_FLAGS = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}

PIL.Image.MAX_IMAGE_PIXELS = None  # Pillow only reads headers here, and our limit is lower.


class BadImageError(ValueError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def check_bytes(count: int, limit: int = MAX_BYTES) -> None:
    if not count:
        raise BadImageError("bad_image", "the image is empty")
    if count > limit:
        raise BadImageError("too_large", f"the image has {count} bytes; the limit is {limit}")


def check_pixels(columns: int, rows: int) -> None:
    if columns * rows > MAX_PIXELS:
        message = f"the image has {columns}x{rows} pixels; the limit is {MAX_PIXELS} in all"
        raise BadImageError("too_large", message)


def shrunk(picture: Image, longest: int) -> Image:
    """Returns the picture with no side above `longest`. Halving it first is much quicker."""
    rows, columns = picture.shape[:2]
    scale = longest / max(rows, columns)
    if scale >= 1:
        return picture
    size = (max(round(columns * scale), 1), max(round(rows * scale), 1))
    return cv2.resize(reduced(picture, longest), size, interpolation=cv2.INTER_AREA)


def divisor_for(side: int, enough: int) -> int:
    """Returns 4, 2 or 1: the most that `side` can be divided by and still be `enough`."""
    for divisor in (4, 2):
        if 0 < enough * divisor <= side:
            return divisor
    return 1


def reduced(picture: Image, enough: int) -> Image:
    """Returns the picture at the size that `decode` would give to its JPEG."""
    divisor = divisor_for(max(picture.shape[:2]), enough)
    while divisor > 1 and min(picture.shape[:2]) > 1:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        divisor //= 2
    return picture


class Header(NamedTuple):
    """What an image's first bytes say of it."""

    format: str
    columns: int
    rows: int
    is_plain_jpeg: bool
    """Whether it is as cameras send them: in colour, and with no EXIF that could turn it."""
    quantisation: object
    """A JPEG's tables, which say how much it was compressed."""
    prefix: bytes
    """Those first bytes. A camera's JPEGs usually all begin with the same."""

    def fits(self, data: bytes) -> bool:
        """Whether `data` is a JPEG with this very header, which then need not be read again."""
        return self.format == "JPEG" and data.startswith(self.prefix)

    def divisor_for(self, enough: int) -> int:
        """Returns by how much `decode` divides its sides. Only a JPEG decodes smaller."""
        if self.format != "JPEG":
            return 1
        return divisor_for(max(self.columns, self.rows), enough)


def read_header(data: bytes, formats: tuple[str, ...] = _FORMATS) -> Header:
    """Refuses an image that is of no known format or too large, without decoding it."""
    head = io.BytesIO(data[:_MAX_HEADER] if data.startswith((b"\xff\xd8", b"\x89PNG")) else data)
    try:
        image = PIL.Image.open(head, formats=formats)
    except (OSError, ValueError) as error:
        known = f"{', '.join(formats[:-1])} or {formats[-1]}"
        message = f"not a {known} image, or one with a truncated or damaged header"
        raise BadImageError("bad_image", message) from error
    check_pixels(*image.size)
    is_plain_jpeg = image.format == "JPEG" and image.mode == "RGB" and "exif" not in image.info
    quantisation = getattr(image, "quantization", None)
    prefix = data[: head.tell()]
    return Header(str(image.format), *image.size, is_plain_jpeg, quantisation, prefix)


def decode(data: bytes, header: Header | None = None, enough: int = 0) -> Image:
    """Decodes an image of any colour model and depth, turned as its EXIF says.

    A JPEG decodes faster at a half or a quarter, and does if that leaves its long side `enough`.
    """
    if header is None:
        check_bytes(len(data))
        header = read_header(data)
    picture = _pixels(data, header, enough)
    if picture is None:
        raise BadImageError("bad_image", f"the {header.format} image is truncated or damaged")
    return picture


def _pixels(data: bytes, header: Header, enough: int) -> Image | None:
    """Returns the decoded picture, or None if it is damaged."""
    # Given padding, a JPEG decoder invents the rows that are missing: look for the end marker.
    if data.startswith(b"\xff\xd8") and data.rfind(b"\xff\xd9", len(header.prefix)) < 0:
        return None
    divisor = header.divisor_for(enough)
    if header.is_plain_jpeg:
        rows = math.ceil(header.rows / divisor)
        columns = math.ceil(header.columns / divisor)
        # This gives the same pixels sooner, but only of a flawless file.
        with suppress(ValueError):
            picture: Image = simplejpeg.decode_jpeg(
                data, "BGR", min_height=rows, min_width=columns, strict=True
            )
            return picture
    return cv2.imdecode(np.frombuffer(data, np.uint8), _READ_FLAGS[divisor])
