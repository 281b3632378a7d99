"""Deletes what has expired and what is to be erased, in pieces that hold up no alarm."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Select, Table, func, select

from painwatch.core.actions import ConflictError, Vacate
from painwatch.core.alarm import State
from painwatch.store import admissions, audit, beds, events, stays, tables, wards
from painwatch.store.credentials import Credential
from painwatch.store.database import Database
from painwatch.store.errors import NoSuchBedError
from painwatch.store.tables import alarms, gaps, pictures
from painwatch.times import now

_ROWS_A_PIECE = 500
_SECONDS_A_PIECE = 10_000
_KEPT_BEFORE_AN_ALARM = timedelta(minutes=5)
_BY_THE_SECOND = (tables.readings, tables.features, tables.margins)
_OF_A_STAY = (
    gaps, tables.checkpoints, tables.assessments, tables.interventions, tables.quarters,
    tables.placements,
)  # fmt: skip
_IS_UNANSWERED = alarms.c.state == State.RAISED


def expire(database: Database, time: datetime, picture_days: float, reading_days: float) -> None:
    """Deletes old pictures, readings and events.

    Nothing expires while its alarm is unanswered, or sooner than it was first recorded here.
    """
    _expire_pictures(database, time - timedelta(days=picture_days))
    delete_unwanted_pictures(database)
    cutoff = time - timedelta(days=reading_days)
    _expire_readings(database, cutoff)
    still_open = select(alarms.c.id).where(alarms.c.state.in_([State.RAISED, State.ACKNOWLEDGED]))
    old = (tables.events.c.time < cutoff) & tables.events.c.alarm.not_in(still_open)
    _delete_events(database, old)
    with database.write(locked=False) as connection:
        admissions.expire(connection, time)
    database.scrub()


def _expire_pictures(database: Database, cutoff: datetime) -> None:
    recent_stays = select(tables.stays.c.id).where(tables.stays.c.recorded_at >= cutoff)
    old = select(pictures.c.alarm).join(alarms)
    old = old.where(alarms.c.time < cutoff, ~_IS_UNANSWERED, alarms.c.stay.not_in(recent_stays))
    _delete_pictures(database, old)


def delete_unwanted_pictures(database: Database) -> None:
    """Deletes the pictures of every ward that stores none."""
    with database.read() as connection:
        names = [
            name for name, rules in wards.every(connection).items() if not rules.store_pictures
        ]
    if names:
        _delete_pictures(
            database, select(pictures.c.alarm).join(alarms).where(alarms.c.ward.in_(names))
        )
        database.scrub()


def _delete_pictures(database: Database, of_alarms: Select[int]) -> None:
    piece = pictures.delete().where(pictures.c.alarm.in_(of_alarms.limit(_ROWS_A_PIECE)))
    deleted = 1
    while deleted:
        with database.write() as connection:
            deleted = connection.execute(piece).rowcount


def _expire_readings(database: Database, cutoff: datetime) -> None:
    with database.read() as connection:
        waiting = select(alarms.c.stay, func.min(alarms.c.time)).where(_IS_UNANSWERED)
        first_unanswered = dict(connection.execute(waiting.group_by(alarms.c.stay)).all())
        old_stays = stays.find(connection, tables.stays.c.recorded_at < cutoff)
    for stay in old_stays:
        before = cutoff
        if stay.id in first_unanswered:
            before = min(cutoff, first_unanswered[stay.id] - _KEPT_BEFORE_AN_ALARM)
        for table in _BY_THE_SECOND:
            _delete_seconds(database, table, stay.id, int(before.timestamp()))
    if old_stays:
        _expire_gaps_and_checkpoints(database, cutoff)


def _expire_gaps_and_checkpoints(database: Database, cutoff: datetime) -> None:
    waiting = select(alarms.c.stay).where(_IS_UNANSWERED, alarms.c.stay.is_not(None))
    over = select(tables.stays.c.id).where(tables.stays.c.discharged_at < cutoff)
    with database.write(locked=False) as connection:
        connection.execute(gaps.delete().where(gaps.c.until < cutoff, gaps.c.stay.not_in(waiting)))
        connection.execute(tables.checkpoints.delete().where(tables.checkpoints.c.stay.in_(over)))


def erase_stay(database: Database, by: Credential, id: int) -> None:
    """Deletes a discharged stay with all that it left.

    The stay itself goes last, so that an erasure which was cut short can be asked for again.
    """
    with database.write() as connection:
        stay = stays.get(connection, by, id)
        if stay.discharged_at is None:
            raise ConflictError("discharge the patient first")
        if connection.scalar(select(alarms.c.id).where(alarms.c.stay == id, _IS_UNANSWERED)):
            raise ConflictError("this stay has an unanswered alarm: answer it first")
        audit.add(connection, by.name, "erase_stay", stay.bed, stay.ward, stay=id)

    its_alarms = select(alarms.c.id).where(alarms.c.stay == id)
    for table in _BY_THE_SECOND:
        _delete_seconds(database, table, id, 2**53)
    _delete_events(database, tables.events.c.alarm.in_(its_alarms))
    with database.write() as connection:
        _delete_alarms(connection, its_alarms)
        for table in (*_BY_THE_SECOND, *_OF_A_STAY):
            connection.execute(table.delete().where(table.c.stay == id))
        bed = beds.load(connection, stay.bed)
        if bed and bed.stay_id == id:
            beds.apply(connection, bed, Vacate(now()))
        connection.execute(tables.stays.delete().where(tables.stays.c.id == id))
    database.scrub()


def delete_bed(connection: Connection, by: Credential, name: str) -> None:
    """Deletes a bed in which nothing of any patient is recorded."""
    bed = beds.load(connection, name)
    if bed is None or not by.sees(bed.ward):
        raise NoSuchBedError(name)
    in_bed = tables.stays.c.bed == name
    # A stay that ended as it began is an erased one's placeholder, and holds nothing.
    if any(stay.discharged_at != stay.admitted_at for stay in stays.find(connection, in_bed)):
        raise ConflictError("the bed has stays: erase them first")
    its_alarms = select(alarms.c.id).where(alarms.c.bed == name)
    if connection.scalar(its_alarms.where(alarms.c.stay.is_not(None)).limit(1)):
        raise ConflictError("the bed has alarms of a stay that was moved: erase that stay first")
    _delete_alarms(connection, its_alarms)
    its_stays = select(tables.stays.c.id).where(in_bed)
    connection.execute(tables.placements.delete().where(tables.placements.c.stay.in_(its_stays)))
    connection.execute(tables.stays.delete().where(in_bed))
    connection.execute(tables.beds.delete().where(tables.beds.c.name == name))
    audit.add(connection, by.name, "delete_bed", name, bed.ward)


def _delete_alarms(connection: Connection, ids: Select[int]) -> None:
    events.delete(connection, tables.events.c.alarm.in_(ids))
    for table in (pictures, tables.episodes, tables.assessments):
        connection.execute(table.delete().where(table.c.alarm.in_(ids)))
    connection.execute(alarms.delete().where(alarms.c.id.in_(ids)))


def _delete_seconds(database: Database, table: Table, stay: int, before: int) -> None:
    of_stay = table.c.stay == stay
    oldest = select(func.min(table.c.second)).where(of_stay, table.c.second < before)
    while True:
        with database.read() as connection:
            first = connection.scalar(oldest)
        if first is None:
            return
        end = min(first + _SECONDS_A_PIECE, before)
        with database.write(locked=False) as connection:
            connection.execute(table.delete().where(of_stay, table.c.second < end))


def _delete_events(database: Database, which: ColumnElement[bool]) -> None:
    piece = select(tables.events.c.id).where(which).limit(_ROWS_A_PIECE)
    deleted = 1
    while deleted:
        with database.write() as connection:
            ids = connection.scalars(piece).all()
            deleted = events.delete(connection, tables.events.c.id.in_(ids))
