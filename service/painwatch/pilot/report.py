"""Sums up a ward's days: its alarms, how much was seen, and the agreement with its nurses."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

import numpy as np
from pydantic import BaseModel, Field

from painwatch.core.alarm import Cause
from painwatch.pilot import agreement, resampling, scores
from painwatch.pilot.agreement import Agreement, Judged
from painwatch.pilot.resampling import LEAST_PATIENTS, Interval
from painwatch.pilot.scope import Scope
from painwatch.pilot.tallies import DAY, Coverage, Tallies, Tally, ratio
from painwatch.store import placements, seen
from painwatch.store.database import Connection
from painwatch.store.placements import Raised
from painwatch.times import Time


class OfBed(Coverage):
    """One bed, over all its patients."""

    bed: str


class OfHour(Coverage):
    """One hour of the ward's clock, over all days."""

    hour: int


class OfDay(Coverage):
    """One day of the ward's calendar."""

    day: date


class TimeToAnswer(BaseModel):
    """From a live pain alarm to its acknowledgement."""

    answered: int
    unanswered: int
    median_seconds: float | None
    p90_seconds: float | None = Field(description="Nine in ten were answered by then")


class Intervals(BaseModel):
    """Each is null unless at least five patients have a part in its figure."""

    share_seen: Interval | None
    alarms_per_bed_day: Interval | None
    true_share: Interval | None


class Report(Coverage):
    """`alarms` are pain alarms, live and shadow. It holds no patient reference."""

    ward: str | None = Field(description="Null is every ward that the caller sees")
    time_zone: str
    since: Time
    until: Time
    note: str | None = Field(description="Says so if there is no data, or little")
    patients: int
    shadow_alarms: int
    judged: int = Field(description="The alarms that have a verdict")
    true_alarms: int
    true_share: float | None = Field(description="Of those that were judged")
    unjudged_share: float | None
    intervals: Intervals
    time_to_answer: TimeToAnswer | None
    technical_alarms: dict[Cause, int] = Field(description="The commonest cause first")
    beds: list[OfBed]
    hours: list[OfHour]
    days: list[OfDay]
    agreement: list[Agreement] | None


def make(
    connection: Connection, scope: Scope, since: datetime, until: datetime, now: datetime
) -> Report:
    """Returns the report of a range. It reads one stay at a time."""
    tallies = Tallies()
    pain: list[Raised] = []
    technical: Counter[Cause] = Counter()
    judged: list[Judged] = []
    for placement in placements.between(connection, scope.wards, since, until, now):
        raised = placements.alarms_of(connection, placement)
        own_pain = [alarm for alarm in raised if alarm.cause.kind == "pain"]
        pain += own_pain
        technical.update(alarm.cause for alarm in raised if alarm.cause.kind == "technical")
        seconds = (math.ceil(placement.owns_from), math.ceil(placement.owns_until))
        tallies.add(placement, seen.by_quarter(connection, placement.stay, *seconds), own_pain)
        spells, _ = placements.spells_of(connection, placement.stay)
        for score in scores.of_placement(connection, placement):
            judged.append((score, scores.overlaps(spells, score.window)))
    times = (since.timestamp(), until.timestamp())
    technical[Cause.DELIVERY_FAILING] += placements.failing_deliveries(
        connection, scope.wards, *times
    )

    total = tallies.total
    by_hour = tallies.by_local(lambda local: local.hour, scope.zone)
    by_day = tallies.by_local(datetime.date, scope.zone)
    return Report.of(
        total,
        ward=scope.ward,
        time_zone=scope.zone.key,
        since=since,
        until=min(until, now),
        note=_note(len(tallies.by_patient)),
        patients=len(tallies.by_patient),
        shadow_alarms=sum(alarm.shadow for alarm in pain),
        judged=total.judged,
        true_alarms=total.true,
        true_share=ratio(total.true, total.judged),
        unjudged_share=ratio(total.alarms - total.judged, total.alarms),
        intervals=_intervals(list(tallies.by_patient.values())),
        time_to_answer=_time_to_answer([alarm for alarm in pain if not alarm.shadow]),
        technical_alarms=dict((+technical).most_common()),
        beds=[
            OfBed.of(tallies.by_bed[bed], bed=bed) for bed in sorted(tallies.by_bed, key=natural)
        ],
        hours=[OfHour.of(by_hour[hour], hour=hour) for hour in range(24)],
        days=[OfDay.of(tally, day=day) for day, tally in by_day.items()],
        agreement=agreement.by_scale(judged) or None,
    )


def natural(name: str) -> str:
    """Returns a key that sorts bed 2 before bed 10."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), name.casefold())


def _note(patients: int) -> str | None:
    if patients == 0:
        return "No patient was in these beds in this time."
    if patients < LEAST_PATIENTS:
        return f"Too little data for intervals: they take {LEAST_PATIENTS} patients."
    return None


def _intervals(by_patient: Sequence[Tally]) -> Intervals:
    def of(above: list[float], below: list[float], is_share: bool) -> Interval | None:
        patients = np.count_nonzero(below)
        if patients < LEAST_PATIENTS:
            return None
        drawn = resampling.ratios(np.array(above, np.float64), np.array(below, np.float64))
        if is_share:
            return resampling.share_interval(drawn.clip(max=1), int(patients))
        return resampling.interval(drawn)

    days = [tally.occupied / DAY for tally in by_patient]
    judged: list[float] = [tally.judged for tally in by_patient]
    return Intervals(
        share_seen=of([tally.seen / DAY for tally in by_patient], days, is_share=True),
        alarms_per_bed_day=of([tally.alarms for tally in by_patient], days, is_share=False),
        true_share=of([tally.true for tally in by_patient], judged, is_share=True),
    )


def _time_to_answer(live: Sequence[Raised]) -> TimeToAnswer | None:
    if not live:
        return None
    seconds = [alarm.answered_after for alarm in live if alarm.answered_after is not None]
    median = None
    p90 = None
    if seconds:
        median, p90 = np.quantile(seconds, [0.5, 0.9]).round(1).tolist()
    unanswered = len(live) - len(seconds)
    return TimeToAnswer(
        answered=len(seconds), unanswered=unanswered, median_seconds=median, p90_seconds=p90
    )
