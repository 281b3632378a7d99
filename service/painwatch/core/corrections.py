"""What a nurse's word does to a stay's baseline."""

from painwatch.core.actions import ConflictError, DeclareRestingFace, open_stay
from painwatch.core.alarm import Alarm
from painwatch.core.changes import Draft
from painwatch.core.resting import Corrections, Declaration

_MOST_FALSE_ALARMS = 8


def declare(draft: Draft, action: DeclareRestingFace) -> None:
    """Starts the baseline afresh from the face of the last few seconds."""
    if action.face is None:
        raise ConflictError("the face has not been seen in the last 3 s")
    if open_stay(draft.bed).id != action.stay:
        raise ConflictError("the patient has just changed")
    if action.face.is_severe:
        raise ConflictError("the face reads as severe pain; as a resting face it would hide all")
    draft.set(
        resting=Declaration(face=action.face, declared_at=action.time, declared_by=action.by),
        corrections=Corrections(false_alarms=draft.bed.corrections.false_alarms),
        baseline_revision=draft.bed.baseline_revision + 1,
    )


def deny(draft: Draft) -> None:
    """Takes back all that was vouched for, and counts a tense face as pain until it relaxes."""
    open_stay(draft.bed)
    withdraw(draft)
    draft.set(corrections=Corrections(not_at_rest=True))


def withdraw(draft: Draft) -> None:
    """Starts the baseline afresh, as for a new patient."""
    revision = draft.bed.baseline_revision + 1
    draft.set(resting=None, corrections=Corrections(), baseline_revision=revision)


def learn_from_verdict(draft: Draft, alarm: Alarm) -> None:
    """Vouches for the face that raised a false alarm, and stops when the verdict is changed.

    A shadow alarm is judged from a picture and not at the bedside, so it teaches nothing.
    """
    if alarm.shadow or not draft.bed.occupied or alarm.stay != draft.bed.stay_id:
        return
    corrections = draft.bed.corrections
    faces = {uid: face for uid, face in corrections.false_alarms.items() if uid != alarm.uid}
    if alarm.verdict == "false_alarm" and alarm.face and not alarm.face.is_severe:
        faces[alarm.uid] = alarm.face
    if faces != corrections.false_alarms:
        latest = dict(list(faces.items())[-_MOST_FALSE_ALARMS:])
        draft.set(corrections=corrections.model_copy(update={"false_alarms": latest}))
