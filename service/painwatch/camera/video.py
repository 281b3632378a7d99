"""Reads frames from a file, a webcam or an RTSP URL."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import cv2

from painmodels.arrays import Image
from painmodels.images import check_pixels

_PATIENCE_MS = 5000

# FFmpeg's and OpenCV's own messages would print a camera's URL, password included.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# UDP loses parts of pictures on a busy network.
os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_transport;tcp")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class VideoError(Exception):
    pass


def is_live(source: str) -> bool:
    return source.isdigit() or "://" in source or Path(source).is_char_device()


class Video:
    def __init__(self, source: str) -> None:
        self._live = is_live(source)
        if not self._live and not Path(source).is_file():
            raise VideoError("there is no such file")
        if "://" in source:
            limits = [
                # Each further decoding thread holds a frame back.
                cv2.CAP_PROP_N_THREADS,
                1,
                cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
                _PATIENCE_MS,
                cv2.CAP_PROP_READ_TIMEOUT_MSEC,
                _PATIENCE_MS,
            ]
            self._capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, limits)
        elif self._live:
            self._capture = cv2.VideoCapture(int(source) if source.isdigit() else source)
        else:
            self._capture = cv2.VideoCapture(str(Path(source).resolve()), cv2.CAP_FFMPEG)
        if not self._capture.isOpened():
            raise VideoError(
                "it does not answer, or refuses the login"
                if self._live
                else "it is not a readable video"
            )
        get = self._capture.get
        check_pixels(int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT)))
        self.length = max(int(get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        """The number of frames that the file claims; 0 when it does not say."""
        rate = get(cv2.CAP_PROP_FPS)
        self.interval = 1 / rate if 0 < rate < math.inf else 1 / 30

    def __iter__(self) -> Iterator[tuple[float, Image]]:
        return self.frames(math.inf)

    def frames(self, rate: float) -> Iterator[tuple[float, Image]]:
        """Up to `rate` frames a second, each with its seconds from the start."""
        at, due = -self.interval, 0.0
        try:
            while self._capture.grab():
                stated = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                at = stated if stated > at else at + self.interval
                if at + self.interval / 2 >= due and (frame := self._capture.retrieve())[0]:
                    due = max(due + 1 / rate, at)
                    yield at, frame[1]
        finally:
            self._capture.release()
        if at < 0:
            raise VideoError("it holds no frame that can be decoded")
        # A frame count is often an estimate from the duration, which a sound track can stretch.
        if not self._live and (missing := self.length * self.interval - at) > max(1, at / 10):
            raise VideoError(f"it is truncated or damaged: its last {missing:.0f} s cannot be read")
