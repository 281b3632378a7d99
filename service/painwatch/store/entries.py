"""Enters nurses' scores and interventions: each is one transaction, with its audit entry."""

from datetime import datetime
from typing import TypeVar

from sqlalchemy import Connection, select

from painwatch.core import actions
from painwatch.core.actions import ConflictError
from painwatch.core.assessment import RETRIED_WITHIN, Assessment
from painwatch.core.bed import Bed, Stay
from painwatch.core.charting import Intervention
from painwatch.store import alarms, assessments, audit, beds, care, interventions, stays
from painwatch.store.credentials import Credential, Role
from painwatch.store.errors import ForbiddenError, NotFoundError

Entry = TypeVar("Entry", Assessment, Intervention)


def assess(
    connection: Connection, by: Credential, name: str, stay: int | None, entry: Assessment
) -> tuple[Assessment, Bed]:
    """Enters a bedside score for the bed's patient, or for an earlier `stay` in that bed."""
    time = entry.recorded_at
    bed, meant = _bed_and_stay(connection, by, name, stay, entry)
    if entry.alarm is None:
        outcome = _enter(connection, by, bed, meant, actions.Assess(time, entry), "assess")
    else:
        alarm = alarms.get(connection, by, entry.alarm)
        if alarm.stay != meant.id:
            raise ConflictError(f"alarm {alarm.id} is of another stay")
        earlier = assessments.of_alarm(connection, entry.alarm)
        action = actions.Assess(time, entry, alarm.uid, earlier)
        outcome = care.act_on_alarm(connection, by, alarm, action, "assess")
    return next(each for each in outcome.changes if isinstance(each, Assessment)), outcome.bed


def intervene(
    connection: Connection, by: Credential, name: str, stay: int | None, entry: Intervention
) -> tuple[Intervention, Bed]:
    """Enters an intervention. The same again, as after a lost response, is not a second dose."""
    bed, meant = _bed_and_stay(connection, by, name, stay, entry)
    time = entry.time.timestamp()
    near = RETRIED_WITHIN.total_seconds()
    for last in interventions.between(connection, meant.id, time - near, time + near):
        if _is_retry(entry, last):
            return last, bed
    action = actions.Intervene(entry.recorded_at, entry)
    outcome = _enter(connection, by, bed, meant, action, "intervene")
    return next(each for each in outcome.changes if isinstance(each, Intervention)), outcome.bed


def _is_retry(entry: Intervention, last: Intervention) -> bool:
    said = {"by", "what", "reassess_minutes"}
    is_same = entry.model_dump(include=said) == last.model_dump(include=said)
    is_recent = entry.recorded_at - last.recorded_at < RETRIED_WITHIN
    return is_same and is_recent and last.taken_back_at is None


def take_back(
    connection: Connection, by: Credential, name: str, kind: type[Entry], id: int, time: datetime
) -> tuple[Entry, Bed]:
    """Marks an entry as a mistake. It stays on record, and no longer counts."""
    bed = care.load(connection, by, name)
    table = beds.ENTRY_TABLES[kind]
    row = connection.execute(select(table).where(table.c.id == id)).mappings().first()
    if row is None or row["stay"] is None or not stays.of_bed(connection, by, name, row["stay"]):
        raise NotFoundError(f"bed {name!r} has no such entry")
    entry = kind(**row)
    if entry.by != by.name and by.role is not Role.ADMIN:
        raise ForbiddenError(f"only {entry.by} or an admin can take it back")
    if isinstance(entry, Assessment) and entry.alarm:
        raise ConflictError("a finding about an alarm is taken back on that alarm")
    if entry.taken_back_at:
        return entry, bed

    mark = {"taken_back_at": time, "taken_back_by": by.name}
    connection.execute(table.update().where(table.c.id == id), mark)
    stay = row["stay"]
    audit.add(connection, by.name, "take_back", name, bed.ward, stay=stay, of=table.name, entry=id)
    if bed.occupied and bed.stay_id == stay:
        done = interventions.of_stay(connection, stay, None, None)
        action = actions.Rechart(time, assessments.standing_scores_of(connection, stay), done)
        bed = beds.apply(connection, bed, action).bed
    return entry.model_copy(update=mark), bed


def _enter(
    connection: Connection, by: Credential, bed: Bed, stay: Stay, action: actions.Action, what: str
) -> beds.Outcome:
    audit.add(connection, by.name, what, bed.name, bed.ward, stay=stay.id)
    if stay.id == bed.stay_id:
        return beds.apply(connection, bed, action)
    return beds.Outcome(bed, beds.apply_to_stay(connection, stay, action))


def _bed_and_stay(
    connection: Connection,
    by: Credential,
    name: str,
    id: int | None,
    entry: Assessment | Intervention,
) -> tuple[Bed, Stay]:
    """Returns a bed's record, and the stay that an entry is for."""
    bed = care.load(connection, by, name)
    if id is None:
        bed = beds.apply(connection, bed, actions.OpenFirstStay(entry.recorded_at)).bed
        return bed, _present_stay(connection, bed, entry.time)
    stay = stays.get(connection, by, id)
    if stay.bed != bed.name:
        raise ConflictError(f"stay {id} is no longer the one in this bed")
    return bed, stay


def _present_stay(connection: Connection, bed: Bed, time: datetime) -> Stay:
    """Returns the bed's open stay, and refuses an entry that may be for the last patient."""
    if bed.stay is None or not bed.occupied:
        raise ConflictError("no patient is in this bed: say which `stay` you mean")
    if stays.left_after(connection, bed.name, time):
        raise ConflictError("that time is before the last discharge: say which `stay` you mean")
    return bed.stay
