"""What happened to alarms, in the order that it was committed."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from painwatch.core.alarm import Alarm
from painwatch.store import outbox
from painwatch.store.tables import deliveries, events
from painwatch.times import now

PAGE = 500


class Event(NamedTuple):
    id: int | None
    """None for an alarm that could not be stored yet."""
    type: str
    ward: str | None
    data: str


_AFTER = (
    select(*(events.c[name] for name in Event._fields))
    .where(events.c.id > bindparam("last"), events.c.type != "")
    .order_by(events.c.id)
    .limit(PAGE)
)


def add(connection: Connection, alarm: Alarm, what: str) -> None:
    row = {"type": f"alarm.{what}", "ward": alarm.ward, "alarm": alarm.id, "time": now()}
    insert = events.insert().returning(events.c.id)
    id = connection.execute(insert, row | {"data": alarm.model_dump_json()}).scalar_one()
    outbox.add(connection, id, f"alarm.{what}", alarm)


def last(connection: Connection) -> int:
    return connection.scalar(select(func.max(events.c.id))) or 0


def after(connection: Connection, id: int) -> list[Event]:
    return [Event(*row) for row in connection.execute(_AFTER, {"last": id})]


def forget(connection: Connection, which: ColumnElement[bool]) -> int:
    """The newest row stays as a blank, or a listener's cursor would seem to be from the future."""
    newest = events.c.id == last(connection)
    chosen = deliveries.c.event.in_(select(events.c.id).where(which))
    connection.execute(deliveries.delete().where(chosen))
    count = connection.execute(events.delete().where(which, ~newest)).rowcount
    blank = {"type": "", "ward": None, "data": "", "alarm": None, "time": now()}
    connection.execute(events.update().where(which, newest), blank)
    return count
