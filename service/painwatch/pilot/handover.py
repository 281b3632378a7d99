"""What the next shift needs to know of each patient's pain."""

from collections import Counter
from datetime import datetime

from pydantic import BaseModel, Field

from painmodels.labels import Level
from painwatch.core.alarm import Alarm, Cause, State
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Bed, Stay
from painwatch.core.charting import Reminder
from painwatch.pilot import effects
from painwatch.pilot.effects import Effect
from painwatch.pilot.report import natural
from painwatch.pilot.scope import Scope
from painwatch.store import alarms, assessments, beds, estimates, interventions, stays
from painwatch.store.database import Connection
from painwatch.times import Time

_MOST_ALARMS = 50


class OfPatient(BaseModel):
    """One stay's part of a shift."""

    stay: Stay
    in_shadow: bool = Field(description="Whether its bed is in shadow mode now")
    seconds: float = Field(description="Of the shift that lie within the stay, and have passed")
    seconds_seen: float
    share_seen: float
    hidden: bool = Field(description="A blind ward's sheet has no estimates")
    seconds_in_pain: int | None = Field(description="Null if hidden, or if nothing was seen")
    highest_level: Level | None
    highest_vas: float | None
    pain_alarms: int
    alarms: list[Alarm] = Field(description="The last 50 of those, oldest first")
    technical_alarms: dict[Cause, int]
    scores: list[Assessment]
    interventions: list[Effect]
    unanswered: list[Alarm] = Field(description="Now, whenever they were raised")
    overdue: list[Reminder] = Field(description="The reassessments that are overdue now")
    due: list[Reminder] = Field(description="Those that are still to come")


class Handover(BaseModel):
    """A ward's patients in one shift, by bed."""

    ward: str | None
    time_zone: str
    since: Time
    until: Time
    time: Time = Field(description="When it was made")
    patients: list[OfPatient]


def make(
    connection: Connection, scope: Scope, since: datetime, until: datetime, now: datetime
) -> Handover:
    """Returns the handover of the stays that are the ward's now, and reached into that time."""
    found = stays.overlapping(connection, scope.wards, since, until)
    found.sort(key=lambda stay: (natural(stay.bed), stay.admitted_at))
    records = {bed.name: bed for bed in beds.load_many(connection, {stay.bed for stay in found})}
    return Handover(
        ward=scope.ward,
        time_zone=scope.zone.key,
        since=since,
        until=until,
        time=now,
        patients=[_of(connection, stay, records[stay.bed], since, until, now) for stay in found],
    )


def _of(
    connection: Connection, stay: Stay, bed: Bed, since: datetime, until: datetime, now: datetime
) -> OfPatient:
    shift = (since.timestamp(), until.timestamp())
    present = min(until, stay.discharged_at or now) - max(since, stay.admitted_at)
    seconds = max(present.total_seconds(), 0)
    found = estimates.within(connection, stay.id, *shift)
    seconds_seen = min(found.seconds_seen, seconds)
    is_shown = found.seconds_seen > 0 and not bed.rules.blind

    raised = alarms.of_stay(connection, stay.id, *shift)[::-1]
    pain = [alarm for alarm in raised if alarm.kind == "pain"]
    scores = assessments.standing_scores_of(connection, stay.id)
    done = interventions.between(connection, stay.id, *shift)
    done = sorted((each for each in done if not each.taken_back_at), key=lambda each: each.time)
    waiting = [alarm for alarm in bed.alarms if alarm.state is State.RAISED and not alarm.shadow]
    reminders = bed.charting.reminders if bed.stay_id == stay.id else []
    return OfPatient(
        stay=stay,
        in_shadow=bed.in_shadow,
        seconds=round(seconds),
        seconds_seen=round(seconds_seen),
        share_seen=round(seconds_seen / seconds, 4) if seconds else 0,
        hidden=bed.rules.blind,
        seconds_in_pain=min(found.seconds_in_pain, round(seconds_seen)) if is_shown else None,
        highest_level=found.highest_level if is_shown else None,
        highest_vas=found.highest_vas if is_shown else None,
        pain_alarms=len(pain),
        alarms=pain[-_MOST_ALARMS:],
        technical_alarms=Counter(alarm.cause for alarm in raised if alarm.kind == "technical"),
        scores=[score for score in scores if since <= score.time < until],
        interventions=effects.of(connection, stay, done, now),
        unanswered=[alarm for alarm in waiting if alarm.stay == stay.id],
        overdue=[reminder for reminder in reminders if reminder.due <= now],
        due=[reminder for reminder in reminders if reminder.due > now],
    )
