"""Reads frames from a file, a webcam or an RTSP URL."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import cv2

from painmodels.arrays import Image
from painmodels.images import check_pixels

_TIMEOUT_MILLISECONDS = 5000
_ASSUMED_FPS = 30

# FFmpeg's and OpenCV's own messages would print a camera's URL, password included.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# UDP loses parts of pictures on a busy network.
os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_transport;tcp")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class VideoError(Exception):
    """A source cannot be read. The text leaves the source out, as a URL may hold a password."""


def is_live(source: str) -> bool:
    """Whether a source is a webcam's number, a URL or a device, and not a file."""
    return source.isdigit() or "://" in source or Path(source).is_char_device()


class Video:
    """An opened source, whose frames can be read once."""

    def __init__(self, source: str) -> None:
        self._live = is_live(source)
        if self._live:
            self._capture = _open_live(source)
        else:
            self._capture = _open_file(source)
        width = int(self._capture.get(cv2.CAP_PROP_FRAME_WIDTH))
        height = int(self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_pixels(width, height)

        self.length = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        """The number of frames that the file claims; 0 when it does not say."""
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        if not 0 < fps < math.inf:
            fps = _ASSUMED_FPS
        self.frame_seconds = 1 / fps
        """The time from one frame to the next."""

    def __iter__(self) -> Iterator[tuple[float, Image]]:
        return self.frames(math.inf)

    def frames(self, rate: float) -> Iterator[tuple[float, Image]]:
        """Yields up to `rate` frames a second, each with its seconds from the start.

        After the last, it raises VideoError if the source was empty or cut short.
        """
        seconds = -self.frame_seconds
        due_seconds = 0.0
        try:
            while self._capture.grab():
                seconds = self._position_after(seconds)
                if seconds + self.frame_seconds / 2 < due_seconds:
                    continue
                decoded, picture = self._capture.retrieve()
                if decoded:
                    due_seconds = max(due_seconds + 1 / rate, seconds)
                    yield seconds, picture
        finally:
            self._capture.release()
        self._check_complete(seconds)

    def _position_after(self, previous_seconds: float) -> float:
        """Returns the grabbed frame's seconds. They advance even if the source's own do not."""
        stated_seconds = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if stated_seconds > previous_seconds:
            return stated_seconds
        return previous_seconds + self.frame_seconds

    def _check_complete(self, last_seconds: float) -> None:
        if last_seconds < 0:
            raise VideoError("it holds no frame that can be decoded")
        if self._live:
            return
        missing_seconds = self.length * self.frame_seconds - last_seconds
        # A frame count is often an estimate from the duration, which a sound track can stretch.
        tolerated_seconds = max(1, last_seconds / 10)
        if missing_seconds > tolerated_seconds:
            raise VideoError(
                f"it is truncated or damaged: its last {missing_seconds:.0f} s cannot be read"
            )


def _open_file(source: str) -> cv2.VideoCapture:
    path = Path(source)
    if not path.is_file():
        raise VideoError("there is no such file")
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    if not capture.isOpened():
        raise VideoError("it is not a readable video")
    return capture


def _open_live(source: str) -> cv2.VideoCapture:
    if "://" in source:
        options = [
            # Each further decoding thread holds a frame back.
            cv2.CAP_PROP_N_THREADS,
            1,
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
            _TIMEOUT_MILLISECONDS,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC,
            _TIMEOUT_MILLISECONDS,
        ]
        capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, options)
    elif source.isdigit():
        capture = cv2.VideoCapture(int(source))
    else:
        capture = cv2.VideoCapture(source)
    if not capture.isOpened():
        raise VideoError("it does not answer, or refuses the login")
    return capture
