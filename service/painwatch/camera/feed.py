"""Keeps only a source's newest frame, so that stale frames never queue up."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction

from painmodels.arrays import Image
from painwatch.camera.source import is_live, is_webcam
from painwatch.camera.video import Video, VideoError, VideoFrame
from painwatch.camera.webcam import webcam_frames
from painwatch.times import now

log = logging.getLogger(__name__)

DEFAULT_FPS = 30.0
_EARLY_SHARE = 0.6
_REOPEN_SECONDS = 1
_CLOSE_TIMEOUT_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Shot:
    """One frame, with its number in the feed and the time when it was taken."""

    number: int
    time: datetime
    picture: Callable[[], Image]


class Feed:
    """Reads up to `rate` frames a second from a source, on a thread of its own.

    A file plays in real time, once or in a loop. A live source is reopened whenever it fails.
    """

    def __init__(
        self,
        source: str,
        bed: str,
        loop: bool = False,
        rate: float = DEFAULT_FPS,
        aspect: Fraction | None = None,
    ) -> None:
        self.bed = bed
        self._source = source
        self._loop = loop
        self._fps = rate
        self._aspect = aspect
        self._live = is_live(source)
        self._opened: Video | None = None
        if not self._live:
            # A file is opened now, so that a bad one is reported before anything is streamed.
            self._opened = Video(source, aspect)
        self._changed = threading.Condition()
        self._newest: Shot | None = None
        self._next_number = 0
        self._started = False
        self._stop = threading.Event()
        self._failure: Exception | None = None
        self._logged_failure = ""
        self._thread = threading.Thread(target=self._read, name="feed", daemon=True)

    def take(self) -> Shot | None:
        """Waits for a frame that was not taken before. The first call starts the reading.

        At the end of the feed it returns None, or raises the error that ended it.
        """
        if not self._started:
            self._started = True
            self._thread.start()
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._stop.is_set())
            shot = self._newest
            self._newest = None
        if shot is None and self._failure:
            raise self._failure
        return shot

    def close(self) -> None:
        """Stops the reading, and wakes whoever waits in `take`."""
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
        if self._started and threading.current_thread() is not self._thread:
            self._thread.join(_CLOSE_TIMEOUT_SECONDS)

    def _read(self) -> None:
        try:
            if self._live:
                self._follow_camera()
            else:
                self._play_file()
        except Exception as failure:
            self._failure = failure
        finally:
            self.close()

    def _follow_camera(self) -> None:
        """Publishes frames as they arrive, and opens the camera again whenever it fails."""
        while not self._stop.is_set():
            try:
                for frame in self._thinned(self._camera_frames()):
                    self._logged_failure = ""
                    self._publish(frame, now())
            except VideoError as failure:
                self._log_once(str(failure))
            self._stop.wait(_REOPEN_SECONDS)

    def _camera_frames(self) -> Iterator[VideoFrame]:
        if is_webcam(self._source):
            return webcam_frames(self._source, self._aspect)
        return Video(self._source, self._aspect).frames()

    def _play_file(self) -> None:
        assert self._opened
        self._play(self._opened)
        while self._loop and not self._stop.is_set():
            self._play(Video(self._source, self._aspect))

    def _play(self, video: Video) -> None:
        start_monotonic = time.monotonic()
        start_time = now()
        for frame in self._thinned(video.frames()):
            self._stop.wait(start_monotonic + frame.seconds - time.monotonic())
            self._publish(frame, start_time + timedelta(seconds=frame.seconds))
        # The last frame lasts as long as any other, before a loop starts again.
        self._stop.wait(video.frame_seconds)

    def _thinned(self, frames: Iterator[VideoFrame]) -> Iterator[VideoFrame]:
        """Drops the frames above the feed's rate. One that only comes a little early is kept."""
        interval = 1 / self._fps
        due_seconds = -math.inf
        for frame in frames:
            if self._stop.is_set():
                return
            if frame.seconds >= due_seconds - _EARLY_SHARE * interval:
                due_seconds = max(due_seconds, frame.seconds) + interval
                yield frame

    def _publish(self, frame: VideoFrame, taken: datetime) -> None:
        with self._changed:
            self._newest = Shot(self._next_number, taken, frame.picture)
            self._next_number += 1
            self._changed.notify()

    def _log_once(self, failure: str) -> None:
        """Logs a failure unless it repeats the last, so that an outage does not fill the log."""
        if failure == self._logged_failure:
            return
        self._logged_failure = failure
        log.warning("Bed %s: no picture from the camera (%s); trying again", self.bed, failure)
