"""The life of an alarm. Each change is written together with its event and its deliveries."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from painwatch.core.alarm import LAST_STEP, Alarm, Assessment, State
from painwatch.core.changes import Cause, Change, Ended, Raised
from painwatch.store import alarms, beds, events, stays
from painwatch.store.beds import Bed
from painwatch.store.stays import Stay
from painwatch.store.tables import alarms as table
from painwatch.store.tables import pictures
from painwatch.store.tables import stays as stays_table


def draft(bed: Bed, stay: Stay | None, change: Raised, bundle: str) -> Alarm:
    """The alarm that a change becomes, before it is stored."""
    return Alarm(
        id=None,
        stored=False,
        bed=bed.name,
        ward=bed.ward,
        stay=stay and stay.id,
        patient=stay and stay.patient,
        kind=change.cause.kind,
        state=State.RAISED,
        signs=change.evidence and dict(change.evidence.signs),
        bundle=bundle,
        escalates_at=change.time + timedelta(seconds=bed.options.escalate_seconds),
        **{
            n: getattr(change, n)
            for n in ("uid", "cause", "detail", "time", "frame", "level", "vas")
        },
    )


def apply(connection: Connection, stay: Stay, change: Change, bundle: str) -> None:
    """Applying a change again, as after a commit whose answer was lost, doubles no alarm."""
    if not (bed := beds.named(connection, stay.bed)):
        return
    if isinstance(change, Raised) and connection.scalar(
        select(table.c.id).where(table.c.uid == change.uid)
    ):
        return
    if not (bed.stay and bed.stay.id == stay.id and bed.watched(change.time)):
        _too_late(connection, bed, stay, change, bundle)
        return
    going_on = alarms.going_on(connection, [bed.name])
    alarm = next((a for a in going_on if a.cause.episode is change.cause.episode), None)
    if isinstance(change, Ended):
        if alarm:
            end(connection, alarm, change.time)
    elif alarm and not alarm.is_outgrown_by(change, bed.options.remind_seconds):
        if worse := alarm.worsening(change):
            silence = {"silenced_until": None} if "level" in worse else {}
            update(connection, alarm, "updated", **worse, **silence)
    else:
        if alarm:
            end(connection, alarm, change.time)
        begin(connection, bed, stay, change, bundle)


def _too_late(connection: Connection, bed: Bed, stay: Stay, change: Change, bundle: str) -> None:
    """Pain that was seen just before a pause or a discharge still counts. Nothing else does."""
    if type(change) is Raised and change.cause.kind == "pain":
        for stored in stays.find(connection, stays_table.c.id == stay.id):
            alarm = begin(connection, bed, stored, change, bundle)
            end(connection, alarm, change.time, close=stored.discharged_at is not None)


def begin(
    connection: Connection, bed: Bed, stay: Stay | None, change: Raised, bundle: str
) -> Alarm:
    alarm = draft(bed, stay, change, bundle)
    row = alarm.model_dump(exclude={"id", "stored"})
    id = connection.execute(table.insert().returning(table.c.id), row).scalar_one()
    if change.evidence:
        connection.execute(pictures.insert(), {"alarm": id, "jpeg": change.evidence.picture})
    alarm = alarm.model_copy(update={"id": id, "stored": True})
    events.add(connection, alarm, "raised")
    return alarm


def end(connection: Connection, alarm: Alarm, time: datetime, close: bool = False) -> None:
    # A pain alarm stays before the nurse until it is acknowledged, even after the face relaxes.
    if alarm.kind == "pain" and alarm.state is State.RAISED and not close:
        update(connection, alarm, "updated", ended_at=time)
    else:
        over = {"state": State.RESOLVED, "escalates_at": None, "ended_at": alarm.ended_at or time}
        update(connection, alarm, "resolved", **over)


def stop_watching(connection: Connection, bed: Bed, time: datetime) -> None:
    """A pause ends the bed's episodes. A discharge also closes those that nobody answered."""
    for alarm in alarms.unresolved(connection, table.c.bed == bed.name):
        if not bed.occupied or (not alarm.ended_at and alarm.cause is not Cause.UNDELIVERED):
            end(connection, alarm, time, close=not bed.occupied)


def acknowledge(
    connection: Connection, alarm: Alarm, who: str, time: datetime, found: Assessment
) -> Alarm:
    """Afterwards, whoever answered can correct what they found, and others only add to it."""
    own = alarm.acknowledged_by in (None, who)
    news = {
        name: value
        for name, value in found.model_dump(exclude_none=True).items()
        if value != getattr(alarm, name) and (own or getattr(alarm, name) is None)
    }
    if alarm.acknowledged_at:
        return update(connection, alarm, "updated", **news) if news else alarm
    state = State.RESOLVED if alarm.state is State.RESOLVED else State.ACKNOWLEDGED
    answer = {"acknowledged_at": time, "acknowledged_by": who, "escalates_at": None}
    alarm = update(connection, alarm, "acknowledged", state=state, **answer, **news)
    if alarm.ended_at and state is not State.RESOLVED:
        return update(connection, alarm, "resolved", state=State.RESOLVED)
    return alarm


def to_escalate(connection: Connection, time: datetime) -> list[Alarm]:
    query = select(table).where(table.c.escalates_at <= time).order_by(table.c.escalates_at)
    return [Alarm(**row) for row in connection.execute(query.limit(100)).mappings()]


def escalate(connection: Connection, time: datetime) -> None:
    """Writers take turns, so of several servers only one finds an alarm still due."""
    for alarm in to_escalate(connection, time):
        bed, step = beds.named(connection, alarm.bed), alarm.escalation + 1
        assert bed
        again = time + timedelta(seconds=bed.options.escalate_seconds) if step < LAST_STEP else None
        update(
            connection, alarm, "escalated", escalation=step, escalates_at=again, silenced_until=None
        )


def move(connection: Connection, bed: str, ward: str | None) -> None:
    """Alarms that still need a nurse follow their bed to its new ward."""
    for alarm in alarms.unresolved(connection, table.c.bed == bed):
        update(connection, alarm, "updated", ward=ward)


def update(connection: Connection, alarm: Alarm, event: str, **values: object) -> Alarm:
    connection.execute(table.update().where(table.c.id == alarm.id), values)
    alarm = alarm.model_copy(update=values)
    events.add(connection, alarm, event)
    return alarm
