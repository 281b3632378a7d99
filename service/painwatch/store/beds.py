"""Reads a bed's whole record, and writes what the core has changed in it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from painwatch.core.actions import Action
from painwatch.core.alarm import Alarm, Episode
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Bed, Gap, Owner, Pause, Stay, WhoseFace
from painwatch.core.changes import AlarmEvent
from painwatch.core.charting import Charting, Intervention
from painwatch.core.findings import Finding
from painwatch.core.limits import BedOptions
from painwatch.core.resting import Corrections, Declaration
from painwatch.core.state import BedState
from painwatch.core.step import Event, step
from painwatch.core.ward import WardRules
from painwatch.store import alarms, checkpoints, events, gaps, stays, tables
from painwatch.store.rows import upsert

_NAMED = (
    select(tables.beds, tables.wards.c.rules)
    .outerjoin(tables.wards, tables.wards.c.name == tables.beds.c.ward)
    .where(tables.beds.c.name.in_(bindparam("names", expanding=True)))
)
_VERSIONS = select(tables.beds.c.name, tables.beds.c.version)
ENTRY_TABLES = {Assessment: tables.assessments, Intervention: tables.interventions}
_UPDATE_ALARM = tables.alarms.update().where(tables.alarms.c.id == bindparam("which"))


@dataclass(frozen=True)
class Outcome:
    """A bed's record after a change, and the rows that were stored, with their ids."""

    bed: Bed
    changes: list[Event]


def versions(connection: Connection) -> dict[str, int]:
    """Returns every bed's version, by its name."""
    return dict(connection.execute(_VERSIONS).all())


def load(connection: Connection, name: str, every_alarm: bool = False) -> Bed | None:
    """Returns one bed's record. See `alarms.open_in` for `every_alarm`."""
    return next(iter(load_many(connection, [name], every_alarm)), None)


def load_many(
    connection: Connection, names: Collection[str], every_alarm: bool = False
) -> list[Bed]:
    """Returns the records of those of these beds that exist."""
    rows = connection.execute(_NAMED, {"names": list(names)}).all()
    stay_ids = [row.stay for row in rows if row.stay]
    their_stays = stays.by_id(connection, stay_ids)
    open_gaps = {gap.stay: gap for gap in gaps.going_on(connection, stay_ids)}
    saved = defaultdict(list)
    for checkpoint in checkpoints.of_stays(connection, stay_ids):
        saved[checkpoint.stay].append(checkpoint)

    open_alarms = alarms.open_in(connection, names, every_alarm)
    episodes = {each.alarm: each for each in alarms.episodes_going_on(connection, open_alarms)}
    alarms_by_bed = defaultdict(list)
    episode_by_bed = {}
    for alarm in open_alarms:
        alarms_by_bed[alarm.bed].append(alarm)
        if alarm.uid in episodes:
            episode_by_bed[alarm.bed] = episodes[alarm.uid]

    return [
        Bed(
            name=row.name,
            ward=row.ward,
            options=BedOptions(**row.options),
            rules=WardRules(**row.rules or {}),
            owner=row.owner and Owner(server=row.owner, claim=row.claim, since=row.claimed_at),
            vacant=row.vacant,
            version=row.version,
            stay=their_stays.get(row.stay),
            stay_limits=row.stay_limits or {},
            pause=row.pause and Pause(**row.pause),
            resting=row.resting and Declaration(**row.resting),
            corrections=Corrections(**row.corrections or {}),
            baseline_revision=row.baseline_revision,
            whose_face=row.whose_face and WhoseFace(**row.whose_face),
            charting=Charting(**row.charting or {}),
            episode=episode_by_bed.get(row.name),
            gap=open_gaps.get(row.stay),
            checkpoints=tuple(saved[row.stay]),
            alarms=tuple(alarms_by_bed[row.name]),
        )
        for row in rows
    ]


def hidden_since(connection: Connection, stay: Stay, time: datetime) -> datetime | None:
    """Returns from when a blind ward hides a stay's estimates, or None if it shows them all."""
    bed = load(connection, stay.bed)
    if bed is None or bed.stay_id != stay.id:
        return None
    return bed.hidden_since(time)


def apply(
    connection: Connection, bed: Bed, given: Action | Finding, picture: bytes | None = None
) -> Outcome:
    """Puts an action or a finding through the core, and stores all that comes of it.

    `picture` is kept if an alarm is raised. The version grows, so other servers read the bed anew.
    """
    state, changes = step(BedState(bed), given)
    outcome = _save_changes(connection, bed, state.bed, changes, picture)
    if state.bed is bed and not changes:
        return outcome
    return replace(outcome, bed=save(connection, outcome.bed))


