"""Stamps a bed's frames, trusting the camera's clock only as far as it deserves."""

from datetime import datetime

from painwatch.core.reading import Stamp

MOST_SKEW = 10.0
_MOST_JUMP = 600.0


class FrameClock:
    def __init__(self) -> None:
        self._at = 0.0
        self._arrived: float | None = None
        self._taken: datetime | None = None

    def at(self, monotonic: float) -> float:
        """The bed's own seconds now, between frames too."""
        if self._arrived is None:
            self._arrived = monotonic
        return self._at + monotonic - self._arrived

    def stamp(self, frame: int, taken: datetime | None, monotonic: float, now: datetime) -> Stamp:
        """The camera's times give the pace even when its clock is set wrong, but are not stored."""
        passed = (taken - self._taken).total_seconds() if taken and self._taken else 0.0
        by_arrival = self.at(monotonic)
        plausible = 0 < passed <= by_arrival - self._at + _MOST_JUMP
        self._at = self._at + passed if plausible else by_arrival
        self._arrived, self._taken = monotonic, taken
        right = taken is not None and abs((taken - now).total_seconds()) <= MOST_SKEW
        return Stamp(frame, taken if taken and right else now, self._at)
