"""Finds alarms, their episodes and their pictures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    case,
    false,
    func,
    or_,
    select,
    true,
    tuple_,
)

from painwatch.core.alarm import Alarm, Cause, Episode, Kind, State
from painwatch.store import audit, stays
from painwatch.store.credentials import Credential
from painwatch.store.errors import NotFoundError
from painwatch.store.tables import alarms, beds, episodes, pictures
from painwatch.times import MAX_EPOCH_SECONDS, from_seconds

Reference = int | str
"""An alarm's id, or its uid."""

_FEW_ALARMS = 5000
_ALARMS_IN_HAND = 20

# Few alarms are open, so no other index is better for finding them, though it may seem so.
_IS_OPEN = alarms.c.id.in_(
    select(alarms.c.id).where(alarms.c.state.in_([State.RAISED, State.ACKNOWLEDGED]))
)
_IS_LIVE = ~alarms.c.shadow
_OPEN_IN_BEDS = select(alarms).where(
    _IS_OPEN, alarms.c.bed.concat("").in_(bindparam("beds", expanding=True))
)
_RANKED = _OPEN_IN_BEDS.add_columns(
    func.row_number().over(partition_by=alarms.c.bed, order_by=alarms.c.id.desc()).label("newest"),
    func.row_number()
    .over(partition_by=alarms.c.bed, order_by=alarms.c.escalates_at.nulls_last())
    .label("soonest"),
).subquery()
_IN_HAND = select(_RANKED).where(
    or_(
        _RANKED.c.ended_at.is_(None),
        _RANKED.c.newest <= _ALARMS_IN_HAND,
        _RANKED.c.soonest <= _ALARMS_IN_HAND,
    )
)
_EPISODES = select(
    *(column for column in episodes.c if column.name != "alarm"), alarms.c.uid.label("alarm")
).join_from(episodes, alarms, episodes.c.alarm == alarms.c.id)


@dataclass(frozen=True)
class Search:
    """Which alarms to list. Without `stay`, a `bed` means its latest and all that is open there."""

    ward: str | None = None
    bed: str | None = None
    stay: int | None = None
    kind: Kind | None = None
    states: Sequence[State] = ()
    since: datetime | None = None
    until: datetime | None = None
    shadow: bool = False
    judged: bool | None = None

    @property
    def is_for_open_alarms(self) -> bool:
        """Whether no resolved alarm can match."""
        return bool(self.states) and State.RESOLVED not in self.states

    def matches(self, alarm: Alarm) -> bool:
        """Whether an open alarm is one of those that are asked for."""
        return (
            self.ward in (None, alarm.ward)
            and self.bed in (None, alarm.bed)
            and self.stay in (None, alarm.stay)
            and self.kind in (None, alarm.kind)
            and alarm.state in self.states
            and (self.since is None or alarm.time >= self.since)
            and (self.until is None or alarm.time < self.until)
            and self.shadow == alarm.shadow
            and self.judged in (None, alarm.verdict is not None)
        )


@dataclass(frozen=True)
class PeriodSearch:
    """Which alarms to list, by the period from their raising until they were resolved.

    Times are in seconds since 1970.
    """

    patients: Collection[str] | None
    starts_from: float
    starts_before: float
    ends_after: float
    ends_by: float
    only_open: bool
    oldest_first: bool


def find(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Alarm]:
    """Returns alarms, newest first."""
    query = select(alarms).where(*where).order_by(alarms.c.id.desc()).limit(limit)
    return [Alarm(**row) for row in connection.execute(query).mappings()]


def get(connection: Connection, viewer: Credential, which: Reference) -> Alarm:
    """Returns an alarm that `viewer` may see."""
    column = alarms.c.uid if isinstance(which, str) else alarms.c.id
    for alarm in find(connection, column == which):
        if viewer.sees(alarm.ward):
            return alarm
    raise NotFoundError(f"there is no alarm {which}")


