"""Collects the changes that one action or finding makes to a bed's record."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from painwatch.core.alarm import Alarm, Cause, Episode, State
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Bed, Gap, Stay
from painwatch.core.charting import Intervention

EventType = Literal[
    "alarm.raised", "alarm.updated", "alarm.escalated", "alarm.acknowledged", "alarm.resolved"
]
CALLS: tuple[EventType, ...] = ("alarm.raised", "alarm.escalated")
"""The events that call for a nurse."""


@dataclass(frozen=True, slots=True)
class AlarmEvent:
    """Something that listeners and destinations are told, with the alarm as it then is."""

    type: EventType
    alarm: Alarm
    before: Alarm | None = None
    """The alarm until then, if it is not new."""

    @property
    def former_ward(self) -> str | None:
        """The ward that the alarm has just left, which is told this once more."""
        if self.before and self.before.ward != self.alarm.ward:
            return self.before.ward
        return None


Change = AlarmEvent | Episode | Gap | Stay | Assessment | Intervention
"""A row to store, as it is to be from now on."""


class Draft:
    """A bed's record while it is being changed, and the list of those changes."""

    def __init__(self, bed: Bed) -> None:
        self.bed = bed
        self.changes: list[Change] = []

    def set(self, **fields: Any) -> None:
        """Changes fields of the record itself."""
        self.bed = replace(self.bed, **fields)

    def add_alarm(self, cause: Cause, time: datetime, **fields: Any) -> Alarm:
        """Raises an alarm. One about a destination belongs to no patient, and is always live."""
        stay = self.bed.stay
        shadow = self.bed.in_shadow
        if cause is Cause.DELIVERY_FAILING:
            stay = None
            shadow = False
        alarm = Alarm(
            shadow=shadow,
            bed=self.bed.name,
            ward=self.bed.ward,
            stay=stay.id if stay else None,
            patient=stay.patient if stay else None,
            kind=cause.kind,
            cause=cause,
            time=time,
            escalates_at=None if shadow else self.next_escalation(time),
            **fields,
        )
        self.set(alarms=(*self.bed.alarms, alarm))
        self.changes.append(AlarmEvent("alarm.raised", alarm))
        return alarm

    def update_alarm(
        self, alarm: Alarm, event: EventType = "alarm.updated", **fields: Any
    ) -> Alarm:
        """Changes an alarm and tells of it, unless it already is as `fields` say."""
        if alarm.shadow:
            fields.pop("escalates_at", None)
        if all(getattr(alarm, name) == value for name, value in fields.items()):
            return alarm
        before = alarm
        alarm = alarm.model_copy(update=fields)
        alarms = []
        for other in self.bed.alarms:
            if other.uid != alarm.uid:
                alarms.append(other)
            elif alarm.state is not State.RESOLVED:
                alarms.append(alarm)
        self.set(alarms=tuple(alarms))
        self.changes.append(AlarmEvent(event, alarm, before))
        is_of_patient = alarm.kind == "pain" and alarm.stay == self.bed.stay_id
        if event == "alarm.resolved" and is_of_patient and not alarm.shadow:
            self.reveal_estimate(max(filter(None, (alarm.ended_at, alarm.acknowledged_at))))
        return alarm

    def reveal_estimate(self, time: datetime) -> None:
        """Has a blind ward show the estimate for a while, so that the next score is not blind."""
        if self.bed.rules.blind:
            self.set(charting=self.bed.charting.revealed(time))

    def put_episode(self, episode: Episode) -> None:
        """Makes `episode` the one that is going on."""
        if episode != self.bed.episode:
            self.set(episode=episode)
            self.changes.append(episode)

    def put_stay(self, stay: Stay) -> None:
        """Makes `stay` the bed's latest."""
        if stay != self.bed.stay:
            self.set(stay=stay)
            self.changes.append(stay)

    def next_escalation(self, time: datetime) -> datetime:
        """Returns when an alarm that is unanswered at `time` takes its next step."""
        return time + timedelta(seconds=self.bed.limits.escalate_seconds)
