"""A server's time, and the time of each bed's frames."""

import time
from collections.abc import Callable
from datetime import datetime

from painwatch.core.reading import Stamp
from painwatch.core.state import Moment
from painwatch.times import now

Clock = Callable[[], Moment]

_MOST_SKEW_SECONDS = 10.0
_MOST_JUMP_SECONDS = 600.0


def system_clock() -> Moment:
    """Returns the present on this machine."""
    return Moment(now(), time.monotonic())


class FrameClock:
    """A bed's own seconds. It follows the camera's clock only as far as that is plausible."""

    def __init__(self, monotonic: float) -> None:
        self._seconds = 0.0
        self._arrived = monotonic
        self._taken: datetime | None = None

    def seconds(self, monotonic: float) -> float:
        """Returns the bed's seconds now, which go on between frames too."""
        return self._seconds + monotonic - self._arrived

    def stamp(self, frame: int, taken: datetime | None, now: Moment) -> Stamp:
        """Stamps a frame. A camera whose clock is set wrong gives the pace, but not the time."""
        seconds = self.seconds(now.monotonic)
        if taken and self._taken:
            passed = (taken - self._taken).total_seconds()
            if 0 < passed <= seconds - self._seconds + _MOST_JUMP_SECONDS:
                seconds = self._seconds + passed
        self._seconds = seconds
        self._arrived = now.monotonic
        self._taken = taken

        if taken and abs((taken - now.time).total_seconds()) <= _MOST_SKEW_SECONDS:
            return Stamp(frame, taken, seconds)
        return Stamp(frame, now.time, seconds)
