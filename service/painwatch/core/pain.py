"""Weighs the evidence of pain in a bed's frames: its strength, duration, repetition and context."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from painmodels.labels import LEVELS, Level
from painwatch.core.alarm import Cause, EndReason
from painwatch.core.grading import Grade
from painwatch.core.limits import BedOptions
from painwatch.core.margins import Weighed
from painwatch.core.reading import FRESH_SECONDS, Reading

# Less than any delay, so that no frame raises an alarm alone.
ONE_FRAME_SECONDS = 0.3
# When two frames in a row show a sign, it is taken to have lasted between them, up to this long.
BETWEEN_FRAMES_SECONDS = 15.0
# A grimace may lose the track for a frame, so evidence drains slowly while the face is not seen.
_UNSEEN_DRAIN = 0.25
# Evidence fades slowly, so that signs which recur add up. Only its last stretch goes at once, so
# that no twitch which is shorter than that completes it.
_FADING = 0.1
_TWITCH_SECONDS = 0.35
# A frame counts in full from these margins in log odds, and a doubtful one for at least this share.
_CLEAR_ODDS = 10.0
_CLEARLY_STRONG_ODDS = 4.0
_LEAST_WEIGHT = 0.1
# A hard laugh grows out of smiling, so a grin just after a smile must be clearer by this much.
_LAUGH_ODDS = 4.0
_SMILE = (0.25, 0.5)
_PAINLESS_ODDS = -2.0
_SMILE_BUILDS_SECONDS = 0.5
_SMILE_FADES_SECONDS = 6.0
_RELAXED_SECONDS = 2.0
# The present level falls no faster than this, so that listeners are not told of every flicker.
_PRESENT_SECONDS = 2.0
_LONGEST_COUNTED_INTERVAL = 60.0
_ROUNDING_SECONDS = 1e-6


def weight_of(evidence: Any, strength: Any, doubt: Any) -> Any:
    """Returns how much a frame with these margins counts, from 0 to 1. They can be arrays."""
    clear = ((evidence - doubt) / _CLEAR_ODDS) ** 2
    strong = (strength - doubt) / _CLEARLY_STRONG_ODDS
    weight = np.minimum(np.maximum(np.maximum(clear, strong), _LEAST_WEIGHT), 1)
    return weight * (evidence > doubt)


class Sign(NamedTuple):
    """The evidence for one level, or for a high VAS."""

    seconds: float = 0.0
    """Builds up while the sign shows and fades while it does not, between 0 and its delay."""
    showed: bool = False
    """Whether it showed when the face was last seen."""
    lasts: bool = False
    """Whether it shows in the latest frame, and has done for its delay."""
    lasted_at: float = -math.inf
    fading: float = _FADING
    """The seconds of evidence that are lost in a second without the sign."""

    def weigh(self, weight: float | None, at: float, passed: float, delay: float) -> "Sign":
        """Returns the evidence after a frame in which the sign has this weight, from 0 to 1.

        The weight is None if the face was not seen.
        """
        if weight is None:
            return self.drain(min(passed, ONE_FRAME_SECONDS))
        if weight == 0 and self.seconds == 0 and not self.showed:
            return self
        if weight == 0:
            return Sign(self._faded(passed, delay), False, False, self.lasted_at, self.fading)
        most = BETWEEN_FRAMES_SECONDS if self.showed else ONE_FRAME_SECONDS
        seconds = min(self.seconds + weight * min(passed, most), delay)
        if seconds < delay - _ROUNDING_SECONDS:
            return Sign(seconds, True, False, self.lasted_at, self.fading)
        return Sign(seconds, True, True, at, self.fading)

    def drain(self, seconds: float) -> "Sign":
        """Returns the evidence after frames in which the face was not seen."""
        left = max(self.seconds - seconds * _UNSEEN_DRAIN, 0)
        return Sign(left, self.showed, False, self.lasted_at, self.fading)

    def missing_seconds(self, delay: float) -> float:
        """Returns how much more evidence it needs in order to last."""
        return delay - _ROUNDING_SECONDS - self.seconds

    def _faded(self, passed: float, delay: float) -> float:
        quickly = min(max(self.seconds - (delay - _TWITCH_SECONDS), 0), passed)
        return max(self.seconds - quickly - (passed - quickly) * self.fading, 0)


@dataclass
class Evidence:
    """What a bed's frames have shown. Its times are seconds on the bed's own clock.

    Its methods replace its fields and change none in place, so a shallow copy is independent.
    """

    levels: tuple[Sign, ...] = (Sign(), Sign(), Sign())
    """For low, moderate and severe."""
    high_vas: Sign = Sign(fading=1)  # noqa: RUF009  (immutable)
    frame_at: float | None = None
    intervals: tuple[float, float] = (0.0, 0.0)
    """Between the last three frames."""
    level: Level | None = None
    """The latest frame's."""
    scored_at: float = -math.inf
    idle_level: Level = Level.NONE
    idle_at: float = -math.inf
    """The latest frame that was no evidence, and its level. Only a tense face's is not `none`."""
    smiled: float = 0.0
    """From 0 to 1: how clearly the patient has just been smiling without pain."""
    calm_seconds: float = 0.0
    """For how long the face was seen below the alarm's level since it last alarmed."""
    inherited_level: Level = Level.LOW
    inherited_at: float = -math.inf

    def inherit(self, level: Level, at: float) -> None:
        """Carries on with an episode that was going on when this watch began."""
        self.inherited_level = level
        self.inherited_at = at

    def weigh(self, reading: Reading, grade: Grade | None, limits: BedOptions) -> Weighed:
        """Adds one frame, which has a grade if its face was seen. Returns what a replay needs."""
        at = reading.stamp.seconds
        passed = 0.0
        if self.frame_at is not None:
            passed = max(at - self.frame_at, 0)
        self.frame_at = at
        self.intervals = (self.intervals[1], passed)
        self.level = reading.level

        weight = None
        doubt = 0.0
        if grade:
            doubt = self._doubt(grade, passed)
            weight = 0.0
            if grade.evidence > doubt:
                weight = float(weight_of(grade.evidence, grade.strength, doubt))
            self.scored_at = at
        if grade and weight == 0:
            self.idle_level = grade.level
            self.idle_at = at

        signs = []
        for level, sign, delay in zip(LEVELS[1:], self.levels, limits.delays, strict=True):
            signs.append(sign.weigh(_weight_for(level, reading, weight), at, passed, delay))
        self.levels = tuple(signs)
        vas_weight = _weight_for_high_vas(reading, grade, limits)
        self.high_vas = self.high_vas.weigh(vas_weight, at, passed, limits.vas_seconds)

        if self.alarming(limits):
            self.calm_seconds = 0.0
        elif _weight_for(limits.lowest, reading, weight) == 0:
            self.calm_seconds += passed
        return Weighed(passed, grade, reading.vas, doubt)

    def _doubt(self, grade: Grade, passed: float) -> float:
        """Returns the margin that a frame needs after a smile, and notes whether it was one."""
        faint, broad = _SMILE
        smile = min(max((grade.smile - faint) / (broad - faint), 0), 1)
        if grade.evidence < _PAINLESS_ODDS and smile > self.smiled:
            self.smiled = min(self.smiled + passed / _SMILE_BUILDS_SECONDS, smile)
        else:
            self.smiled = max(self.smiled - passed / _SMILE_FADES_SECONDS, 0)
        return _LAUGH_ODDS * min(smile, self.smiled)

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
        if level is None and self.idle_at > since:
            return self.idle_level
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


def _weight_for(level: Level, reading: Reading, weight: float | None) -> float | None:
    if reading.level and reading.level.rank < level.rank:
        return 0.0
    return weight


def _weight_for_high_vas(reading: Reading, grade: Grade | None, limits: BedOptions) -> float | None:
    if reading.vas is None or grade is None:
        return None
    if limits.vas_threshold is None or not grade.is_judged:
        return 0.0
    return float(reading.vas >= limits.vas_threshold)
