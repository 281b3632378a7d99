"""Sums up the readings of one source, in a row of the table of files."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from painmodels.labels import Level
from painmodels.observation import Status
from painwatch.core.reading import FRESH_SECONDS, Reading

COLUMNS = (
    "source", "frames", "scored", "seconds", "share_seen", "mean_score", "peak_score",
    "mean_level", "peak_level", "mean_vas", "peak_vas", "seconds_in_pain", "alarms",
    "first_alarm_seconds", "error",
)  # fmt: skip

_OFTEN_UNCLEAR_SHARE = 0.2


@dataclass
class _Values:
    """The mean and the highest of some numbers. Both are NaN while there are none."""

    count: int = 0
    total: float = 0.0
    peak: float = math.nan

    def add(self, value: float | None) -> None:
        if value is None:
            return
        if not self.count or value > self.peak:
            self.peak = value
        self.count += 1
        self.total += value

    @property
    def mean(self) -> float:
        return round(self.total / self.count, 4) if self.count else math.nan


@dataclass
class _Durations:
    """Seconds in all, with a scored face, and with a level above none."""

    whole: float = 0.0
    seen: float = 0.0
    in_pain: float = 0.0

    def after(self, reading: Reading, seconds: float) -> "_Durations":
        """Adds the time for which a frame was shown. Most of a long gap counts as not seen."""
        fresh = min(seconds, FRESH_SECONDS)
        is_seen = reading.level is not None
        is_in_pain = is_seen and reading.level is not Level.NONE
        return _Durations(
            self.whole + seconds, self.seen + fresh * is_seen, self.in_pain + fresh * is_in_pain
        )


@dataclass
class Summary:
    """What a source has shown so far."""

    alarms: list[float] = field(default_factory=list)
    """The seconds from the start at which each episode alarmed."""
    frames: int = 0
    level: Level | None = None
    """The highest."""
    unseen: Counter[str] = field(default_factory=Counter)
    """The frames that were not scored, by their status."""
    error: str | None = None
    """Why it was not scored to its end."""
    _scores: _Values = field(default_factory=_Values)
    _ranks: _Values = field(default_factory=_Values)
    _vas: _Values = field(default_factory=_Values)
    _durations: _Durations = field(default_factory=_Durations)
    _latest: Reading | None = None
    _interval: float = 0.0

    @property
    def scored(self) -> int:
        """How many frames were scored."""
        return self._ranks.count

    @property
    def vas(self) -> float | None:
        """The highest."""
        return self._vas.peak if self._vas.count else None

    def add(self, reading: Reading, alarmed: bool) -> None:
        """Counts one frame."""
        self.frames += 1
        if self._latest:
            self._interval = reading.stamp.seconds - self._latest.stamp.seconds
            self._durations = self._durations.after(self._latest, self._interval)
        self._latest = reading
        if alarmed:
            self.alarms.append(reading.stamp.seconds)
        if reading.level is None:
            self.unseen[reading.status] += 1
            return
        if self.level is None or reading.level.rank > self.level.rank:
            self.level = reading.level
        self._ranks.add(reading.level.rank)
        self._scores.add(reading.score)
        self._vas.add(reading.vas)

    def doubt(self) -> str | None:
        """Says so if many frames were lost because it was unclear whose face to score."""
        unclear = self.unseen.get(Status.UNCLEAR, 0)
        if unclear <= _OFTEN_UNCLEAR_SHARE * self.frames:
            return None
        return (
            f"{unclear} of {self.frames} frames were not scored, "
            "as they show several faces or another person's"
        )

    def row(self, source: str) -> dict[str, Any]:
        """Returns the values of `COLUMNS`. A number that is not known is NaN."""
        durations = self._durations
        if self._latest:
            # The last frame is taken to last as long as the one before.
            durations = durations.after(self._latest, self._interval)
        share_seen = float(self.scored)
        if durations.whole:
            share_seen = durations.seen / durations.whole
        return {
            "source": source,
            "frames": self.frames,
            "scored": self.scored,
            "seconds": round(durations.whole, 3),
            "share_seen": round(share_seen, 4),
            "mean_score": self._scores.mean,
            "peak_score": self._scores.peak,
            "mean_level": self._ranks.mean,
            "peak_level": self.level.value if self.level else None,
            "mean_vas": self._vas.mean,
            "peak_vas": self._vas.peak,
            "seconds_in_pain": round(durations.in_pain, 3) if durations.seen else math.nan,
            "alarms": len(self.alarms),
            "first_alarm_seconds": min(self.alarms, default=math.nan),
            "error": self.error,
        }
