"""Reads frames from a webcam. OpenCV opens one by its number on every operating system."""

import time
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import cv2

from painmodels.arrays import Image
from painwatch.camera.video import VideoError, VideoFrame

# It would print several lines at each attempt to open a camera that is unplugged.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def webcam_frames(source: str, aspect: Fraction | None) -> Iterator[VideoFrame]:
    """Yields frames, timed on arrival, until the webcam fails. Then it raises VideoError."""
    capture = cv2.VideoCapture(int(source) if source.isdecimal() else source)
    try:
        while True:
            was_read, picture = capture.read()
            if not was_read:
                raise VideoError("it is unplugged, or another program is using it")
            yield VideoFrame(time.monotonic(), partial(_in_shape, picture, aspect))
    finally:
        capture.release()


def _in_shape(picture: Image, aspect: Fraction | None) -> Image:
    if aspect is None:
        return picture
    height = len(picture)
    return cv2.resize(picture, (round(height * aspect), height))
