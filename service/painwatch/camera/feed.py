"""Keeps only a source's newest frame, so that stale frames never queue up."""

import logging
import threading
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from painmodels.arrays import Image
from painmodels.images import BadImageError
from painwatch.camera.video import Video, VideoError, is_live
from painwatch.times import now

log = logging.getLogger(__name__)

DEFAULT_FPS = 30.0
_REOPEN_SECONDS = 1
_CLOSE_TIMEOUT_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Shot:
    """One frame, with its number in the feed and the time when it was taken."""

    number: int
    time: datetime
    picture: Image


class Feed:
    """Reads up to `rate` frames a second from a source, on a thread of its own.

    A file plays in real time, once or in a loop. A live source is reopened whenever it fails.
    """

    def __init__(
        self, source: str, bed: str, loop: bool = False, rate: float = DEFAULT_FPS
    ) -> None:
        self.bed = bed
        self._source = source
        self._loop = loop
        self._fps = rate
        self._live = is_live(source)
        self._opened: Video | None = None
        if not self._live:
            # A file is opened now, so that a bad one is reported before anything is streamed.
            self._opened = Video(source)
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
            while not self._stop.is_set():
                self._play_or_wait()
                if not self._live and not self._loop:
                    break
        except (VideoError, BadImageError) as failure:
            self._failure = failure
        finally:
            self.close()

    def _play_or_wait(self) -> None:
        """Plays the source to its end. If a live one fails, waits until it may be reopened."""
        video = self._opened
        self._opened = None
        try:
            self._play(video or Video(self._source))
        except VideoError as failure:
            if not self._live:
                raise
            self._log_once(str(failure))
            self._stop.wait(_REOPEN_SECONDS)

    def _play(self, video: Video) -> None:
        start_monotonic = time.monotonic()
        start_time = now()
        for seconds, picture in video.frames(self._fps):
            self._logged_failure = ""
            if self._live:
                taken = now()
            else:
                self._stop.wait(start_monotonic + seconds - time.monotonic())
                taken = start_time + timedelta(seconds=seconds)
            if self._stop.is_set():
                return
            self._publish(picture, taken)
        # The last frame lasts as long as any other, before a loop starts again.
        self._stop.wait(video.frame_seconds)

    def _publish(self, picture: Image, taken: datetime) -> None:
        with self._changed:
            self._newest = Shot(self._next_number, taken, picture)
            self._next_number += 1
            self._changed.notify()

    def _log_once(self, failure: str) -> None:
        """Logs a failure unless it repeats the last, so that an outage does not fill the log."""
        if failure == self._logged_failure:
            return
        self._logged_failure = failure
        log.warning("Bed %s: no picture from the camera (%s); trying again", self.bed, failure)
