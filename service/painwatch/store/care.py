"""Carries out what staff ask for: each function is one transaction, with its audit entry."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from painwatch.core import actions
from painwatch.core.actions import Action, ConflictError
from painwatch.core.alarm import Alarm, State
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Bed, Stay
from painwatch.store import alarms, assessments, audit, beds, readings, stays, wards
from painwatch.store.alarms import Reference
from painwatch.store.credentials import Credential, Role
from painwatch.store.errors import ExistsError, ForbiddenError, NoSuchBedError

_AUDITED_AS: dict[type[Action], str] = {
    actions.Admit: "admit",
    actions.Discharge: "discharge",
    actions.BeginPause: "pause",
    actions.Resume: "resume",
    actions.DeclareRestingFace: "declare_resting_face",
    actions.DenyRestingFace: "deny_resting_face",
    actions.WithdrawRestingFace: "withdraw_resting_face",
    actions.ConfirmPatient: "confirm_patient",
    actions.ChangePatient: "change_patient",
    actions.ChoosePatientAnew: "choose_patient_anew",
    actions.AdjustLimits: "adjust_limits",
}
# These make sense before a camera has ever connected, and so open the bed's first stay.
_OPEN_A_STAY = (actions.BeginPause, actions.AdjustLimits)


def load(connection: Connection, by: Credential, name: str, stay: int | None = None) -> Bed:
    """Returns a bed that `by` may see, if `stay` is still its latest."""
    bed = beds.load(connection, name, every_alarm=True)
    if bed is None or not by.sees(bed.ward):
        raise NoSuchBedError(name)
    if stay is not None and stay != bed.stay_id:
        raise ConflictError(f"stay {stay} is no longer the one in this bed")
    return bed


def act(
    connection: Connection,
    by: Credential,
    name: str,
    stay: int | None,
    action: Action,
    detail: Mapping[str, object],
) -> Bed:
    """Does something at a bed. `stay` is the one that the request means, if it says."""
    bed = load(connection, by, name, stay)
    if isinstance(action, _OPEN_A_STAY):
        bed = beds.apply(connection, bed, actions.OpenFirstStay(action.time)).bed
    if isinstance(action, actions.Admit | actions.ChangePatient):
        _refuse_second_bed(connection, by, bed, action.patient)
    bed = beds.apply(connection, bed, action).bed
    what = _AUDITED_AS[type(action)]
    audit.add(connection, by.name, what, bed.name, bed.ward, stay=bed.stay_id, **detail)
    return bed


def _refuse_second_bed(
    connection: Connection, by: Credential, bed: Bed, patient: str | None
) -> None:
    if patient is None or (bed.occupied and bed.stay and bed.stay.patient == patient):
        return
    for stay in stays.open_stays_of(connection, patient):
        where = f"bed {stay.bed!r}" if by.sees(stay.ward) else "a bed of another ward"
        raise ConflictError(f"this patient is in {where}: move that stay, or discharge it")


def change_stay(
    connection: Connection,
    by: Credential,
    id: int,
    time: datetime,
    fields: Mapping[str, str | None],
) -> tuple[Stay, list[Bed]]:
    """Sets a stay's `patient`, its `bed`, or both. Returns it, and the beds that changed."""
    stay = stays.get(connection, by, id)
    target = fields.get("bed") or stay.bed
    if stay.discharged_at:
        if target != stay.bed:
            raise ConflictError("this stay is over, and cannot be moved")
        return _name_past_stay(connection, by, stay, fields.get("patient", stay.patient))

    bed = load(connection, by, stay.bed, id)
    if "patient" in fields:
        _refuse_second_bed(connection, by, bed, fields["patient"])
        bed = beds.apply(connection, bed, actions.NamePatient(time, fields["patient"])).bed
        audit.add(connection, by.name, "name_patient", bed.name, bed.ward, stay=id)
    changed = [bed]
    if target != bed.name:
        changed = _move(connection, by, bed, load(connection, by, target), time)
    return stays.get(connection, by, id), changed


def _name_past_stay(
    connection: Connection, by: Credential, stay: Stay, patient: str | None
) -> tuple[Stay, list[Bed]]:
    stay = stays.save(connection, stay.model_copy(update={"patient": patient}))
    audit.add(connection, by.name, "name_patient", stay.bed, stay.ward, stay=stay.id)
    return stay, [beds.save(connection, bed) for bed in beds.load_many(connection, [stay.bed])]


def _move(
    connection: Connection, by: Credential, source: Bed, target: Bed, time: datetime
) -> list[Bed]:
    has_seen_a_face = target.stay is not None and readings.any_scored(connection, target.stay.id)
    target = beds.apply(connection, target, actions.MoveIn(time, source, has_seen_a_face)).bed
    detail = {"stay": source.stay_id, "from": source.name, "to": target.name}
    for bed in (source, target):
        audit.add(connection, by.name, "move_stay", bed.name, bed.ward, **detail)
    return [beds.apply(connection, source, actions.Vacate(time)).bed, target]


