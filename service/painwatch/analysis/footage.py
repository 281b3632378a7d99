"""Turns a file, or a caller's arrays, into timed pictures."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
import PIL.Image

from painmodels.arrays import Array, Image
from painmodels.images import MAX_PIXELS
from painwatch.camera.video import Video
from painwatch.files import is_image, read_image

Colors = Literal["rgb", "bgr"]
Frame = Array | PIL.Image.Image

# By the number of channels. Each conversion copies, so a caller may reuse its buffer.
_TO_BGR = {
    "rgb": {1: cv2.COLOR_GRAY2BGR, 3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGR},
    "bgr": {1: cv2.COLOR_GRAY2BGR, 3: cv2.COLOR_BGRA2BGR, 4: cv2.COLOR_BGRA2BGR},
}
_SMALLEST_SIDE = 8
_FRAMES_AHEAD = 4
# The core keeps times as dates, which end in the year 9999.
_MOST_SECONDS = 1e11


class Footage(NamedTuple):
    """Pictures with their seconds, which can be read once."""

    frames: Iterator[tuple[float, Image]]
    seconds: float = 0.0
    """Its length; 0 if that is not known."""


def of_file(source: str, aspect: Fraction | None = None, reads_ahead: bool = False) -> Footage:
    """Opens an image or a video. One that `reads_ahead` is decoded on a second core."""
    path = Path(source)
    if is_image(path):
        return Footage(iter([(0.0, read_image(path))]))
    video = Video(str(path.resolve()), aspect)
    frames = iter(video)
    return Footage(_read_ahead(frames) if reads_ahead else frames, video.seconds)


def _read_ahead(frames: Iterator[tuple[float, Image]]) -> Iterator[tuple[float, Image]]:
    with ThreadPoolExecutor(1, "decoder") as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(_FRAMES_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(decoder.submit(next, frames, None))
            yield frame


def is_one_frame(source: object) -> bool:
    """Whether this is a single picture, and not a series of them."""
    if isinstance(source, np.ndarray):
        return source.ndim < 4
    return isinstance(source, PIL.Image.Image)


def of_arrays(
    frames: Iterable[object], colors: Colors, fps: float | None, times: Iterable[float] | None
) -> Footage:
    """Takes a caller's frames. Each is checked when its turn comes."""
    if colors not in _TO_BGR:
        raise ValueError(f"colors must be 'rgb' or 'bgr', and is {colors!r}")
    if fps is not None and times is None:
        if not 0 < fps < math.inf:
            raise ValueError(f"fps must be above 0, and is {fps}")
        return Footage(_timed(frames, colors, (number / fps for number in count())))
    if times is not None and fps is None:
        return Footage(_timed_exactly(frames, colors, iter(times)))
    raise ValueError(
        "a series of frames needs either fps or times, as VAS and alarms depend on time. "
        "Analyze unrelated pictures one by one"
    )


def _timed(
    frames: Iterable[object], colors: Colors, times: Iterator[float]
) -> Iterator[tuple[float, Image]]:
    previous = -math.inf
    for number, frame in enumerate(frames):
        seconds = next(times, None)
        if seconds is None:
            raise ValueError(f"there are more frames than the {number} times")
        if seconds <= previous or not 0 <= seconds < _MOST_SECONDS:
            raise ValueError(f"times must be seconds that rise from 0 or later: {seconds} is not")
        previous = seconds
        yield float(seconds), _picture(frame, colors, f"frame {number}")


def _timed_exactly(
    frames: Iterable[object], colors: Colors, times: Iterator[float]
) -> Iterator[tuple[float, Image]]:
    yield from _timed(frames, colors, times)
    if next(times, None) is not None:
        raise ValueError("there are more times than frames")


def _picture(frame: object, colors: Colors, name: str) -> Image:
    """Returns a frame as perception takes it, or says what is wrong with it."""
    if isinstance(frame, PIL.Image.Image):
        return _picture(np.asarray(frame.convert("RGB")), "rgb", name)
    if not isinstance(frame, np.ndarray):
        raise TypeError(f"{name} is a {type(frame).__name__}, not a NumPy array or a Pillow image")
    if frame.dtype != np.uint8:
        raise TypeError(
            f"{name} holds {frame.dtype}, and must hold uint8 from 0 to 255. "
            "Convert values from 0 to 1 with (frame * 255).round().astype('uint8')"
        )
    shape = frame.shape
    if frame.ndim == 2:
        shape = (*shape, 1)
    if len(shape) != 3 or shape[2] not in _TO_BGR[colors] or min(shape[:2]) < _SMALLEST_SIDE:
        raise ValueError(
            f"{name} has the shape {frame.shape}, and must be (height, width) or "
            f"(height, width, 1, 3 or 4 channels), with at least {_SMALLEST_SIDE} pixels a side"
        )
    if shape[0] * shape[1] > MAX_PIXELS:
        raise ValueError(f"{name} has the shape {frame.shape}; the limit is {MAX_PIXELS} pixels")
    return cv2.cvtColor(frame, _TO_BGR[colors][shape[2]])