def with_uids(connection: Connection, uids: Collection[str]) -> list[Alarm]:
    """Returns those of these alarms that are stored."""
    return find(connection, alarms.c.uid.in_(uids))


def open_in(connection: Connection, bed_names: Collection[str], every: bool) -> list[Alarm]:
    """Returns the unresolved alarms of these beds, oldest first.

    The policy `every_frame` can leave thousands. So unless `every` one is wanted, a bed gets only
    those that a finding can change: the ones going on, the newest, and the next to escalate.
    """
    query = _OPEN_IN_BEDS if every else _IN_HAND
    rows = connection.execute(query, {"beds": list(bed_names)}).mappings()
    return [Alarm(**row) for row in sorted(rows, key=lambda row: row["id"])]


def about_destination(connection: Connection, label: str) -> list[Alarm]:
    """Returns the open alarms that say this destination is failing."""
    return find(connection, _IS_OPEN, alarms.c.detail == label)


def search(
    connection: Connection, viewer: Credential, asked: Search, before: int | None, limit: int
) -> list[Alarm]:
    """Returns alarms with an id below `before`, newest first."""
    where: list[ColumnElement[bool]] = []
    if asked.stay is not None or asked.bed:
        where.append(_of_stay(connection, asked))

    filters = [
        (alarms.c.ward, [asked.ward] if asked.ward else None),
        (alarms.c.ward, viewer.wards),
        (alarms.c.kind, [asked.kind] if asked.kind else None),
        (alarms.c.state, asked.states),
    ]
    for column, values in filters:
        if values and where:
            # SQLite does not know how rare a value is, so only the narrowest filter gets its index.
            where.append(column.concat("").in_(values))
        elif values:
            where.append(column.in_(values))

    if asked.is_for_open_alarms:
        where.append(_IS_OPEN)
    if asked.since:
        where += _since(connection, asked.since)
    if asked.until:
        where.append(alarms.c.time < asked.until)
    if asked.judged is not None:
        where.append(alarms.c.verdict.is_not(None) if asked.judged else alarms.c.verdict.is_(None))
    where.append(alarms.c.shadow if asked.shadow else _IS_LIVE)
    if before is not None:
        where.append(alarms.c.id < before)
    return find(connection, *where, limit=limit)


def _of_stay(connection: Connection, asked: Search) -> ColumnElement[bool]:
    """Returns the condition for a search by stay or bed."""
    if asked.stay is not None:
        stay = stays.by_id(connection, [asked.stay]).get(asked.stay)
        if stay is None or asked.bed not in (None, stay.bed):
            return false()
        return alarms.c.stay == stay.id

    latest = connection.scalar(select(beds.c.stay).where(beds.c.name == asked.bed))
    of_no_patient = select(alarms.c.id).where(
        alarms.c.stay.is_(None),
        alarms.c.bed.concat("") == asked.bed,
        alarms.c.cause == Cause.DELIVERY_FAILING,
    )
    ids = list(connection.scalars(of_no_patient))
    for alarm in open_in(connection, [str(asked.bed)], every=False):
        if alarm.stay != latest:
            ids.append(alarm.id)
    of_latest = false() if latest is None else alarms.c.stay == latest
    if ids:
        return of_latest | alarms.c.id.in_(ids)
    return of_latest


def _since(connection: Connection, time: datetime) -> list[ColumnElement[bool]]:
    """Bounds the ids too if few alarms are that recent, so that the search knows where to stop."""
    recent = select(alarms.c.id).where(alarms.c.time >= time).limit(_FEW_ALARMS).subquery()
    count, first = connection.execute(select(func.count(), func.min(recent.c.id))).one()
    if count == 0:
        return [false()]
    if count == _FEW_ALARMS:
        return [alarms.c.time >= time]
    return [alarms.c.time >= time, alarms.c.id >= first]


