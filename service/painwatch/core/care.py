"""What each action does to a bed's record: stays, pauses, limits and answers."""

from dataclasses import replace
from datetime import datetime, timedelta

from painwatch.core import actions, configuration, corrections, entries, lifecycle
from painwatch.core.actions import ConflictError, open_stay
from painwatch.core.alarm import Cause, EndReason, State
from painwatch.core.bed import NEW_STAY, Bed, Gap, Owner, Pause, Stay, WhoseFace
from painwatch.core.changes import Draft
from painwatch.core.reading import FRESH_SECONDS, Unwatched


def apply(draft: Draft, action: actions.Action) -> None:
    """Carries out an action, or raises `ConflictError`."""
    time = action.time
    match action:
        case actions.Admit():
            _admit(draft, time, action.patient)
        case actions.OpenFirstStay():
            if draft.bed.awaits_first_stay:
                _begin_stay(draft, time, None)
        case actions.NamePatient():
            _name_patient(draft, action.patient)
        case actions.Discharge():
            _discharge(draft, time, action.leaves_unanswered)
        case actions.CancelDischarge():
            _cancel_discharge(draft, time)
        case actions.MoveIn():
            _move_in(draft, action)
        case actions.Vacate():
            _vacate(draft)
        case actions.BeginPause():
            _pause(draft, action)
        case actions.Resume():
            _resume(draft, time)
        case actions.DeclareRestingFace():
            corrections.declare(draft, action)
        case actions.DenyRestingFace():
            corrections.deny(draft)
        case actions.WithdrawRestingFace():
            corrections.withdraw(draft)
        case actions.ConfirmPatient():
            _check_asked(draft.bed, action.face_in_question, time)
            draft.set(whose_face=WhoseFace(time=time, confirms=True))
        case actions.ChangePatient():
            _change_patient(draft, action)
        case actions.ChoosePatientAnew():
            open_stay(draft.bed)
            corrections.withdraw(draft)
            draft.set(whose_face=WhoseFace(time=time, confirms=False))
        case actions.LearnFromVerdict():
            corrections.learn_from_verdict(draft, action.alarm)
        case actions.AdjustLimits():
            _adjust_limits(draft, action)
        case actions.Configure():
            configuration.configure(draft, action)
        case actions.Acknowledge():
            lifecycle.acknowledge(draft, draft.bed.alarm(action.alarm), action.by, time, {})
        case actions.Silence():
            _silence(draft, action)
        case actions.Assess():
            entries.assess(draft, action)
        case actions.Intervene():
            entries.intervene(draft, action)
        case actions.Rechart():
            entries.rechart(draft, action)
        case actions.Claim():
            _claim(draft, action)
        case actions.DeliveryFails():
            fields = {"uid": action.uid, "bundle": action.bundle, "detail": action.destination}
            draft.add_alarm(Cause.DELIVERY_FAILING, time, **fields)
        case actions.DeliveryWorks():
            for alarm in draft.bed.alarms:
                if alarm.detail == action.destination:
                    lifecycle.resolve(draft, alarm, time, EndReason.CLEARED)


def _admit(draft: Draft, time: datetime, patient: str | None) -> None:
    if draft.bed.occupied and patient:
        present = open_stay(draft.bed).patient
        if present in (None, patient):
            _name_patient(draft, patient)
            return
    _make_room(draft, time)
    _begin_stay(draft, time, patient)


def _make_room(draft: Draft, time: datetime) -> None:
    """Ends an anonymous stay, such as a camera opens on an empty bed, if nobody waits in it."""
    if not draft.bed.occupied:
        return
    if open_stay(draft.bed).patient:
        raise ConflictError("another patient is in this bed: discharge them first")
    _discharge_if_answered(draft, time)


def _discharge_if_answered(draft: Draft, time: datetime) -> None:
    if draft.bed.unanswered_pain():
        raise ConflictError("this bed has an unanswered pain alarm: answer it, or discharge first")
    _discharge(draft, time)


def _check_asked(bed: Bed, face_in_question: bool, time: datetime) -> None:
    if not bed.asks_whose_face(face_in_question, time):
        raise ConflictError("no face is in question now: it has left, or a colleague has answered")


def _change_patient(draft: Draft, action: actions.ChangePatient) -> None:
    _check_asked(draft.bed, action.face_in_question, action.time)
    if action.patient and action.patient == open_stay(draft.bed).patient:
        raise ConflictError("that is the reference of the patient who was in this bed")
    _discharge_if_answered(draft, action.time)
    _begin_stay(draft, action.time, action.patient)


def _begin_stay(draft: Draft, time: datetime, patient: str | None) -> None:
    _forget_stay(draft)
    draft.set(vacant=False)
    bed = draft.bed
    draft.put_stay(
        Stay(id=NEW_STAY, bed=bed.name, ward=bed.ward, patient=patient, admitted_at=time)
    )


def _forget_stay(draft: Draft) -> None:
    """Takes all that belongs to a stay out of the record, so that none passes to the next."""
    draft.bed = _with_stay_of(draft.bed, Bed(draft.bed.name, stay=draft.bed.stay))


def _vacate(draft: Draft) -> None:
    """Lets go of the stay. An open one has moved on, and has taken its alarms along."""
    gone = draft.bed.alarms_of_stay() if draft.bed.occupied else []
    _forget_stay(draft)
    staying = tuple(alarm for alarm in draft.bed.alarms if alarm not in gone)
    draft.set(stay=None, vacant=True, alarms=staying)


