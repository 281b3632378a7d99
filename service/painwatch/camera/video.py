"""Reads frames from a video file or a stream's URL, upright and in their true proportions."""

import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from painmodels.arrays import Image
from painmodels.images import check_pixels
from painwatch.camera.source import is_url, with_escaped_login

_TIMEOUT_SECONDS = 5.0
_ASSUMED_FPS = 25
_TOLERATED_MISSING_SECONDS = 0.5
# UDP loses parts of pictures on a busy network.
_RTSP_OPTIONS = {"rtsp_transport": "tcp"}
_STREAM_OPTIONS = {
    # In microseconds. By default FFmpeg holds the first seconds back, to estimate a frame rate.
    "analyzeduration": "1",
    "fpsprobesize": "0",
}


class VideoError(Exception):
    """A source cannot be read. The text leaves the source out, as a URL may hold a password."""


class VideoFrame(NamedTuple):
    """A decoded frame. Making a picture of it costs time, so that waits until one is wanted."""

    seconds: float
    """From the start of a file, or on the monotonic clock for a live source."""
    picture: Callable[[], Image]


class Video:
    """An opened file or stream, whose frames can be read once.

    `aspect` is the picture's true width over its height, and overrides what the video declares.
    """

    def __init__(self, source: str, aspect: Fraction | None = None) -> None:
        self._live = is_url(source)
        self._aspect = aspect
        self._container = _open(source)
        stream = self._container.streams.best("video")
        # FFmpeg would draw a text file as the film of a terminal.
        if not isinstance(stream, av.VideoStream) or self._container.format.name == "tty":
            self._container.close()
            raise VideoError("it holds no video")
        self._stream = stream
        self._declared_by_codec = stream.codec_context.sample_aspect_ratio
        if self._live:
            stream.codec_context.thread_count = 1  # Each further thread holds a frame back.
        self._reformatter = VideoReformatter()
        self._damaged_frames = 0
        self._ends_in_a_packet = False
        self._end_seconds = 0.0

        self.frame_seconds = float(1 / (stream.guessed_rate or _ASSUMED_FPS))
        """For how long the latest frame is shown."""
        self.seconds = (self._container.duration or 0) / av.time_base
        """The length that a file declares; 0 if it does not say."""

    def __iter__(self) -> Iterator[tuple[float, Image]]:
        for frame in self.frames():
            yield frame.seconds, frame.picture()

    def frames(self) -> Iterator[VideoFrame]:
        """Yields each frame. After the last, raises VideoError if any of the video was lost."""
        seconds = None
        previous_time = None
        try:
            for frame in self._decoded():
                if self._live:
                    # Many cameras state no times, or wrong ones.
                    seconds = time.monotonic()
                elif seconds is None:
                    seconds = 0.0
                else:
                    seconds += self._interval(previous_time, frame.time)
                previous_time = frame.time
                if frame.duration and frame.time_base:
                    self.frame_seconds = float(frame.duration * frame.time_base)
                yield VideoFrame(seconds, partial(self._picture, frame, *self._true_size(frame)))
        except av.error.ExitError:
            raise VideoError("it has stopped sending") from None
        except av.FFmpegError as error:
            raise VideoError(f"it broke off: {error.strerror}") from None
        finally:
            self._container.close()
        if seconds is None:
            raise VideoError("it holds no frame that can be decoded")
        if not self._live:
            self._check_whole()

    def _decoded(self) -> Iterator[av.VideoFrame]:
        """Yields the frames that are whole. A decoder patches the others up from earlier ones."""
        has_begun = False
        for packet in self._container.demux():
            if packet.size:
                self._note_end(packet)
            if packet.stream is not self._stream:
                continue
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError:
                # A recording of a stream begins with frames whose key frame it lacks.
                self._damaged_frames += has_begun
                continue
            for frame in frames:
                if frame.is_corrupt:
                    self._damaged_frames += has_begun
                else:
                    has_begun = True
                    yield frame

    def _note_end(self, packet: "av.Packet[av.stream.Stream]") -> None:
        """Sound counts too, as a file's declared length is that of its longest track."""
        self._ends_in_a_packet = packet.is_corrupt
        if packet.pts is not None:
            end = (packet.pts + (packet.duration or 0)) * packet.time_base
            self._end_seconds = max(self._end_seconds, float(end))

    def _interval(self, earlier: float | None, later: float | None) -> float:
        """Returns the seconds between two frames. Time goes on where a recording's starts over."""
        if earlier is None or later is None or later <= earlier:
            return self.frame_seconds
        return later - earlier

    def _true_size(self, frame: av.VideoFrame) -> tuple[int, int]:
        """Returns the frame's width and height in square pixels, with neither made smaller."""
        stretch = self._pixel_aspect(frame)
        width = round(frame.width * max(stretch, 1))
        height = round(frame.height / min(stretch, 1))
        check_pixels(width, height)
        return width, height

    def _pixel_aspect(self, frame: av.VideoFrame) -> float:
        if self._aspect:
            is_sideways = _quarter_turns(frame) % 2 == 1
            aspect = 1 / self._aspect if is_sideways else self._aspect
            return float(aspect * frame.height / frame.width)
        declared_now = self._stream.codec_context.sample_aspect_ratio
        if declared_now != self._declared_by_codec:
            return float(declared_now or 1)
        # The container's word, which overrides the codec's, is only about the first frames.
        return float(self._stream.sample_aspect_ratio or 1)

    def _picture(self, frame: av.VideoFrame, width: int, height: int) -> Image:
        converted = self._reformatter.reformat(frame, width, height, "bgr24", threads=1)
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), _quarter_turns(frame)))

    def _check_whole(self) -> None:
        missing_seconds = self.seconds - self._end_seconds
        has_times = self._end_seconds > 0
        if has_times and missing_seconds > _TOLERATED_MISSING_SECONDS + self.frame_seconds:
            lost = f"its last {missing_seconds:.1f} s cannot be read"
        elif self._damaged_frames:
            lost = f"{self._damaged_frames} of its frames cannot be read"
        elif self._ends_in_a_packet:
            lost = "it ends in the middle of a frame"
        else:
            return
        raise VideoError(f"it is truncated or damaged: {lost}")


def _quarter_turns(frame: av.VideoFrame) -> int:
    """Returns how often a frame must be turned counterclockwise to be upright."""
    return round(frame.rotation / 90)


def _open(source: str) -> InputContainer:
    """FFmpeg's errors are not passed on whole, because they quote the URL."""
    if is_url(source):
        return _open_stream(source)
    path = Path(source)
    if not path.is_file():
        raise VideoError("there is no such file")
    try:
        return av.open(path.resolve())
    except av.FFmpegError:
        raise VideoError("it is not a readable video, or is truncated") from None


def _open_stream(url: str) -> InputContainer:
    options = _STREAM_OPTIONS
    if url.lower().startswith("rtsp"):
        options = options | _RTSP_OPTIONS
    try:
        return av.open(
            with_escaped_login(url),
            container_options=options,
            timeout=_TIMEOUT_SECONDS,
        )
    except av.error.HTTPUnauthorizedError:
        cure = "check the name and the password, and write % in them as %25 and / as %2F"
        raise VideoError(f"it refuses the login: {cure}") from None
    except av.error.ExitError:
        raise VideoError("it does not answer") from None
    except av.FFmpegError as error:
        raise VideoError(f"it does not open: {error.strerror}") from None
