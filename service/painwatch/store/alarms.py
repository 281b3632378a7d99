"""Alarms, each change written together with the event that announces it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, func, select, true

from painmodels.runtime.labels import Level
from painwatch.alarms.changes import Cause, Change, Ended, Raised, Worsened
from painwatch.store.tables import alarms, beds, events, pictures
from painwatch.times import Time

Kind = Literal["pain", "technical"]


class State(StrEnum):
    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class Alarm(BaseModel):
    id: int
    bed: str
    ward: str | None
    kind: Kind
    cause: Cause
    state: State
    time: Time
    frame: int | None = Field(description="The frame that raised it")
    level: Level | None = Field(description="The highest of the episode")
    vas: float | None = Field(description="The highest of the episode, to within one point")
    bundle: str
    ended_at: Time | None
    acknowledged_at: Time | None
    acknowledged_by: str | None


def find(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Alarm]:
    """Newest first."""
    query = select(alarms).where(*where).order_by(alarms.c.id.desc()).limit(limit)
    return [Alarm(**row) for row in connection.execute(query).mappings()]


def going_on(connection: Connection) -> list[Alarm]:
    return find(connection, alarms.c.ended_at.is_(None))


def picture(connection: Connection, alarm: int) -> bytes | None:
    jpeg: bytes | None = connection.scalar(select(pictures.c.jpeg).where(pictures.c.alarm == alarm))
    return jpeg


def apply(connection: Connection, bed: str, change: Change, bundle: str) -> None:
    c = alarms.c
    current = find(connection, c.ended_at.is_(None), c.bed == bed, c.cause == change.cause)
    alarm = current[0] if current else None
    if isinstance(change, Worsened) and alarm:
        answered = alarm.state is State.ACKNOWLEDGED
        if not answered or change.level == alarm.level:
            _update(connection, alarm, "updated", level=change.level, vas=change.vas)
            return
        # The nurse answered a milder pain than this: it needs an alarm of its own.
    if alarm:
        _end(connection, alarm, change.time)
    if not isinstance(change, Ended):
        _raise(connection, bed, change, bundle)


def acknowledge(connection: Connection, alarm: Alarm, who: str, time: datetime) -> Alarm:
    if alarm.acknowledged_at:
        return alarm
    state = State.RESOLVED if alarm.state is State.RESOLVED else State.ACKNOWLEDGED
    alarm = _update(
        connection, alarm, "acknowledged", state=state, acknowledged_at=time, acknowledged_by=who
    )
    if alarm.ended_at and state is not State.RESOLVED:
        return _update(connection, alarm, "resolved", state=State.RESOLVED)
    return alarm


def move(connection: Connection, bed: str, ward: str | None) -> None:
    """Alarms that still need a nurse follow their bed to its new ward."""
    for alarm in find(connection, alarms.c.bed == bed, alarms.c.state != State.RESOLVED):
        _update(connection, alarm, "updated", ward=ward)


def last_event(connection: Connection) -> int:
    return connection.scalar(select(func.max(events.c.id))) or 0


def events_after(
    connection: Connection, last: int, wards: Collection[str] | None
) -> Sequence[tuple[int, str, str]]:
    seen = true() if wards is None else events.c.ward.in_(wards)
    query = select(events.c.id, events.c.type, events.c.data).where(events.c.id > last, seen)
    return [(i, t, d) for i, t, d in connection.execute(query.order_by(events.c.id).limit(500))]


def _raise(connection: Connection, bed: str, change: Raised, bundle: str) -> None:
    insert = alarms.insert().values(
        bed=bed,
        ward=select(beds.c.ward).where(beds.c.name == bed).scalar_subquery(),
        kind="pain" if change.cause is Cause.PAIN else "technical",
        cause=change.cause,
        state=State.RAISED,
        time=change.time,
        frame=change.frame,
        level=change.level,
        vas=change.vas,
        bundle=bundle,
    )
    alarm = Alarm(**connection.execute(insert.returning(alarms)).mappings().one())
    if change.picture:
        connection.execute(pictures.insert().values(alarm=alarm.id, jpeg=change.picture))
    _announce(connection, alarm, "raised")


def _end(connection: Connection, alarm: Alarm, time: datetime) -> None:
    # A pain alarm stays before the nurse until it is acknowledged, even after the face relaxes.
    if alarm.kind == "pain" and alarm.state is State.RAISED:
        _update(connection, alarm, "updated", ended_at=time)
    else:
        _update(connection, alarm, "resolved", ended_at=time, state=State.RESOLVED)


def _update(connection: Connection, alarm: Alarm, event: str, **values: object) -> Alarm:
    connection.execute(alarms.update().where(alarms.c.id == alarm.id), values)
    alarm = alarm.model_copy(update=values)
    _announce(connection, alarm, event)
    return alarm


def _announce(connection: Connection, alarm: Alarm, event: str) -> None:
    row = {"type": f"alarm.{event}", "ward": alarm.ward, "data": alarm.model_dump_json()}
    connection.execute(events.insert(), row)