def apply_to_stay(
    connection: Connection,
    stay: Stay,
    given: Action | Finding,
    picture: bytes | None = None,
    seen_in: Bed | None = None,
) -> list[Event]:
    """Like `apply`, for what adds to a stay's history and leaves its bed's record alone.

    An alarm keeps to the mode and the ward's rules of the bed that it was `seen_in`.
    """
    record = Bed(stay.bed, stay.ward, stay=stay)
    if seen_in:
        record = replace(record, options=seen_in.options, rules=seen_in.rules)
    state, changes = step(BedState(record), given)
    return _save_changes(connection, record, state.bed, changes, picture).changes


def save(connection: Connection, bed: Bed) -> Bed:
    """Writes the bed's own row, and returns the record with its new version."""
    bed = replace(bed, version=bed.version + 1)
    row: dict[str, object] = {
        "name": bed.name,
        "ward": bed.ward,
        "options": bed.options.model_dump(mode="json"),
        "owner": bed.owner and bed.owner.server,
        "claim": bed.claim,
        "claimed_at": bed.owner and bed.owner.since,
        "vacant": bed.vacant,
        "version": bed.version,
        "stay": bed.stay_id,
        "stay_limits": bed.stay_limits or None,
        "pause": None,
        "resting": bed.resting and bed.resting.model_dump(mode="json"),
        "corrections": bed.corrections.model_dump(mode="json", exclude_defaults=True) or None,
        "baseline_revision": bed.baseline_revision,
        "whose_face": bed.whose_face and bed.whose_face.model_dump(mode="json"),
        "charting": bed.charting.model_dump(mode="json", exclude_defaults=True) or None,
    }
    if bed.pause:
        # To the microsecond, since its start is also the key of its gap.
        times = {"since": bed.pause.since.isoformat(), "until": bed.pause.until.isoformat()}
        row["pause"] = bed.pause.model_dump(mode="json") | times
    upsert(connection, tables.beds, [row])
    return bed


def _save_changes(
    connection: Connection,
    before: Bed,
    after: Bed,
    changes: Sequence[Event],
    picture: bytes | None,
) -> Outcome:
    """Writes changes in their order, and gives new stays, alarms and entries their ids."""
    if not after.rules.store_pictures:
        picture = None
    ids = {alarm.uid: alarm.id for alarm in before.alarms}
    stored: list[Event] = []
    for change in changes:
        match change:
            case Stay():
                numbered = stays.save(connection, change)
                if change is after.stay:
                    after = replace(after, stay=numbered)
            case AlarmEvent():
                id = change.alarm.id or ids.get(change.alarm.uid)
                alarm = _save_alarm(connection, change.alarm, id, picture)
                ids[alarm.uid] = alarm.id
                change = replace(change, alarm=alarm)
                events.add(connection, change)
            case Episode():
                row = change.model_dump() | {"alarm": ids[change.alarm]}
                upsert(connection, tables.episodes, [row])
            case Gap():
                upsert(connection, tables.gaps, [change.model_dump()])
            case Assessment() | Intervention():
                table = ENTRY_TABLES[type(change)]
                insert = table.insert().returning(table.c.id)
                id = connection.execute(insert, change.model_dump(exclude={"id"})).scalar_one()
                change = change.model_copy(update={"id": id})
        stored.append(change)

    if any(alarm.id is None for alarm in after.alarms):
        with_ids = [a.model_copy(update={"id": a.id or ids[a.uid]}) for a in after.alarms]
        after = replace(after, alarms=tuple(with_ids))
    return Outcome(after, stored)


def _save_alarm(
    connection: Connection, alarm: Alarm, id: int | None, picture: bytes | None
) -> Alarm:
    row = alarm.model_dump(exclude={"id", "stored"})
    if id is None:
        row["face"] = alarm.face and alarm.face.model_dump()
        insert = tables.alarms.insert().returning(tables.alarms.c.id)
        id = connection.execute(insert, row).scalar_one()
        if picture:
            connection.execute(tables.pictures.insert(), {"alarm": id, "jpeg": picture})
    else:
        connection.execute(_UPDATE_ALARM, row | {"which": id})
    return alarm.model_copy(update={"id": id})