def configure(
    connection: Connection,
    by: Credential,
    name: str,
    time: datetime,
    fields: Mapping[str, object],
    only_new: bool = False,
) -> Bed:
    """Creates a bed, or changes those of its ward and options that are in `fields`."""
    bed = beds.load(connection, name, every_alarm=True)
    if bed is None:
        # Counted from the clock, its versions pass those of any deleted bed of the same name.
        bed = Bed(name, version=int(time.timestamp() * 1000))
    elif only_new:
        raise ExistsError(f"there is a bed {name!r} already")
    elif not by.sees(bed.ward):
        raise NoSuchBedError(name)
    options = dict(fields)
    ward = options.pop("ward", bed.ward)
    assert ward is None or isinstance(ward, str)
    if not by.sees(ward):
        raise ForbiddenError("give the bed one of this token's wards")
    rules = wards.rules_of(connection, ward)
    bed = beds.apply(connection, bed, actions.Configure(time, ward, rules, options)).bed
    changes = bed.options.model_dump(mode="json", include=set(options))
    if "ward" in fields:
        changes["ward"] = ward
    audit.add(connection, by.name, "configure_bed", name, ward, **changes)
    return bed


def _load_with_alarm(connection: Connection, alarm: Alarm) -> Bed:
    """Returns the record of an alarm's bed, holding that alarm even if it is resolved."""
    bed = beds.load(connection, alarm.bed)
    assert bed is not None
    if alarm in bed.alarms:
        return bed
    return replace(bed, alarms=(alarm, *bed.alarms))


def act_on_alarm(
    connection: Connection,
    by: Credential,
    alarm: Alarm,
    action: Action,
    what: str,
    **detail: object,
) -> beds.Outcome:
    """Does something to an alarm, which is audited as `what`."""
    outcome = beds.apply(connection, _load_with_alarm(connection, alarm), action)
    if outcome.changes:
        where = (alarm.bed, alarm.ward, action.time)
        audit.add(connection, by.name, what, *where, alarm=alarm.id, **detail)
    still_open = [each for each in outcome.bed.alarms if each.state is not State.RESOLVED]
    bed = replace(outcome.bed, alarms=tuple(still_open))
    if isinstance(action, actions.Assess) and "verdict" in action.entry.findings():
        bed = _learn_from_verdict(connection, by, bed, alarm, action.time)
    return replace(outcome, bed=bed)


def _learn_from_verdict(
    connection: Connection, by: Credential, bed: Bed, alarm: Alarm, time: datetime
) -> Bed:
    """Corrects the baseline of the alarm's stay, wherever that is now. Returns the alarm's bed."""
    assert alarm.id is not None
    action = actions.LearnFromVerdict(time, alarms.get(connection, by, alarm.id))
    if alarm.stay == bed.stay_id:
        return beds.apply(connection, bed, action).bed
    for stay in stays.by_id(connection, [alarm.stay] if alarm.stay else []).values():
        for present in beds.load_many(connection, [stay.bed]):
            beds.apply(connection, present, action)
    return bed


def acknowledge(
    connection: Connection, by: Credential, which: Reference, entry: Assessment
) -> tuple[Alarm, Bed]:
    """Answers an alarm, and enters what the nurse found if `entry` holds anything."""
    alarm = alarms.get(connection, by, which)
    assert alarm.id is not None
    action = actions.acknowledgement(entry, alarm.uid, assessments.of_alarm(connection, alarm.id))
    what = "assess" if alarm.acknowledged_at else "acknowledge"
    bed = act_on_alarm(connection, by, alarm, action, what).bed
    return alarms.get(connection, by, which), bed


def silence(
    connection: Connection, by: Credential, which: Reference, time: datetime, seconds: float
) -> tuple[Alarm, Bed]:
    """Stops an unanswered alarm's sound for a while."""
    alarm = alarms.get(connection, by, which)
    action = actions.Silence(time, by.name, alarm.uid, seconds)
    bed = act_on_alarm(connection, by, alarm, action, "silence", seconds=seconds).bed
    return alarms.get(connection, by, which), bed


def store_late_answer(connection: Connection, answer: actions.Answer, stay: Stay | None) -> None:
    """Stores what a nurse did to an alarm of `stay` while the database was down.

    If that alarm was withdrawn, no other counts as answered, but her findings stay on record.
    """
    name = answer.entry.by if isinstance(answer, actions.Assess) else answer.by
    by = Credential(name=name, role=Role.NURSE)
    uid = str(answer.alarm)
    if not alarms.with_uids(connection, [uid]):
        stored = stay and stays.find_again(connection, stay)
        if stored and isinstance(answer, actions.Assess):
            beds.apply_to_stay(connection, stored, actions.Assess(answer.time, answer.entry))
            where = (stored.bed, stored.ward, answer.time)
            audit.add(connection, name, "assess", *where, stay=stored.id)
    elif isinstance(answer, actions.Silence):
        silence(connection, by, uid, answer.time, answer.seconds)
    elif isinstance(answer, actions.Assess):
        acknowledge(connection, by, uid, answer.entry)
    else:
        nothing_found = Assessment(by=name, time=answer.time, recorded_at=answer.time)
        acknowledge(connection, by, uid, nothing_found)
