"""Deletes what has expired and what is to be erased, in pieces that hold up no alarm."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select

from painwatch.core.alarm import State
from painwatch.store import beds, events, readings, stays
from painwatch.store.database import Database
from painwatch.store.stays import Stay
from painwatch.store.tables import alarms, pictures
from painwatch.store.tables import events as events_table
from painwatch.store.tables import readings as readings_table
from painwatch.store.tables import stays as stays_table

_ROWS = 500
_SECONDS = 10_000
_BEFORE_AN_ALARM = timedelta(minutes=5)


def expire(database: Database, time: datetime, picture_days: float, reading_days: float) -> None:
    """Nothing expires while its alarm is unanswered, or sooner than it was first recorded here."""
    for_pictures, for_readings = (time - timedelta(days=d) for d in (picture_days, reading_days))
    unanswered = alarms.c.state == State.RAISED
    settled = select(stays_table.c.id).where(stays_table.c.recorded_at < for_pictures)
    old = select(pictures.c.alarm).join(alarms).where(alarms.c.time < for_pictures, ~unanswered)
    expired = pictures.c.alarm.in_(old.where(alarms.c.stay.in_(settled)).limit(_ROWS))
    count = 1
    while count:
        with database.write() as connection:
            count = connection.execute(pictures.delete().where(expired)).rowcount

    with database.read() as connection:
        waiting = select(alarms.c.stay, func.min(alarms.c.time)).where(unanswered)
        first = dict(connection.execute(waiting.group_by(alarms.c.stay)).all())
        found = stays.find(connection, stays_table.c.recorded_at < for_readings)
    for stay in found:
        before = min(for_readings, first.get(stay.id, time) - _BEFORE_AN_ALARM)
        _readings(database, stay, before.timestamp())
    still_open = select(alarms.c.id).where(alarms.c.state.in_([State.RAISED, State.ACKNOWLEDGED]))
    _events(database, events_table.c.time < for_readings, events_table.c.alarm.not_in(still_open))
    database.scrub()


def erase(database: Database, stay: Stay) -> None:
    """The stay itself goes last, so that an erasure which was cut short can be asked for again."""
    own = select(alarms.c.id).where(alarms.c.stay == stay.id)
    _readings(database, stay)
    _events(database, events_table.c.alarm.in_(own))
    with database.write() as connection:
        events.forget(connection, events_table.c.alarm.in_(own))
        connection.execute(readings_table.delete().where(*readings.of_stay(stay)))
        connection.execute(pictures.delete().where(pictures.c.alarm.in_(own)))
        connection.execute(alarms.delete().where(alarms.c.stay == stay.id))
        if (bed := beds.named(connection, stay.bed)) and bed.stay and bed.stay.id == stay.id:
            # With no stay at all, the camera would open an anonymous one on the empty bed.
            empty = stays.begin(connection, bed.name, bed.ward, None)
            empty = stays.change(connection, empty, discharged_at=empty.admitted_at)
            beds.save(connection, bed.but(stay=empty))
        connection.execute(stays_table.delete().where(stays_table.c.id == stay.id))
    database.scrub()


def _readings(database: Database, stay: Stay, before: float = 2**53) -> None:
    oldest = select(func.min(readings_table.c.second)).where(
        *readings.of_stay(stay, 0, int(before))
    )
    while True:
        with database.read() as connection:
            if (first := connection.scalar(oldest)) is None:
                return
        with database.write(in_turn=False) as connection:
            piece = readings.of_stay(stay, 0, min(first + _SECONDS, int(before)))
            connection.execute(readings_table.delete().where(*piece))


def _events(database: Database, *which: ColumnElement[bool]) -> None:
    while True:
        with database.write() as connection:
            ids = connection.scalars(select(events_table.c.id).where(*which).limit(_ROWS)).all()
            if not ids or not events.forget(connection, events_table.c.id.in_(ids)):
                return
