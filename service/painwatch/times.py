"""Tells the time, and reads and writes it: always in UTC, and to the millisecond."""

import logging
import sys
import time
from datetime import UTC, datetime
from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, PlainSerializer

log = logging.getLogger(__name__)

_MIN_JUMP_SECONDS = 2.0
_CAMERA_TOLERANCE_SECONDS = 10.0
_ACCEPT_JUMP_AFTER_SECONDS = 300.0
MAX_EPOCH_SECONDS = 2**34


def _steady_seconds() -> float:
    """Reads a clock that never jumps."""
    if sys.platform == "linux":
        # Unlike `time.monotonic`, this also counts while the machine is suspended.
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


class WallClock:
    """Follows the system clock, but holds back a jump, as the new time may be a mistake.

    A jump is accepted when a camera's clock agrees with it, or after five minutes in which no
    camera agreed with the old time.
    """

    def __init__(self) -> None:
        self._offset_seconds = time.time() - _steady_seconds()
        self._doubted_at: float | None = None
        """Steady seconds since which a jump is held back; None when there is no jump."""

    def now(self) -> datetime:
        """Returns the current time, without any jump that is still held back."""
        steady = _steady_seconds()
        jump = time.time() - steady - self._offset_seconds
        # Read once, since another thread may change it.
        doubted_at = self._doubted_at
        waited_out = doubted_at is not None and steady - doubted_at >= _ACCEPT_JUMP_AFTER_SECONDS
        if abs(jump) < _MIN_JUMP_SECONDS or waited_out:
            self._offset_seconds += jump
            self._doubted_at = None
        elif doubted_at is None:
            log.warning("The system clock jumped by %+.0f s; keeping to the old time for now", jump)
            self._doubted_at = steady
        return datetime.fromtimestamp(steady + self._offset_seconds, UTC)

    def witness(self, taken: datetime) -> None:
        """Lets the time that a camera gave a frame decide on a jump that is held back."""
        if self._doubted_at is None:
            return
        camera_time = taken.timestamp()
        steady = _steady_seconds()
        old_time = steady + self._offset_seconds
        if abs(camera_time - time.time()) < _CAMERA_TOLERANCE_SECONDS:
            # Ends the wait, so that `now` accepts the jump.
            self._doubted_at = steady - _ACCEPT_JUMP_AFTER_SECONDS
        elif abs(camera_time - old_time) < _CAMERA_TOLERANCE_SECONDS:
            # Starts the wait again.
            self._doubted_at = steady


wall = WallClock()
now = wall.now


def from_seconds(seconds: float) -> datetime:
    """Converts seconds since 1970, clamped to a range that every database can store."""
    clamped = min(max(seconds, 0), MAX_EPOCH_SECONDS)
    return datetime.fromtimestamp(clamped, UTC)


def iso(time: datetime) -> str:
    """Writes a time as the API does: `2027-01-02T04:50:32.112Z`."""
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _to_utc(time: datetime) -> datetime:
    # Changing the zone could overflow in the first and the last year.
    if not 1 < time.year < 9999:
        raise ValueError("the year is out of range")
    if time.tzinfo:
        return time.astimezone(UTC)
    return time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_to_utc), PlainSerializer(iso, when_used="json")]
"""A time in a pydantic model. One without a zone is taken as UTC."""


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _known_zone(name: str) -> str:
    if name.lower() not in _zone_names():
        raise ValueError("a time zone is named like Europe/Lisbon or UTC")
    return _zone_names()[name.lower()]


Zone = Annotated[str, AfterValidator(_known_zone)]
"""The IANA name of a time zone."""