def _with_stay_of(bed: Bed, other: Bed) -> Bed:
    return replace(
        bed,
        stay=other.stay,
        stay_limits=other.stay_limits,
        pause=other.pause,
        resting=other.resting,
        corrections=other.corrections,
        baseline_revision=other.baseline_revision,
        whose_face=other.whose_face,
        charting=other.charting,
        episode=other.episode,
        gap=other.gap,
        checkpoints=other.checkpoints,
    )


def _name_patient(draft: Draft, patient: str | None) -> None:
    stay = draft.bed.stay
    assert stay is not None
    draft.put_stay(stay.model_copy(update={"patient": patient}))
    for alarm in draft.bed.alarms:
        if alarm.stay == stay.id:
            draft.update_alarm(alarm, patient=patient)


def _discharge(draft: Draft, time: datetime, leaves_unanswered: bool = False) -> None:
    if not draft.bed.occupied:
        return
    _resume(draft, time)
    lifecycle.end_episode(draft, time, EndReason.DISCHARGED, closes=not leaves_unanswered)
    _stop_watching(draft, time, EndReason.DISCHARGED)
    for alarm in draft.bed.alarms_of_stay():
        if alarm.is_unanswered_pain and leaves_unanswered:
            # So that the nurse does not take it for the next patient's.
            draft.update_alarm(alarm, end_reason=EndReason.DISCHARGED)
        else:
            lifecycle.resolve(draft, alarm, time, EndReason.DISCHARGED)
    draft.put_stay(open_stay(draft.bed).model_copy(update={"discharged_at": time}))
    _forget_stay(draft)


def _cancel_discharge(draft: Draft, time: datetime) -> None:
    stay = draft.bed.stay
    if stay is None or stay.discharged_at is None:
        return
    draft.put_stay(stay.model_copy(update={"discharged_at": None, "ward": draft.bed.ward}))
    gap = Gap(stay=stay.id, reason=Unwatched.DISCHARGED, since=stay.discharged_at, until=time)
    draft.changes.append(gap)


def _stop_watching(draft: Draft, time: datetime, reason: EndReason) -> None:
    lifecycle.end_episode(draft, time, reason)
    lifecycle.set_gap(draft, time, None)
    for alarm in draft.bed.alarms:
        if alarm.is_about_sight:
            lifecycle.resolve(draft, alarm, time, reason)


def _move_in(draft: Draft, action: actions.MoveIn) -> None:
    time = action.time
    stay = open_stay(action.source)
    if draft.bed.occupied and action.has_seen_a_face:
        raise ConflictError("another patient is in this bed: discharge them first")
    configuration.check_admitted(action.source, draft.bed.rules)
    _make_room(draft, time)
    moving = action.source.alarms_of_stay()
    draft.bed = _with_stay_of(draft.bed, action.source)
    draft.set(vacant=False, alarms=(*draft.bed.alarms, *moving))
    for alarm in moving:
        if alarm.is_about_sight:
            # It was about the old bed's camera. A fault of the new one raises its own.
            lifecycle.resolve(draft, alarm, time, EndReason.MOVED)
        else:
            lifecycle.relocate(draft, alarm, time)
    place = {"bed": draft.bed.name, "ward": draft.bed.ward, "moved_at": time}
    draft.put_stay(stay.model_copy(update=place))
    lifecycle.follow_mode(draft, time)


def _pause(draft: Draft, action: actions.BeginPause) -> None:
    stay = open_stay(draft.bed)
    _resume(draft, action.time)
    _stop_watching(draft, action.time, EndReason.PAUSED)
    until = action.time + timedelta(minutes=action.minutes)
    draft.set(pause=Pause(reason=action.reason, since=action.time, until=until, by=action.by))
    draft.changes.append(Gap(stay=stay.id, reason=Unwatched.PAUSED, since=action.time, until=until))


def _resume(draft: Draft, time: datetime) -> None:
    pause = draft.bed.pause
    if pause is None or time >= pause.until:
        return
    stay = open_stay(draft.bed)
    draft.set(pause=pause.model_copy(update={"until": time}))
    draft.changes.append(Gap(stay=stay.id, reason=Unwatched.PAUSED, since=pause.since, until=time))


def _adjust_limits(draft: Draft, action: actions.AdjustLimits) -> None:
    if action.limits is None:
        draft.set(stay_limits={})
        return
    open_stay(draft.bed)
    draft.set(stay_limits={**draft.bed.stay_limits, **action.limits})


def _silence(draft: Draft, action: actions.Silence) -> None:
    alarm = draft.bed.alarm(action.alarm)
    if alarm.state is State.RAISED:
        draft.update_alarm(alarm, silenced_until=action.time + timedelta(seconds=action.seconds))


def _claim(draft: Draft, action: actions.Claim) -> None:
    draft.set(owner=Owner(server=action.server, claim=action.claim, since=action.time))
    since = action.unwatched_since
    if since is None or not draft.bed.is_watched(action.time):
        return
    if draft.bed.pause:
        since = max(since, draft.bed.pause.until)
    if action.time - since >= timedelta(seconds=FRESH_SECONDS):
        lifecycle.set_gap(draft, since, Unwatched.SERVER_DOWN)
