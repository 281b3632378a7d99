"""Each event's deliveries. Only the oldest for an alarm and a destination is ever `due`."""

from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, exists, func, select

from painwatch.core.alarm import Alarm, State
from painwatch.core.changes import AlarmEvent
from painwatch.store import alarms, destinations, servers, tables
from painwatch.store.credentials import Credential
from painwatch.store.tables import deliveries, events
from painwatch.times import Time, now

_FIRST_RETRY_SECONDS = 0.4
# An attempt can take 5 s, so attempts are at most 15 s apart while the alarm is open.
_LONGEST_WAIT_SECONDS = 8.0
_LONGEST_WAIT_RESOLVED_SECONDS = 120.0
_AT_ONCE = 0.0

_IS_WAITING = deliveries.c.delivered_at.is_(None)


class Parcel(NamedTuple):
    """A delivery that a server has claimed."""

    destination: int
    event: int
    type: str
    alarm: Alarm
    time: Time
    attempts: int


class Delivery(BaseModel):
    """Where one of an alarm's events went, or why it has not yet."""

    destination: int
    name: str | None
    channel: str
    event: str
    attempts: int
    delivered_at: Time | None
    error: str | None


def add(connection: Connection, event_id: int, event: AlarmEvent) -> None:
    """Queues an event for every destination that is to get it."""
    everyone = destinations.find_all(connection)
    if not everyone:
        return
    query = select(deliveries.c.destination, deliveries.c.delivered_at)
    earlier = connection.execute(query.where(deliveries.c.alarm == event.alarm.id)).all()
    told = {row.destination for row in earlier}
    behind = {row.destination for row in earlier if row.delivered_at is None}

    rows = []
    for destination in everyone:
        # Whoever heard of an alarm hears how it ends, even if its bed has moved.
        follows_it = destination.id in told or destination.wants(event.alarm)
        if follows_it and destination.takes(event.type):
            due = None if destination.id in behind else _AT_ONCE
            row = {"destination": destination.id, "event": event_id, "alarm": event.alarm.id}
            rows.append({**row, "due": due, "attempts": 0})
    if rows:
        connection.execute(deliveries.insert(), rows)


def _is_ready(time: float) -> ColumnElement[bool]:
    due = deliveries.c.due
    server = deliveries.c.server
    # One that is due far ahead was put off before the clock went back.
    is_due = (due <= time) | (due > time + 2 * _LONGEST_WAIT_RESOLVED_SECONDS)
    is_unclaimed = server.is_(None) | server.not_in(servers.living(time))
    return (due >= _AT_ONCE) & is_due & is_unclaimed


def destinations_with_work(connection: Connection) -> set[int]:
    """Returns the ids of the destinations that have a delivery ready."""
    id = tables.destinations.c.id
    has_work = exists().where(deliveries.c.destination == id, _is_ready(servers.clock(connection)))
    return set(connection.scalars(select(id).where(has_work)))


def claim(connection: Connection, destination: int, server: str, most: int) -> list[Parcel]:
    """Claims new deliveries first, then retries. A claim lapses when its server dies."""
    is_theirs = deliveries.c.destination == destination
    query = (
        select(
            deliveries.c.event, events.c.type, events.c.data, events.c.time, deliveries.c.attempts
        )
        .join_from(deliveries, events)
        .where(is_theirs, _is_ready(servers.clock(connection)))
        .order_by(deliveries.c.due, deliveries.c.event)
        .limit(most)
    )
    parcels = [
        Parcel(destination, event, kind, Alarm.model_validate_json(data), time, attempts)
        for event, kind, data, time, attempts in connection.execute(query)
    ]
    claimed = deliveries.c.event.in_([parcel.event for parcel in parcels])
    connection.execute(deliveries.update().where(is_theirs, claimed), {"server": server})
    return parcels


def release(connection: Connection, server: str) -> None:
    """Gives up all of a server's claims."""
    theirs = deliveries.update().where(_IS_WAITING, deliveries.c.server == server)
    connection.execute(theirs, {"server": None})


def settle(connection: Connection, parcel: Parcel, error: str | None) -> None:
    """Records an attempt. Success makes the alarm's next event due, and failure sets a retry."""
    row: dict[str, object] = {"server": None, "attempts": parcel.attempts + 1, "error": error}
    if error is None:
        row |= {"due": None, "delivered_at": now()}
    else:
        row["due"] = servers.clock(connection) + _retry_seconds(connection, parcel)
    this_one = deliveries.update().where(
        deliveries.c.destination == parcel.destination,
        deliveries.c.event == parcel.event,
        _IS_WAITING,
    )
    was_waiting = connection.execute(this_one, row).rowcount
    if was_waiting and error is None:
        _make_next_due(connection, parcel)


def _retry_seconds(connection: Connection, parcel: Parcel) -> float:
    query = select(tables.alarms.c.state).where(tables.alarms.c.id == parcel.alarm.id)
    longest = _LONGEST_WAIT_SECONDS
    if connection.scalar(query) == State.RESOLVED:
        longest = _LONGEST_WAIT_RESOLVED_SECONDS
    return min(_FIRST_RETRY_SECONDS * 2.0 ** min(parcel.attempts, 20), longest)


def _make_next_due(connection: Connection, parcel: Parcel) -> None:
    later = select(deliveries.c.destination, deliveries.c.event).where(
        deliveries.c.alarm == parcel.alarm.id, deliveries.c.event > parcel.event
    )
    # Narrowed here and not in SQL, where SQLite would search by the destination's long index.
    rows = connection.execute(later)
    following = [row.event for row in rows if row.destination == parcel.destination]
    if following:
        is_next = (deliveries.c.destination == parcel.destination) & (
            deliveries.c.event == min(following)
        )
        connection.execute(deliveries.update().where(is_next), {"due": _AT_ONCE})


def retry_now(connection: Connection, destination: int) -> None:
    """Brings forward all the retries of a destination that is back."""
    time = servers.clock(connection)
    put_off = (deliveries.c.destination == destination) & (deliveries.c.due > time)
    connection.execute(deliveries.update().where(put_off), {"due": time})


def waiting(connection: Connection) -> dict[int, int]:
    """Returns the number of deliveries not yet made, by destination."""
    query = select(deliveries.c.destination, func.count()).where(_IS_WAITING)
    return dict(connection.execute(query.group_by(deliveries.c.destination)).all())


def of_alarm(connection: Connection, viewer: Credential, id: int) -> list[Delivery]:
    """Returns an alarm's deliveries in the order of its events."""
    alarms.get(connection, viewer, id)
    query = (
        select(
            deliveries.c.destination,
            tables.destinations.c.name,
            tables.destinations.c.channel,
            events.c.type.label("event"),
            deliveries.c.attempts,
            deliveries.c.delivered_at,
            deliveries.c.error,
        )
        .join_from(deliveries, events)
        .join_from(deliveries, tables.destinations)
        .where(deliveries.c.alarm == id)
        .order_by(deliveries.c.event)
    )
    return [Delivery(**row) for row in connection.execute(query).mappings()]