def search_periods(
    connection: Connection,
    viewer: Credential,
    asked: PeriodSearch,
    start: tuple[datetime, int] | None,
    limit: int,
) -> list[Alarm]:
    """Returns live alarms in order of time and id, from those of `start` on."""
    where = [_IS_LIVE, *_raised_between(asked.starts_from, asked.starts_before)]
    if asked.patients is not None:
        theirs = stays.search(connection, viewer, patients=asked.patients)
        where.append(alarms.c.stay.in_([stay.id for stay in theirs]))
    elif viewer.wards:
        where.append(alarms.c.ward.concat("").in_(viewer.wards))
    if asked.only_open:
        where.append(_IS_OPEN)

    is_resolved = alarms.c.state == State.RESOLVED
    answered_late = (alarms.c.kind == "pain") & (alarms.c.acknowledged_at > alarms.c.ended_at)
    end = case((answered_late, alarms.c.acknowledged_at), else_=alarms.c.ended_at)
    if asked.ends_after > 0:
        where.append(~is_resolved | (end >= from_seconds(asked.ends_after)))
    if asked.ends_by < MAX_EPOCH_SECONDS:
        where.append(is_resolved & (end < from_seconds(asked.ends_by)))

    place = tuple_(alarms.c.time, alarms.c.id)
    query = select(alarms).where(*where).limit(limit)
    if asked.oldest_first:
        query = query.where(place >= start if start else true()).order_by(*place.clauses)
    else:
        query = query.where(place <= start if start else true())
        query = query.order_by(alarms.c.time.desc(), alarms.c.id.desc())
    return [Alarm(**row) for row in connection.execute(query).mappings()]


def of_stay(connection: Connection, stay: int, start: float, end: float) -> list[Alarm]:
    """Returns a stay's live alarms from `start` to before `end`, in seconds since 1970."""
    return find(connection, alarms.c.stay == stay, _IS_LIVE, *_raised_between(start, end))


def _raised_between(start: float, end: float) -> list[ColumnElement[bool]]:
    bounds: list[ColumnElement[bool]] = []
    if start > 0:
        bounds.append(alarms.c.time >= from_seconds(start))
    if end < MAX_EPOCH_SECONDS:
        bounds.append(alarms.c.time < from_seconds(end))
    return bounds


def _episodes(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Episode]:
    query = _EPISODES.where(*where).order_by(episodes.c.alarm, episodes.c.number).limit(limit)
    return [Episode(**row) for row in connection.execute(query).mappings()]


def episodes_of(
    connection: Connection, viewer: Credential, id: int, first: int, limit: int
) -> list[Episode]:
    """Returns an alarm's episodes from the number `first` on."""
    get(connection, viewer, id)
    return _episodes(connection, episodes.c.alarm == id, episodes.c.number >= first, limit=limit)


def episodes_going_on(connection: Connection, of: Sequence[Alarm]) -> list[Episode]:
    """Returns the episodes of these alarms that have not ended."""
    ids = [alarm.id for alarm in of if alarm.kind == "pain" and alarm.ended_at is None]
    if not ids:
        return []
    return _episodes(connection, episodes.c.alarm.in_(ids), episodes.c.ended_at.is_(None))


def repeats_of_stay(connection: Connection, stay: int, start: float, end: float) -> list[Episode]:
    """Returns the episodes that joined a stay's alarms from `start` to before `end`."""
    return _episodes(
        connection,
        alarms.c.stay == stay,
        alarms.c.repeats > 0,
        episodes.c.number > 0,
        episodes.c.time >= from_seconds(start),
        episodes.c.time < from_seconds(end),
    )


def view_picture(connection: Connection, viewer: Credential, id: int) -> bytes:
    """Returns the head in the frame that raised an alarm, and logs who saw it."""
    alarm = get(connection, viewer, id)
    jpeg: bytes | None = connection.scalar(select(pictures.c.jpeg).where(pictures.c.alarm == id))
    if jpeg is None:
        raise NotFoundError(f"alarm {id} has no picture, or it has expired")
    audit.add(connection, viewer.name, "view_picture", alarm.bed, alarm.ward, alarm=id)
    return jpeg
