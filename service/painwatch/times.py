"""Times are UTC everywhere, and written to the millisecond."""

import logging
import sys
import time
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer

log = logging.getLogger(__name__)

_JUMP = 2.0
_AGREES = 10.0
BELIEVED_AFTER = 300.0


def _steady() -> float:
    """Unlike `time.monotonic`, Linux's boot time also counts while the machine is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if sys.platform == "linux" else time.monotonic()


class WallClock:
    """The system's time, except that a jump is not believed until something bears it out."""

    def __init__(self) -> None:
        self._offset = time.time() - _steady()
        self._doubted_at: float | None = None

    def now(self) -> datetime:
        steady = _steady()
        jump, doubted = time.time() - steady - self._offset, self._doubted_at
        if abs(jump) < _JUMP or (doubted is not None and steady - doubted >= BELIEVED_AFTER):
            self._offset, self._doubted_at = self._offset + jump, None
        elif doubted is None:
            log.warning("The system clock jumped by %+.0f s; keeping to the old time for now", jump)
            self._doubted_at = steady
        return datetime.fromtimestamp(steady + self._offset, UTC)

    def witness(self, taken: datetime) -> None:
        """A camera's clock decides between the old time and the new."""
        if self._doubted_at is None:
            return
        if abs(taken.timestamp() - time.time()) < _AGREES:
            self._doubted_at = _steady() - BELIEVED_AFTER
        elif abs(taken.timestamp() - _steady() - self._offset) < _AGREES:
            self._doubted_at = _steady()


wall = WallClock()
now = wall.now


def from_seconds(seconds: float) -> datetime:
    """Since 1970. Times far outside any record are moved in, so that every database takes them."""
    return datetime.fromtimestamp(min(max(seconds, 0), 2**34), UTC)


def iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _utc(time: datetime) -> datetime:
    if not 1 < time.year < 9999:
        raise ValueError("the year is out of range")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_utc), PlainSerializer(iso, when_used="json")]
"""A time without a zone is taken as UTC."""
