"""Each event's deliveries. Only the oldest for an alarm and a destination is ever `due`."""

from datetime import timedelta
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from painwatch.core.alarm import Alarm, State
from painwatch.core.changes import CALLS, AlarmEvent
from painwatch.store import alarms, destinations, servers, tables
from painwatch.store.credentials import Credential
from painwatch.store.destinations import Destination
from painwatch.store.tables import deliveries, events
from painwatch.times import Time, now

_FIRST_RETRY_SECONDS = 0.4
# An attempt can take 5 s, so attempts are at most 15 s apart while the alarm is open.
_LONGEST_WAIT_SECONDS = 8.0
_LONGEST_WAIT_RESOLVED_SECONDS = 120.0
_AT_ONCE = 0.0

_IS_WAITING = deliveries.c.delivered_at.is_(None)
_DROPPED = "the destination was deleted"
_UNANSWERED = select(tables.alarms.c.id).where(tables.alarms.c.state == State.RAISED)


class Parcel(NamedTuple):
    """A delivery that a server has claimed."""

    destination: int
    event: int
    type: str
    alarm: Alarm
    time: Time
    attempts: int
    before: Alarm | None
    """The alarm as this destination last heard of it."""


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
        if destination.takes(event, has_heard=destination.id in told):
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


def _of_unanswered(destination: int) -> Select[*tuple[Any, ...]]:
    """Selects from the few alarms that need a nurse, and not from the destination's backlog."""
    is_theirs = deliveries.c.destination + 0 == destination
    query = select(deliveries.c.event).join_from(deliveries, events)
    return query.where(deliveries.c.alarm.in_(_UNANSWERED), is_theirs)


def claim(
    connection: Connection, destination: Destination, server: str, most: int, most_old: int
) -> list[Parcel]:
    """Claims what concerns unanswered alarms, the newest call first, and then some of the rest.

    A claim lapses when its server dies.
    """
    is_ready = _is_ready(servers.clock(connection))
    is_theirs = deliveries.c.destination == destination.id
    live = _of_unanswered(destination.id).where(is_ready)
    live = live.order_by(events.c.type.not_in(CALLS), deliveries.c.event.desc())
    ids = list(connection.scalars(live.limit(most)))
    if len(ids) < most_old:
        old = select(deliveries.c.event).where(is_theirs, is_ready, deliveries.c.event.not_in(ids))
        old = old.order_by(deliveries.c.due, deliveries.c.event)
        ids += connection.scalars(old.limit(most_old - len(ids))).all()

    claimed = is_theirs & deliveries.c.event.in_(ids)
    connection.execute(deliveries.update().where(claimed), {"server": server})
    query = select(events, deliveries.c.attempts).join_from(deliveries, events).where(claimed)
    parcels = []
    for row in connection.execute(query).all():
        alarm = Alarm.model_validate_json(row.data)
        before = None
        if destination.channel == "hl7":
            before = _last_heard(connection, destination.id, row.alarm, row.id)
        parcels.append(
            Parcel(destination.id, row.id, row.type, alarm, row.time, row.attempts, before)
        )
    return parcels


def _last_heard(connection: Connection, destination: int, alarm: int, event: int) -> Alarm | None:
    is_theirs = deliveries.c.destination + 0 == destination
    earlier = select(func.max(deliveries.c.event)).where(
        deliveries.c.alarm == alarm, deliveries.c.event + 0 < event, is_theirs
    )
    data = connection.scalar(select(events.c.data).where(events.c.id == earlier.scalar_subquery()))
    return Alarm.model_validate_json(data) if data else None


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


def drop(connection: Connection, destination: int) -> None:
    """Gives up what a deleted destination has not received, and keeps the record of it."""
    theirs = deliveries.update().where(_IS_WAITING, deliveries.c.destination == destination)
    connection.execute(theirs, {"due": None, "server": None, "error": _DROPPED})


def has_late_call(connection: Connection, destination: int, seconds: float) -> bool:
    """Whether an unanswered alarm's call has waited for longer than this."""
    is_late = events.c.time < now() - timedelta(seconds=seconds)
    # Written so that SQLite does not search the index of all that waits.
    is_waiting = func.coalesce(deliveries.c.delivered_at, None).is_(None)
    query = _of_unanswered(destination).where(is_waiting, events.c.type.in_(CALLS), is_late)
    return connection.scalar(query.limit(1)) is not None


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
