"""What happened to alarms, in the order that it was committed."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from painwatch.core.alarm import Alarm
from painwatch.core.changes import AlarmEvent
from painwatch.store import outbox
from painwatch.store.tables import deliveries, events
from painwatch.times import now

PAGE_SIZE = 200


class Event(NamedTuple):
    """An event as listeners get it."""

    id: int | None
    """None for one that could not be stored yet."""
    type: str
    ward: str | None
    data: str
    """The alarm as JSON."""
    former_ward: str | None = None
    """The ward that the alarm has just left."""


_AFTER = (
    select(*(events.c[name] for name in Event._fields))
    .where(events.c.id > bindparam("last"), events.c.type != "")
    .order_by(events.c.id)
    .limit(PAGE_SIZE)
)
_INSERT = events.insert().returning(events.c.id)


def add(connection: Connection, event: AlarmEvent) -> None:
    """Stores an event together with its pending deliveries. A shadow alarm has neither."""
    alarm = event.alarm
    if alarm.shadow:
        return
    row = {
        "type": event.type,
        "ward": alarm.ward,
        "former_ward": event.former_ward,
        "alarm": alarm.id,
        "time": now(),
        "data": alarm.model_dump_json(),
    }
    id = connection.execute(_INSERT, row).scalar_one()
    outbox.add(connection, id, event)


def last_id(connection: Connection) -> int:
    """Returns the id of the newest event, or 0."""
    return connection.scalar(select(func.max(events.c.id))) or 0


def has_any(connection: Connection, alarm: Alarm, after: int) -> bool:
    """Whether an alarm has an event with an id above `after`."""
    query = select(events.c.id).where(events.c.alarm == alarm.id, events.c.id > after)
    return connection.scalar(query.limit(1)) is not None


def after(connection: Connection, id: int) -> list[Event]:
    """Returns the next page of events."""
    return [Event(*row) for row in connection.execute(_AFTER, {"last": id})]


def news(connection: Connection, id: int) -> tuple[list[Event], int]:
    """Returns the next page of events and the newest id, which is lower after a restore."""
    newest = last_id(connection)
    return after(connection, id) if newest > id else [], newest


def delete(connection: Connection, which: ColumnElement[bool]) -> int:
    """Deletes events with their deliveries, and returns how many.

    The newest row stays as a blank, or a listener's cursor would seem to be from the future.
    """
    is_newest = events.c.id == last_id(connection)
    theirs = deliveries.c.event.in_(select(events.c.id).where(which))
    connection.execute(deliveries.delete().where(theirs))
    count = connection.execute(events.delete().where(which, ~is_newest)).rowcount
    blank = {
        "type": "",
        "ward": None,
        "former_ward": None,
        "data": "",
        "alarm": None,
        "time": now(),
    }
    connection.execute(events.update().where(which, is_newest), blank)
    return count
