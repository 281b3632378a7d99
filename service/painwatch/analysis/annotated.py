"""Writes a copy of a video with the head box and each frame's reading drawn on it.

It is VP9, whose encoder is under the BSD licence, and which browsers and VLC play.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from painmodels.arrays import Image
from painmodels.images import reduced
from painmodels.labels import Level
from painwatch.analysis.outputs import replacing
from painwatch.analysis.recording import Scored

SUFFIXES = (".mp4", ".webm", ".mkv")

_MARK = "Annotated by Painwatch"
_ENCODING = {"deadline": "realtime", "cpu-used": "8", "crf": "32", "b": "0"}
_TICKS_A_SECOND = 1000
_ENOUGH_PIXELS = 900
"""A large picture is halved or quartered, as long as its long side keeps this many."""
_ALARM_SHOWN_SECONDS = 2.0
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_CAPTION_WIDTH_PIXELS = 640
"""The caption fits a picture this wide at the font's own size."""
_CAPTION_HEIGHT_PIXELS = 40
# In BGR.
_COLORS = {
    None: (200, 200, 200),
    Level.NONE: (120, 220, 120),
    Level.LOW: (80, 230, 250),
    Level.MODERATE: (40, 160, 255),
    Level.SEVERE: (90, 90, 255),
}


def targets(files: Sequence[str], place: Path) -> list[Path]:
    """Returns where each file's copy goes: to `place` itself, or into it as into a folder."""
    if place.suffix.lower() in SUFFIXES:
        return [place] * len(files)
    paths = [Path(file).parent.resolve() / Path(file).name for file in files]
    root = os.path.commonpath([path.parent for path in paths])
    return [place / f"{path.relative_to(root)}.webm" for path in paths]


def is_annotated(path: Path) -> bool:
    """Whether a file was written here."""
    try:
        with av.open(path) as container:
            return _MARK in container.metadata.values()
    except av.FFmpegError:
        return False


def filmed(frames: Iterable[Scored], path: Path) -> Iterator[Scored]:
    """Passes the frames on, and writes them to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, av.open(draft, "w") as container:
        container.metadata["comment"] = _MARK
        film = _Film(container)
        for frame in frames:
            film.add(frame)
            yield frame
        film.finish()


class _Film:
    """One video stream, which has the size of its first frame."""

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._stream = container.add_stream("libvpx-vp9", options=_ENCODING)
        self._encoder = self._stream.codec_context
        self._encoder.pix_fmt = "yuv420p"
        self._encoder.time_base = Fraction(1, _TICKS_A_SECOND)
        self._encoder.thread_count = 1
        self._tick = -1
        self._alarm_until = 0.0

    def add(self, frame: Scored) -> None:
        seconds = frame.reading.stamp.seconds
        if frame.alarmed:
            self._alarm_until = seconds + _ALARM_SHOWN_SECONDS
        picture = _drawn(frame, seconds < self._alarm_until)
        if self._tick < 0:
            # The colour planes have half the size, so both sides must be even.
            height, width = picture.shape[:2]
            self._encoder.height = height + height % 2
            self._encoder.width = width + width % 2
        self._tick = max(round(seconds * _TICKS_A_SECOND), self._tick + 1)
        encoded = av.VideoFrame.from_ndarray(picture, "bgr24")
        encoded.pts = self._tick
        encoded.time_base = Fraction(1, _TICKS_A_SECOND)
        self._container.mux(self._stream.encode(encoded))

    def finish(self) -> None:
        if self._tick >= 0:
            self._container.mux(self._stream.encode(None))


def _drawn(frame: Scored, shows_alarm: bool) -> Image:
    """Returns a copy of the picture with the head box, and a caption over its top."""
    picture = reduced(frame.picture, _ENOUGH_PIXELS).copy()
    width = picture.shape[1]
    color = _COLORS[frame.reading.level]
    scale = width / _CAPTION_WIDTH_PIXELS
    thickness = max(round(2 * scale), 1)
    head = frame.head()
    if head:
        box = head[0].zoomed(width / frame.picture.shape[1])
        corners = box.place(_CORNERS).round().astype(np.int32)
        cv2.polylines(picture, [corners], True, color, thickness + 1, cv2.LINE_AA)
    bar = round(_CAPTION_HEIGHT_PIXELS * scale)
    picture[:bar] //= 4
    origin = (bar // 4, bar * 3 // 4)
    caption = _caption(frame, shows_alarm)
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(picture, caption, origin, font, 0.85 * scale, color, thickness, cv2.LINE_AA)
    return picture


def _caption(frame: Scored, shows_alarm: bool) -> str:
    reading = frame.reading
    if reading.level is None:
        return f"{reading.status}: not scored"
    vas = "-" if reading.vas is None else f"{reading.vas:.1f}"
    caption = f"{reading.status}  level {reading.level}  VAS {vas}"
    return f"{caption}  ALARM" if shows_alarm else caption
