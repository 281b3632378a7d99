"""Finds and stores stays."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from painwatch.core.bed import NEW_STAY, Stay
from painwatch.store.credentials import Credential
from painwatch.store.errors import NoSuchBedError, NotFoundError
from painwatch.store.rows import upsert
from painwatch.store.tables import alarms, beds, placements, stays
from painwatch.times import from_seconds, iso


def find(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Stay]:
    """Returns stays, newest first."""
    query = select(stays).where(*where).order_by(stays.c.id.desc()).limit(limit)
    return [Stay(**row) for row in connection.execute(query).mappings()]


def by_id(connection: Connection, ids: Collection[int]) -> dict[int, Stay]:
    """Returns those of these stays that exist."""
    return {stay.id: stay for stay in find(connection, stays.c.id.in_(ids))}


def find_again(connection: Connection, stay: Stay) -> Stay | None:
    """Returns a stay as it is now. In a database that was restored, its id may be another's."""
    stored = by_id(connection, [stay.id]).get(stay.id)
    if stored and iso(stored.admitted_at) == iso(stay.admitted_at):
        return stored
    return None


def get(connection: Connection, viewer: Credential, id: int) -> Stay:
    """Returns a stay that `viewer` may see."""
    stay = by_id(connection, [id]).get(id)
    if stay is None or not viewer.sees(stay.ward):
        raise NotFoundError(f"there is no stay {id}")
    return stay


def of_bed(connection: Connection, viewer: Credential, bed: str, id: int | None) -> Stay | None:
    """Returns the stay `id` of this bed or else its latest, if `viewer` may see it."""
    row = connection.execute(select(beds.c.ward, beds.c.stay).where(beds.c.name == bed)).first()
    if row is None or not viewer.sees(row.ward):
        raise NoSuchBedError(bed)
    if id is None:
        stay = by_id(connection, [row.stay]).get(row.stay)
    else:
        stay = get(connection, viewer, id)
    if stay and stay.bed == bed and viewer.sees(stay.ward):
        return stay
    return None


def search(
    connection: Connection,
    viewer: Credential,
    bed: str | None = None,
    patients: Collection[str] | None = None,
    before: int | None = None,
    limit: int | None = None,
) -> list[Stay]:
    """Returns stays with an id below `before`, newest first."""
    where: list[ColumnElement[bool]] = []
    if patients is not None:
        where.append(stays.c.patient.in_(patients))
    if bed:
        where.append(stays.c.bed == bed)
    if viewer.wards:
        where.append(stays.c.ward.in_(viewer.wards))
    if before is not None:
        where.append(stays.c.id < before)
    return find(connection, *where, limit=limit)


def with_history(
    connection: Connection, viewer: Credential, patients: Collection[str] | None, since: float
) -> list[Stay]:
    """Returns the stays that can have history from `since` on, newest first."""
    # A camera's clock may be some seconds ahead.
    ended_by = from_seconds(since - 60)
    found = search(connection, viewer, patients=patients)
    return [stay for stay in found if not stay.discharged_at or stay.discharged_at >= ended_by]


def reaches_into(since: datetime, until: datetime) -> ColumnElement[bool]:
    """Returns the condition that a stay covers some of a time."""
    ends_later = stays.c.discharged_at.is_(None) | (stays.c.discharged_at > since)
    return (stays.c.admitted_at < until) & ends_later


def overlapping(
    connection: Connection, wards: Collection[str] | None, since: datetime, until: datetime
) -> list[Stay]:
    """Returns the stays of these wards, or of all, that reach into a time."""
    where = [reaches_into(since, until)]
    if wards is not None:
        where.append(stays.c.ward.in_(wards))
    return find(connection, *where)


def open_stays_of(connection: Connection, patient: str) -> list[Stay]:
    """Returns where this patient is now."""
    return find(connection, stays.c.patient == patient, stays.c.discharged_at.is_(None))


def left_after(connection: Connection, bed: str, time: datetime) -> list[Stay]:
    """Returns the stays that were discharged from a bed after `time`."""
    return find(connection, stays.c.bed == bed, stays.c.discharged_at > time)


def save(connection: Connection, stay: Stay) -> Stay:
    """Stores a stay, and returns it with its id."""
    row = stay.model_dump(exclude={"id"}) | {"moved_at": stay.moved_at}
    if stay.id == NEW_STAY:
        insert = stays.insert().returning(stays.c.id)
        id = connection.execute(insert, row | {"recorded_at": stay.admitted_at}).scalar_one()
        stay = stay.model_copy(update={"id": id})
        _place(connection, stay)
        return stay
    connection.execute(stays.update().where(stays.c.id == stay.id), row)
    _place(connection, stay)
    # The alarms that are resolved follow too, so that a stay's ward sees all of them and no other.
    own = alarms.update().where(alarms.c.stay == stay.id)
    for name in ("patient", "ward"):
        connection.execute(own.where(alarms.c[name].is_distinct_from(row[name])), {name: row[name]})
    return stay


def _place(connection: Connection, stay: Stay) -> None:
    """Notes where a stay lies since its last move, so that its earlier time stays with its bed."""
    since = stay.moved_at or stay.admitted_at
    row = {"stay": stay.id, "since": since, "bed": stay.bed, "ward": stay.ward}
    upsert(connection, placements, [row])
