"""Finds the images and videos in folders, and reads an image file of any usual format."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import pi_heif
import PIL.Image
import PIL.ImageOps

from painmodels.arrays import Image
from painmodels.images import BadImageError, check_bytes, decode, read_header

IMAGES = {
    ".avif", ".bmp", ".dib", ".heic", ".heif", ".hif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg",
    ".jpg", ".mpo", ".pbm", ".pcx", ".pgm", ".png", ".pnm", ".ppm", ".qoi", ".tga", ".tif",
    ".tiff", ".webp",
}  # fmt: skip
VIDEOS = {
    ".264", ".265", ".3g2", ".3gp", ".apng", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v",
    ".flv", ".gif", ".h264", ".h265", ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg",
    ".mjpg", ".mkv", ".mov", ".mp4", ".mpe", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv",
    ".qt", ".rm", ".rmvb", ".ts", ".vob", ".webm", ".wmv", ".wtv", ".y4m",
}  # fmt: skip

# OpenCV scales 16 bits to 8 where Pillow would clip them, but it knows fewer formats.
_OPENCV_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM", "JPEG2000")
_PILLOW_FORMATS = ("AVIF", "HEIF", "DIB", "PCX", "QOI", "TGA")
_FORMATS = _OPENCV_FORMATS + _PILLOW_FORMATS
# The largest picture that is allowed, with 8 bytes a pixel and no compression.
_MAX_FILE_BYTES = 200 * 2**20

pi_heif.register_heif_opener()


def sources(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Returns the files to score and those passed over. Each starts with its path as given."""
    found: list[str] = []
    others: list[str] = []
    for given in paths:
        if not Path(given).is_dir():
            found.append(given)
            continue
        for path in sorted(Path(given).rglob("*")):
            inside = path.relative_to(given)
            if not path.is_file() or any(part.startswith(".") for part in inside.parts):
                continue
            name = f"{given.removesuffix('/')}/{inside.as_posix()}"
            if is_media(path):
                found.append(name)
            else:
                others.append(name)
    return found, others


def printable(name: str) -> str:
    """Returns a file's name with escapes for any bytes that are not valid Unicode."""
    return name.encode(errors="backslashreplace").decode()


def is_media(path: Path) -> bool:
    """Whether a file in a folder is taken for a video or a picture."""
    return path.suffix.lower() in VIDEOS or is_image(path)


def is_image(path: Path) -> bool:
    """Whether a file is a still picture: by its suffix if that is a known one, or by its header."""
    suffix = path.suffix.lower()
    if suffix in IMAGES | VIDEOS:
        return suffix in IMAGES
    try:
        PIL.Image.open(path, formats=_FORMATS).close()
    except (OSError, ValueError):
        return False
    return True


def read_image(path: Path) -> Image:
    """Returns a file's picture, upright. Its format is told by its content."""
    check_bytes(path.stat().st_size, _MAX_FILE_BYTES)
    data = path.read_bytes()
    header = read_header(data, _FORMATS)
    if header.format not in _PILLOW_FORMATS:
        return decode(data, header)
    damaged = BadImageError("bad_image", f"the {header.format} image is truncated or damaged")
    if header.format == "HEIF" and _ends_inside_a_box(data):
        raise damaged
    try:
        with PIL.Image.open(path, formats=[header.format]) as image:
            upright = PIL.ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError) as error:
        raise damaged from error
    return cv2.cvtColor(np.asarray(upright), cv2.COLOR_RGB2BGR)


def _ends_inside_a_box(data: bytes) -> bool:
    """Whether a HEIF file lacks part of its pixels. libheif would fill the missing tiles in."""
    start = 0
    while start + 8 <= len(data):
        size = int.from_bytes(data[start : start + 4])
        if size == 1:
            size = int.from_bytes(data[start + 8 : start + 16])
        if data[start + 4 : start + 8] == b"mdat" and start + size > len(data):
            return True
        start += size or len(data)
    return False
