"""One alarm for each episode of pain."""

from collections.abc import Callable
from datetime import datetime

from painmodels.labels import LEVELS, Level
from painwatch.core.changes import Cause, Change, Continued, Ended, Evidence, Raised
from painwatch.core.reading import Reading
from painwatch.monitor.options import BedOptions

# One frame after a gap says little about the gap, so no frame alone can raise an alarm.
_MOST_A_FRAME = 0.3
_VAS_STEP = 1.0
_TOLD_EVERY = 10.0


class _Lasting:
    """Seconds of evidence, which build up while a sign shows and drain while it does not."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def weigh(self, shows: bool | None, passed: float, needed: float) -> bool:
        if shows:
            forgotten = max(passed - 2, 0)
            seconds = max(self._seconds - forgotten, 0) + min(passed, _MOST_A_FRAME)
        else:
            # A grimace may lose the track for a frame; not seeing is no sign of relief.
            seconds = self._seconds - (passed / 4 if shows is None else passed)
        self._seconds = min(max(seconds, 0), needed)
        return bool(shows) and seconds >= needed - 1e-6


class PainRule:
    def __init__(self, options: BedOptions | None = None) -> None:
        self.options = options or BedOptions()
        self._levels, self._high_vas = {level: _Lasting() for level in LEVELS[1:]}, _Lasting()
        self._last: float | None = None
        self._level: Level | None = None
        self._vas: float | None = None
        self._pain_at = self._told_at = 0.0

    def resume(self, level: Level, vas: float | None, at: float) -> None:
        """Carries on with an episode that was going on when this server took the bed."""
        self._level, self._vas, self._pain_at = level, vas, at

    def judge(self, reading: Reading, evidence: Callable[[], Evidence]) -> list[Change]:
        stamp, vas, options = reading.stamp, reading.vas, self.options
        changes = self.wait(stamp.at, stamp.time)
        cause, lasting = self._weigh(reading)
        if options.policy == "every_frame" and reading.level not in (None, Level.NONE):
            raised = Raised(Cause.PAIN, stamp.time, stamp.frame, reading.level, vas, evidence())
            return [*changes, raised, Ended(Cause.PAIN, stamp.time)]
        if lasting:
            self._pain_at = stamp.at
        if self._level is None:
            if not lasting:
                return changes
            kind, self._level, self._vas = Raised, lasting, vas
        else:
            higher = (vas or 0) >= (self._vas or 0) + _VAS_STEP
            worse = lasting and lasting.rank > self._level.rank
            # Only the store knows when the nurse answered, so it is told that the pain goes on.
            due = lasting and stamp.at - self._told_at >= min(_TOLD_EVERY, options.remind_seconds)
            if not (higher or worse or due):
                return changes
            kind, self._vas = Continued, vas if higher else self._vas
            self._level = lasting if worse and lasting else self._level
        self._told_at, shown = stamp.at, evidence() if lasting else None
        return [*changes, kind(cause, stamp.time, stamp.frame, self._level, self._vas, shown)]

    def wait(self, at: float, time: datetime) -> list[Change]:
        """Lets time pass, with or without frames."""
        if self._level is None or at - self._pain_at < self.options.quiet_seconds:
            return []
        self._level = self._vas = None
        return [Ended(Cause.PAIN, time)]

    def _weigh(self, reading: Reading) -> tuple[Cause, Level | None]:
        """The highest level that this frame shows and that has lasted, and why it counts."""
        passed = 0.0 if self._last is None else max(reading.stamp.at - self._last, 0)
        self._last, options, lasting = reading.stamp.at, self.options, None
        delays = (options.low_seconds, options.moderate_seconds, options.severe_seconds)
        for (level, evidence), delay in zip(self._levels.items(), delays, strict=True):
            shows = reading.level.rank >= level.rank if reading.level else None
            if evidence.weigh(shows, passed, delay):
                lasting = level
        threshold = options.vas_threshold
        high = None if reading.vas is None else threshold is not None and reading.vas >= threshold
        stays_high = self._high_vas.weigh(high, passed, options.vas_seconds)
        if lasting and lasting.rank >= Level(options.lowest_level).rank:
            return Cause.PAIN, lasting
        return (Cause.HIGH_VAS, lasting or Level.LOW) if stays_high else (Cause.PAIN, None)
