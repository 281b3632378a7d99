"""Weighs the evidence of pain in a bed's frames."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from painmodels.labels import LEVELS, Level
from painwatch.core.alarm import Cause, EndReason
from painwatch.core.limits import BedOptions
from painwatch.core.reading import FRESH_SECONDS, Reading

# Less than any delay, so that no frame raises an alarm alone.
_ONE_FRAME_SECONDS = 0.3
# When two frames in a row show a sign, it is taken to have lasted between them, up to this long.
_BETWEEN_FRAMES_SECONDS = 15.0
# A grimace may lose the track for a frame, so evidence drains slowly while the face is not seen.
_UNSEEN_DRAIN = 0.25
_RELAXED_SECONDS = 2.0
# The present level falls no faster than this, so that listeners are not told of every flicker.
_PRESENT_SECONDS = 2.0
_LONGEST_COUNTED_INTERVAL = 60.0


class Sign(NamedTuple):
    """The evidence for one level, or for a high VAS."""

    seconds: float = 0.0
    """Builds up while the sign shows and drains while it does not, between 0 and its delay."""
    showed: bool = False
    """Whether it showed when the face was last seen."""
    lasts: bool = False
    """Whether it shows in the latest frame, and has done for its delay."""
    lasted_at: float = -math.inf

    def weigh(self, shows: bool | None, at: float, passed: float, delay: float) -> "Sign":
        """Returns the evidence after a frame. `shows` is None if the face was not seen in it."""
        if shows is None:
            drained = min(passed, _ONE_FRAME_SECONDS) * _UNSEEN_DRAIN
            return Sign(max(self.seconds - drained, 0), self.showed, False, self.lasted_at)
        if not shows and self.seconds == 0 and not self.showed:
            return self
        if not shows:
            return Sign(max(self.seconds - passed, 0), False, False, self.lasted_at)
        most = _BETWEEN_FRAMES_SECONDS if self.showed else _ONE_FRAME_SECONDS
        seconds = min(self.seconds + min(passed, most), delay)
        if seconds < delay - 1e-6:
            return Sign(seconds, True, False, self.lasted_at)
        return Sign(seconds, True, True, at)


@dataclass
class Evidence:
    """What a bed's frames have shown. Its times are seconds on the bed's own clock.

    Its methods replace its fields and change none in place, so a shallow copy is independent.
    """

    levels: tuple[Sign, ...] = (Sign(), Sign(), Sign())
    """For low, moderate and severe."""
    high_vas: Sign = Sign()  # noqa: RUF009  (immutable)
    frame_at: float | None = None
    intervals: tuple[float, float] = (0.0, 0.0)
    """Between the last three frames."""
    level: Level | None = None
    """The latest frame's."""
    scored_at: float = -math.inf
    painless_at: float = -math.inf
    calm_seconds: float = 0.0
    """For how long the face was seen below the alarm's level since it last alarmed."""
    inherited_level: Level = Level.LOW
    inherited_at: float = -math.inf

    def inherit(self, level: Level, at: float) -> None:
        """Carries on with an episode that was going on when this watch began."""
        self.inherited_level = level
        self.inherited_at = at

    def weigh(self, reading: Reading, limits: BedOptions) -> None:
        """Adds one frame."""
        at = reading.stamp.seconds
        passed = 0.0
        if self.frame_at is not None:
            passed = max(at - self.frame_at, 0)
        self.frame_at = at
        self.intervals = (self.intervals[1], passed)
        self.level = reading.level

        signs = []
        delays = (limits.low_seconds, limits.moderate_seconds, limits.severe_seconds)
        for level, sign, delay in zip(LEVELS[1:], self.levels, delays, strict=True):
            signs.append(sign.weigh(_reaches(reading, level), at, passed, delay))
        self.levels = tuple(signs)
        vas_is_high = _has_high_vas(reading, limits)
        self.high_vas = self.high_vas.weigh(vas_is_high, at, passed, limits.vas_seconds)

        if reading.level:
            self.scored_at = at
        if reading.level is Level.NONE:
            self.painless_at = at
        if self.alarming(limits):
            self.calm_seconds = 0.0
        elif _reaches(reading, limits.lowest) is False:
            self.calm_seconds += passed

    def alarming(self, limits: BedOptions) -> tuple[Cause, Level] | None:
        """Returns why the latest frame calls for an alarm and at what level, if it does."""
        if limits.policy == "every_frame":
            if self.level is None or self.level is Level.NONE:
                return None
            return Cause.PAIN, self.level
        lasting = None
        for level, sign in zip(LEVELS[1:], self.levels, strict=True):
            if sign.lasts:
                lasting = level
        if lasting and lasting.rank >= limits.lowest.rank:
            return Cause.PAIN, lasting
        if self.high_vas.lasts:
            return Cause.HIGH_VAS, lasting or Level.LOW
        return None

    def level_now(self, at: float, limits: BedOptions) -> Level | None:
        """Returns the highest level of the last seconds in which the face was seen.

        It is None if those are too long ago, or if no level has lasted in them yet.
        """
        if at - self.scored_at > self._at_this_rate(FRESH_SECONDS, frames=2.5):
            return None
        since = self.scored_at - min(_PRESENT_SECONDS, limits.quiet_seconds / 2)
        level = self._highest_after(since)
        if level is None and self.painless_at > since:
            return Level.NONE
        return level

    def level_lately(self, at: float, limits: BedOptions) -> Level | None:
        """Returns the highest level of the last `quiet_seconds`, or None if the pain is over."""
        since = at - self._at_this_rate(limits.quiet_seconds, frames=1.5)
        highest = self._highest_after(since)
        levels = []
        if highest and highest.rank >= limits.lowest.rank:
            levels.append(highest)
        if self.high_vas.lasted_at > since:
            levels.append(highest or Level.LOW)
        if self.inherited_at > since:
            levels.append(self.inherited_level)
        return max(levels, key=lambda level: level.rank, default=None)

    def end_reason(self, limits: BedOptions) -> EndReason:
        """Says whether the face was seen to relax, or was just no longer seen."""
        if self.calm_seconds >= min(_RELAXED_SECONDS, limits.quiet_seconds / 2):
            return EndReason.RELAXED
        return EndReason.SIGHT_LOST

    def _highest_after(self, since: float) -> Level | None:
        highest = None
        for level, sign in zip(LEVELS[1:], self.levels, strict=True):
            if sign.lasted_at > since:
                highest = level
        return highest

    def _at_this_rate(self, seconds: float, frames: float) -> float:
        """Stretches a time, so that this many of a slow camera's frames fall within it."""
        # One long interval is a break, and it takes two to make a rate.
        interval = min(*self.intervals, _LONGEST_COUNTED_INTERVAL)
        return max(seconds, frames * interval)


def _reaches(reading: Reading, level: Level) -> bool | None:
    if reading.level is None:
        return None
    return reading.level.rank >= level.rank


def _has_high_vas(reading: Reading, limits: BedOptions) -> bool | None:
    if reading.vas is None:
        return None
    return limits.vas_threshold is not None and reading.vas >= limits.vas_threshold
