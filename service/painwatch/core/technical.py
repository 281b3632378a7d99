"""Alarms for a bed that is not being watched, whatever the reason. They clear by themselves."""

import math
from datetime import datetime

from painwatch.core.changes import Cause, Change, Ended, Raised
from painwatch.core.reading import Status

DELAYS = {
    Cause.CAMERA_LOST: 15.0,
    Cause.UNSCORED: 20.0,
    Cause.OVERLOADED: 20.0,
    Cause.FROZEN: 10.0,
    Cause.OUT_OF_SIGHT: 120.0,
}
# With readings further apart than this, the alarm delays no longer hold.
_SLOWEST = 1 / 3
# A face must be back for a while, or one stray frame a minute would keep the alarm away.
_SEEN_FOR = 1.0


class TechnicalRule:
    def __init__(self) -> None:
        self.delays = dict(DELAYS)
        self._gap, self._skipped = 0.0, False
        self._well_at: dict[Cause, float] = {}
        self._raised: set[Cause] = set()
        self._seen = 0.0
        self._read_at = 0.0

    def resume(self, at: float, raised: set[Cause]) -> None:
        """Expects frames from now on. `raised` are the alarms that the bed has already."""
        self._raised = raised & set(DELAYS)
        self._well_at = {cause: -math.inf if cause in raised else at for cause in DELAYS}

    def arrived(self, at: float) -> None:
        if not self._well_at:
            self.resume(at, set())
        self._well_at[Cause.CAMERA_LOST] = at

    def skipped(self) -> None:
        self._skipped = True

    def read(self, at: float, status: Status) -> None:
        # A camera that is slow by itself has no frame skipped, and is no sign of overload.
        self._gap += 0.3 * (min(at - self._read_at, 2) * self._skipped - self._gap)
        self._skipped = False
        if self._gap < _SLOWEST:
            self._well_at[Cause.OVERLOADED] = at
        passed, self._read_at = min(at - self._read_at, 0.5), at
        self._seen += passed if status is Status.OK else -passed
        self._seen = min(max(self._seen, 0), _SEEN_FOR)
        self._well_at[Cause.UNSCORED] = at
        if status is not Status.FROZEN:
            self._well_at[Cause.FROZEN] = at
        if self._seen >= _SEEN_FOR:
            self._well_at[Cause.OUT_OF_SIGHT] = at

    def wait(self, at: float, time: datetime) -> list[Change]:
        if not self._well_at:
            return []
        changes: list[Change] = []
        # Each cause is timed only while those before it are well, so one fault is one alarm.
        until, explained = at, False
        for cause, delay in self.delays.items():
            late = until - self._well_at[cause] >= delay
            if cause in self._raised and at - self._well_at[cause] < delay:
                self._raised.remove(cause)
                changes.append(Ended(cause, time))
                # While it lasted, the causes after it had no chance to be well.
                later = list(DELAYS)[list(DELAYS).index(cause) + 1 :]
                self._well_at |= dict.fromkeys(set(later) - self._raised, at)
            elif late and not explained and cause not in self._raised:
                self._raised.add(cause)
                changes.append(Raised(cause, time))
            explained |= cause in self._raised
            if cause is not Cause.OVERLOADED:  # It is only ever judged by a frame that was read.
                until = min(until, self._well_at[cause])
        return changes
