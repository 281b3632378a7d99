"""One alarm for each episode of pain."""

from collections.abc import Callable
from datetime import datetime

from painmodels.runtime.labels import LEVELS, Level
from painwatch.alarms.changes import Cause, Change, Ended, Raised, Worsened
from painwatch.monitor.reading import Reading

DELAYS = {Level.LOW: 1.5, Level.MODERATE: 0.5, Level.SEVERE: 0.5}
"""Seconds of evidence at or above a level before it counts."""
QUIET = 15.0
"""Seconds without such evidence that end an episode."""

# One frame after a gap says little about the gap, so no frame alone can raise an alarm.
_MOST_A_FRAME = 0.3
_VAS_STEP = 1.0


class PainRule:
    def __init__(self) -> None:
        self.every_frame = False
        self._evidence = dict.fromkeys(DELAYS, 0.0)
        self._last: float | None = None
        self._level: Level | None = None
        self._vas: float | None = None
        self._pain_at = 0.0

    def resume(self, level: Level, vas: float | None, at: float) -> None:
        """Carries on with an episode that was going on when the server stopped."""
        self._level, self._vas, self._pain_at = level, vas, at

    def judge(self, reading: Reading, picture: Callable[[], bytes]) -> list[Change]:
        stamp, vas = reading.stamp, reading.vas
        changes = self.wait(stamp.at, stamp.time)
        lasting = self._weigh(reading)
        if self.every_frame and reading.level not in (None, Level.NONE):
            raised = Raised(Cause.PAIN, stamp.time, stamp.frame, reading.level, vas, picture())
            return [*changes, raised, Ended(Cause.PAIN, stamp.time)]
        if lasting:
            self._pain_at = stamp.at
        if lasting and self._level is None:
            kind = Raised
        elif self._level and (
            (lasting and lasting.rank > self._level.rank)
            or (vas or 0) >= (self._vas or 0) + _VAS_STEP
        ):
            kind, vas = Worsened, max(vas or 0, self._vas or 0) or None
        else:
            return changes
        self._level = LEVELS[max(level.rank for level in (lasting, self._level) if level)]
        self._vas = vas
        shown = picture() if reading.level else None
        return [*changes, kind(Cause.PAIN, stamp.time, stamp.frame, self._level, vas, shown)]

    def wait(self, at: float, time: datetime) -> list[Change]:
        """Lets time pass, with or without frames."""
        if self._level is None or at - self._pain_at < QUIET:
            return []
        self._level = self._vas = None
        return [Ended(Cause.PAIN, time)]

    def _weigh(self, reading: Reading) -> Level | None:
        """The highest level that this frame shows and that has lasted."""
        passed = 0.0 if self._last is None else max(reading.stamp.at - self._last, 0)
        self._last, lasting = reading.stamp.at, None
        for level, delay in DELAYS.items():
            evidence = self._evidence[level]
            if reading.level is None:
                # A grimace may lose the track for a frame; not seeing is no sign of relief.
                evidence -= passed / 4
            elif reading.level.rank < level.rank:
                evidence -= passed
            else:
                forgotten = max(passed - 2, 0)
                evidence = max(evidence - forgotten, 0) + min(passed, _MOST_A_FRAME)
                lasting = level if evidence >= delay - 1e-6 else lasting
            self._evidence[level] = min(max(evidence, 0), delay)
        return lasting
