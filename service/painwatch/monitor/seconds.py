"""Sums up a second of readings as one row of history."""

from dataclasses import dataclass
from statistics import fmean, median_high, mode

from painwatch.core.reading import Reading, Status


@dataclass(frozen=True, slots=True)
class Second:
    second: int
    status: Status
    level: int | None
    score: float | None
    vas: float | None
    frames: int
    scored: int


class Seconds:
    def __init__(self) -> None:
        self.second = 0
        self._readings: list[Reading] = []

    def add(self, reading: Reading) -> Second | None:
        """The previous second, when this reading starts another."""
        second = int(reading.stamp.time.timestamp())
        # A frame that is stamped a little early must not reopen a second that was stored.
        done = None if self.second - 2 <= second <= self.second else self.close()
        if done or not self._readings:
            self.second = second
        self._readings.append(reading)
        return done

    def close(self) -> Second | None:
        readings, self._readings = self._readings, []
        if not readings:
            return None
        ranks = [r.level.rank for r in readings if r.level]
        if not ranks:
            status = mode(r.status for r in readings)
            return Second(self.second, status, None, None, None, len(readings), 0)
        score = round(fmean(r.score for r in readings if r.score is not None), 4)
        vas = max((r.vas for r in readings if r.vas is not None), default=None)
        return Second(
            self.second, Status.OK, median_high(ranks), score, vas, len(readings), len(ranks)
        )
