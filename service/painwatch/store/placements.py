"""Says who lay in which bed and when, and what was raised there meanwhile."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, zip_longest
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from painwatch.core.alarm import Cause, EndReason, Verdict
from painwatch.core.replay import Spell
from painwatch.store.stays import reaches_into
from painwatch.store.tables import alarms, episodes, placements, stays
from painwatch.times import from_seconds

# Pain that goes on under another alarm is still one spell.
_HANDED_ON = (EndReason.CALLED_AGAIN, EndReason.MODE_CHANGED)
_HANDED_ON_WITHIN_SECONDS = 15.0

_OF_STAY = alarms.c.stay == bindparam("stay")
_ALARMS = select(*alarms.c["id", "cause", "time", "shadow", "verdict", "acknowledged_at"]).where(
    _OF_STAY
)
_EPISODES = (
    select(episodes)
    .join(alarms, alarms.c.id == episodes.c.alarm)
    .where(_OF_STAY)
    .order_by(episodes.c.time)
)


@dataclass(frozen=True)
class Placement:
    """A stay's time in one bed, within a range. Times are in seconds since 1970."""

    stay: int
    patient: int
    """The same for all the stays of one patient reference. It says nothing of who that is."""
    bed: str
    since: float
    until: float
    owns_from: float
    owns_until: float
    """Wider than those at the stay's own ends, as a camera's clock can be a little off."""

    def owns(self, time: float) -> bool:
        """Whether what happened in the stay at that time belongs to this bed and range."""
        return self.owns_from <= time < self.owns_until


class Raised(NamedTuple):
    """As much of an alarm as a report needs."""

    id: int
    cause: Cause
    time: float
    shadow: bool
    verdict: Verdict | None
    answered_after: float | None


def between(
    connection: Connection,
    wards: Sequence[str] | None,
    since: datetime,
    until: datetime,
    now: datetime,
) -> list[Placement]:
    """Returns the placements in these wards, or in all, cut to a range."""
    query = select(placements, stays.c.patient, stays.c.discharged_at)
    query = query.join(stays, stays.c.id == placements.c.stay).where(reaches_into(since, until))
    rows = connection.execute(query.order_by(placements.c.stay, placements.c.since))
    found = []
    patients: dict[str | int, int] = {}
    for stay, of_stay in groupby(rows, key=lambda row: row.stay):
        own = list(of_stay)
        for row, following in zip_longest(own, own[1:]):
            start = max(row.since, since)
            end = min(following.since if following else row.discharged_at or now, until)
            if start >= end or (wards is not None and row.ward not in wards):
                continue
            owned = (since if row is own[0] else start, end if following else until)
            patient = patients.setdefault(row.patient or stay, len(patients))
            times = [time.timestamp() for time in (start, end, *owned)]
            found.append(Placement(stay, patient, row.bed, *times))
    return found


def alarms_of(connection: Connection, placement: Placement) -> list[Raised]:
    """Returns the live and shadow alarms that were raised in a placement."""
    found = []
    rows = connection.execute(_ALARMS, {"stay": placement.stay}).all()
    for id, cause, raised_at, shadow, verdict, answered_at in rows:
        time = raised_at.timestamp()
        answered_after = None
        if answered_at:
            answered_after = max(answered_at.timestamp() - time, 0)
        if placement.owns(time):
            found.append(Raised(id, Cause(cause), time, shadow, verdict, answered_after))
    return found


def failing_deliveries(
    connection: Connection, wards: Sequence[str] | None, since: float, until: float
) -> int:
    """Counts the alarms about destinations, which belong to no stay."""
    c = alarms.c
    query = select(func.count()).where(c.stay.is_(None), c.cause == Cause.DELIVERY_FAILING)
    query = query.where(c.time >= from_seconds(since), c.time < from_seconds(until))
    if wards is not None:
        query = query.where(c.ward.concat("").in_(wards))
    return connection.scalar(query) or 0


def spells_of(connection: Connection, stay: int) -> tuple[list[Spell], dict[int, Spell]]:
    """Returns a stay's spells of pain in order, and each alarm's first episode by its id."""
    spells: list[Spell] = []
    first_of_alarm = {}
    goes_on_until = -math.inf
    for row in connection.execute(_EPISODES, {"stay": stay}):
        spell = Spell(row.time.timestamp(), row.ended_at.timestamp() if row.ended_at else math.inf)
        if row.number == 0:
            first_of_alarm[row.alarm] = spell
        if spell.start < goes_on_until:
            earlier = spells.pop()
            spell = Spell(earlier.start, max(earlier.end, spell.end))
        spells.append(spell)
        goes_on_until = spell.end + _HANDED_ON_WITHIN_SECONDS * (row.end_reason in _HANDED_ON)
    return spells, first_of_alarm
