"""Keeps a source's newest frame at hand, so that nothing stale ever queues up."""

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

RATE = 30.0


@dataclass(frozen=True, slots=True)
class Shot:
    number: int
    time: datetime
    picture: Image


class Feed:
    """Reads on its own thread. A file plays in real time, and a live source is opened again."""

    def __init__(self, source: str, bed: str, loop: bool = False, rate: float = RATE) -> None:
        self.bed, self._rate, self._reported = bed, rate, ""
        self._source, self._loop, self._live = source, loop, is_live(source)
        self._first = None if self._live else Video(source)
        self._fresh = threading.Condition()
        self._newest: Shot | None = None
        self._count = 0
        self._started = False
        self._stop = threading.Event()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._read, name="feed", daemon=True)

    def take(self) -> Shot | None:
        """Waits for a frame that was not taken before. None at the end."""
        if not self._started:
            self._started = True
            self._thread.start()
        with self._fresh:
            self._fresh.wait_for(lambda: self._newest or self._stop.is_set())
            shot, self._newest = self._newest, None
        if shot is None and self._failure:
            raise self._failure
        return shot

    def close(self) -> None:
        with self._fresh:
            self._stop.set()
            self._fresh.notify_all()
        if self._started and threading.current_thread() is not self._thread:
            self._thread.join(2)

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
        video, self._first = self._first, None
        try:
            self._play(video or Video(self._source))
        except VideoError as failure:
            if not self._live:
                raise
            if str(failure) != self._reported:
                self._reported = str(failure)
                log.warning(
                    "Bed %s: no picture from the camera (%s); trying again", self.bed, failure
                )
            self._stop.wait(1)

    def _play(self, video: Video) -> None:
        started, start = time.monotonic(), now()
        for at, picture in video.frames(self._rate):
            self._reported = ""
            if self._stop.wait(0 if self._live else started + at - time.monotonic()):
                return
            taken = now() if self._live else start + timedelta(seconds=at)
            with self._fresh:
                self._newest, self._count = Shot(self._count, taken, picture), self._count + 1
                self._fresh.notify()
        self._stop.wait(video.interval)
