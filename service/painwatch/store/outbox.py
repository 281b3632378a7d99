"""Each event's deliveries. Only the oldest for an alarm and a destination is ever `due`."""

from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, exists, func, select

from painwatch.core.alarm import Alarm, State
from painwatch.store import destinations, servers
from painwatch.store.tables import alarms, deliveries, events
from painwatch.store.tables import destinations as destinations_table
from painwatch.times import Time, now

FIRST_RETRY = 0.4
# An attempt can take 5 s, so these are at most 15 s apart while the alarm is open.
_LONGEST_WAIT = 8.0
_LONGEST_WAIT_RESOLVED = 120.0

c = deliveries.c


class Parcel(NamedTuple):
    destination: int
    event: int
    type: str
    alarm: Alarm
    time: Time
    attempts: int


class Delivery(BaseModel):
    destination: int
    name: str | None
    channel: str
    event: str
    attempts: int
    delivered_at: Time | None
    error: str | None


def add(connection: Connection, event: int, kind: str, alarm: Alarm) -> None:
    if not (everyone := destinations.everyone(connection)):
        return
    query = select(c.destination, c.delivered_at).where(c.alarm == alarm.id)
    earlier = connection.execute(query).all()
    told = {destination for destination, _ in earlier}
    waiting = {destination for destination, delivered_at in earlier if delivered_at is None}
    rows = [
        {"destination": each.id, "due": None if each.id in waiting else 0.0}
        for each in everyone
        # Whoever heard of an alarm hears how it ends, even if its bed has moved.
        if (each.id in told or each.wants(alarm)) and each.tells_of(kind)
    ]
    if rows:
        shared = {"event": event, "alarm": alarm.id, "attempts": 0}
        connection.execute(deliveries.insert(), [row | shared for row in rows])


def _ready(time: float) -> tuple[ColumnElement[bool], ...]:
    # One that is due far ahead was put off before the clock went back.
    due = (c.due <= time) | (c.due > time + 2 * _LONGEST_WAIT_RESOLVED)
    return c.due >= 0, due, c.server.is_(None) | c.server.not_in(servers.living(time))


def with_work(connection: Connection) -> set[int]:
    id, time = destinations_table.c.id, servers.clock(connection)
    return set(
        connection.scalars(select(id).where(exists().where(c.destination == id, *_ready(time))))
    )


def claim(connection: Connection, destination: int, server: str, most: int) -> list[Parcel]:
    """New ones first, then retries. A claim lapses when its server dies."""
    query = (
        select(c.event, events.c.type, events.c.data, events.c.time, c.attempts)
        .join_from(deliveries, events)
        .where(c.destination == destination, *_ready(servers.clock(connection)))
        .order_by(c.due, c.event)
    )
    parcels = [
        Parcel(destination, event, kind, Alarm.model_validate_json(data), time, attempts)
        for event, kind, data, time, attempts in connection.execute(query.limit(most))
    ]
    taken = c.destination == destination, c.event.in_([parcel.event for parcel in parcels])
    connection.execute(deliveries.update().where(*taken), {"server": server})
    return parcels


def release(connection: Connection, server: str) -> None:
    connection.execute(
        deliveries.update().where(c.delivered_at.is_(None), c.server == server), {"server": None}
    )


def settle(connection: Connection, parcel: Parcel, error: str | None) -> None:
    waiting = c.destination == parcel.destination, c.delivered_at.is_(None)
    row: dict[str, object] = {"server": None, "attempts": parcel.attempts + 1, "error": error}
    if error is None:
        row |= {"due": None, "delivered_at": now()}
    else:
        state = connection.scalar(select(alarms.c.state).where(alarms.c.id == parcel.alarm.id))
        longest = _LONGEST_WAIT_RESOLVED if state == State.RESOLVED else _LONGEST_WAIT
        wait = min(FIRST_RETRY * 2 ** min(parcel.attempts, 20), longest)
        row["due"] = servers.clock(connection) + wait
    own = deliveries.update().where(c.destination == parcel.destination, c.event == parcel.event)
    if connection.execute(own.where(waiting[1]), row).rowcount and error is None:
        later = select(c.destination, c.event).where(
            c.alarm == parcel.alarm.id, c.event > parcel.event
        )
        if following := [e for d, e in connection.execute(later) if d == parcel.destination]:
            chosen = c.destination == parcel.destination, c.event == min(following)
            connection.execute(deliveries.update().where(*chosen), {"due": 0.0})


def hurry(connection: Connection, destination: int) -> None:
    """For a destination that is back."""
    time = servers.clock(connection)
    later = c.destination == destination, c.due > time
    connection.execute(deliveries.update().where(*later), {"due": time})


def waiting(connection: Connection) -> dict[int, int]:
    query = select(c.destination, func.count()).where(c.delivered_at.is_(None))
    return dict(connection.execute(query.group_by(c.destination)).all())


def of_alarm(connection: Connection, alarm: int) -> list[Delivery]:
    d = destinations_table.c
    columns = c.destination, d.name, d.channel, c.attempts, c.delivered_at, c.error
    query = select(*columns, events.c.type.label("event")).where(c.alarm == alarm)
    query = query.join_from(deliveries, events).join_from(deliveries, destinations_table)
    return [Delivery(**row) for row in connection.execute(query.order_by(c.event)).mappings()]
