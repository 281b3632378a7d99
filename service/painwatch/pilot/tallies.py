"""Adds up occupied time, time seen and pain alarms: by bed, patient, day and hour of the day."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Self, TypeVar

from pydantic import BaseModel

from painwatch.store.placements import Placement, Raised
from painwatch.store.seen import QUARTER

DAY = 86_400

Key = TypeVar("Key")


@dataclass(slots=True)
class Tally:
    """Seconds and counts."""

    occupied: float = 0.0
    seen: float = 0.0
    alarms: int = 0
    judged: int = 0
    true: int = 0

    def add(self, other: "Tally") -> None:
        """Adds another tally to this one."""
        self.occupied += other.occupied
        self.seen += other.seen
        self.alarms += other.alarms
        self.judged += other.judged
        self.true += other.true


class Coverage(BaseModel):
    """A tally as a report shows it."""

    bed_days: float
    share_seen: float | None
    alarms: int
    alarms_per_bed_day: float | None

    @classmethod
    def of(cls, tally: Tally, **names: object) -> Self:
        """Returns a tally's figures, with the fields that say what it is of."""
        seen = min(tally.seen, tally.occupied)
        return cls(
            bed_days=round(tally.occupied / DAY, 6),
            share_seen=ratio(seen, tally.occupied),
            alarms=tally.alarms,
            alarms_per_bed_day=ratio(tally.alarms, tally.occupied / DAY),
            **names,
        )


def ratio(above: float, below: float) -> float | None:
    """Returns a ratio to four decimals, or None if there is nothing to divide by."""
    return round(above / below, 4) if below else None


class Tallies:
    """The tallies of a range's placements."""

    def __init__(self) -> None:
        self.total = Tally()
        self.by_bed: dict[str, Tally] = defaultdict(Tally)
        self.by_patient: dict[int, Tally] = defaultdict(Tally)
        self._by_quarter: dict[int, Tally] = defaultdict(Tally)

    def add(
        self, placement: Placement, seen: Mapping[int, float], alarms: Sequence[Raised]
    ) -> None:
        """Adds a placement, with its seconds seen by quarter and its pain alarms."""
        own = Tally(placement.until - placement.since, sum(seen.values()), len(alarms))
        own.judged = sum(alarm.verdict is not None for alarm in alarms)
        own.true = sum(alarm.verdict == "true_alarm" for alarm in alarms)
        for tally in (self.total, self.by_bed[placement.bed], self.by_patient[placement.patient]):
            tally.add(own)

        for quarter in range(int(placement.since // QUARTER), math.ceil(placement.until / QUARTER)):
            start = max(quarter * QUARTER, placement.since)
            end = min((quarter + 1) * QUARTER, placement.until)
            self._by_quarter[quarter].occupied += end - start
        for quarter, seconds in seen.items():
            if seconds:
                self._by_quarter[quarter].seen += seconds
        for alarm in alarms:
            self._by_quarter[int(alarm.time // QUARTER)].alarms += 1

    def by_local(self, part_of: Callable[[datetime], Key], zone: tzinfo) -> dict[Key, Tally]:
        """Returns the tallies by a part of the local time, such as its hour, in order of time."""
        found: dict[Key, Tally] = defaultdict(Tally)
        for quarter in sorted(self._by_quarter):
            local = datetime.fromtimestamp(quarter * QUARTER, zone)
            found[part_of(local)].add(self._by_quarter[quarter])
        return found
