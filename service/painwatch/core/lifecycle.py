"""The life of an alarm: when it is raised, joined, worsened, escalated, answered and ended."""

from datetime import datetime, timedelta
from typing import Any

from painmodels.labels import Level
from painwatch.core import corrections
from painwatch.core.alarm import LAST_STEP, Alarm, Cause, EndReason, Episode, State
from painwatch.core.bed import Bed, Gap
from painwatch.core.changes import Draft
from painwatch.core.findings import (
    Coverage,
    EscalationDue,
    Fault,
    FaultOver,
    Finding,
    OtherMode,
    Pain,
    PainFrame,
    PainOver,
    PastPain,
    WrongFace,
)
from painwatch.core.reading import Unwatched

# An alarm's VAS follows in steps of this size, so that listeners are not told of every frame.
_VAS_STEP = 1.0


def apply(draft: Draft, finding: Finding) -> None:
    """Brings the record in line with a finding. One that agrees with it changes nothing."""
    match finding:
        case Pain():
            _follow_pain(draft, finding)
        case PainOver():
            end_episode(draft, finding.time, finding.reason, finding.level_now)
        case PastPain():
            _add_past_episode(draft, finding)
        case Fault():
            if all(alarm.cause is not finding.cause for alarm in draft.bed.alarms):
                draft.add_alarm(finding.cause, finding.time, uid=finding.uid, bundle=finding.bundle)
        case FaultOver():
            for alarm in draft.bed.alarms:
                if alarm.cause is finding.cause:
                    resolve(draft, alarm, finding.time, EndReason.CLEARED)
        case Coverage():
            set_gap(draft, finding.time, finding.gap)
        case EscalationDue():
            _escalate(draft, finding.time)
        case OtherMode():
            follow_mode(draft, finding.time)
        case WrongFace():
            corrections.withdraw(draft)


def _follow_pain(draft: Draft, pain: Pain) -> None:
    if pain.ends_earlier:
        end_episode(draft, pain.time, pain.ends_earlier)
    elif calls_again(draft.bed, pain):
        # The owner did not know yet that a nurse had answered.
        end_episode(draft, pain.time, EndReason.CALLED_AGAIN)

    if draft.bed.episode:
        _continue_episode(draft, draft.bed.episode, pain)
    elif pain.frame:
        level_now = _at_most(pain.level_now, pain.frame.level)
        going_on = {"level_now": level_now, "ended_at": None, "end_reason": None}
        episode = _raise_or_join(draft, pain.time, pain.frame, pain.vas, going_on)
        draft.put_episode(episode.model_copy(update={"level_lately": pain.level_lately}))


def calls_again(bed: Bed, pain: Pain) -> bool:
    """Whether answered pain is worse than it has lately been, or has gone on for long since."""
    episode = bed.episode
    if episode is None or pain.frame is None:
        return False
    alarm = bed.alarm(episode.alarm)
    answered_at = alarm.acknowledged_at
    if answered_at is None or alarm.shadow:
        return False
    if pain.frame.level.rank > episode.level_lately.rank:
        return True
    return pain.time - answered_at >= timedelta(seconds=bed.limits.remind_seconds)


def _raise_or_join(
    draft: Draft, time: datetime, frame: PainFrame, vas: float | None, fields: dict[str, Any]
) -> Episode:
    """Returns a new episode, which joins the unanswered pain alarm or else raises one."""
    alarm = draft.bed.unanswered_pain()
    if alarm is None or draft.bed.in_shadow or draft.bed.limits.policy == "every_frame":
        alarm = draft.add_alarm(
            frame.cause,
            time,
            uid=frame.uid,
            bundle=frame.bundle,
            frame=frame.frame,
            level=frame.level,
            vas=vas,
            signs=frame.signs,
            face=frame.face,
            **fields,
        )
    else:
        alarm = draft.update_alarm(
            alarm,
            repeats=alarm.repeats + 1,
            # An alarm that has run out of steps takes its last one again, or no phone would ring.
            escalates_at=alarm.escalates_at or draft.next_escalation(time),
            **_worsening(alarm, frame, vas),
            **fields,
        )
    return Episode(
        alarm=alarm.uid,
        number=alarm.repeats,
        time=time,
        frame=frame.frame,
        level=frame.level,
        level_lately=frame.level,
        vas=vas,
    )


def _continue_episode(draft: Draft, episode: Episode, pain: Pain) -> None:
    alarm = draft.bed.alarm(episode.alarm)
    worse = _worsening(alarm, pain.frame, pain.vas)
    if "level" in worse and alarm.state is State.RAISED:
        worse["escalates_at"] = alarm.escalates_at or pain.time
    level_now = _at_most(pain.level_now, worse.get("level", alarm.level))
    draft.update_alarm(alarm, level_now=level_now, **worse)

    update: dict[str, object] = {}
    if pain.level_lately is not episode.level_lately:
        update["level_lately"] = pain.level_lately
    if pain.frame and pain.frame.level.rank > episode.level.rank:
        update["level"] = pain.frame.level
    if _is_a_step_higher(pain.vas, episode.vas):
        update["vas"] = pain.vas
    if update:
        draft.put_episode(episode.model_copy(update=update))


def _worsening(alarm: Alarm, frame: PainFrame | None, vas: float | None) -> dict[str, Any]:
    """Returns the fields of an alarm that this frame takes higher."""
    fields: dict[str, Any] = {}
    if frame and alarm.level and frame.level.rank > alarm.level.rank:
        fields["level"] = frame.level
        fields["silenced_until"] = None
    if frame and frame.cause is Cause.PAIN:
        fields["cause"] = Cause.PAIN
    if _is_a_step_higher(vas, alarm.vas):
        fields["vas"] = vas
    return fields


def _at_most(level: Level | None, highest: Level | None) -> Level | None:
    """Keeps the last seconds of an earlier alarm out of the next one's present level."""
    if level and highest and level.rank > highest.rank:
        return highest
    return level


def _is_a_step_higher(vas: float | None, highest: float | None) -> bool:
    return vas is not None and vas >= (highest or 0) + _VAS_STEP


def _add_past_episode(draft: Draft, past: PastPain) -> None:
    episode = _raise_or_join(draft, past.time, past.frame, past.vas, {})
    ended = {"ended_at": past.time, "end_reason": past.reason}
    draft.changes.append(episode.model_copy(update=ended))
    alarm = draft.bed.alarm(episode.alarm)
    if not draft.bed.occupied:
        resolve(draft, alarm, past.time, EndReason.DISCHARGED)
    elif alarm.shadow:
        resolve(draft, alarm, past.time, past.reason or EndReason.RELAXED)
    elif episode.number == 0:
        draft.update_alarm(alarm, ended_at=past.time, end_reason=past.reason)


def end_episode(
    draft: Draft,
    time: datetime,
    reason: EndReason,
    level_now: Level | None = None,
    closes: bool = False,
) -> None:
    """Ends the episode that is going on. Unless it `closes` its alarm, that awaits an answer."""
    episode = draft.bed.episode
    if episode is None:
        return
    time = max(time, episode.time)
    draft.changes.append(episode.model_copy(update={"ended_at": time, "end_reason": reason}))
    draft.set(episode=None)

    alarm = draft.bed.alarm(episode.alarm)
    if alarm.is_unanswered_pain and not closes:
        draft.update_alarm(alarm, ended_at=time, end_reason=reason, level_now=level_now)
    else:
        resolve(draft, alarm, time, reason, level_now)


def resolve(
    draft: Draft, alarm: Alarm, time: datetime, reason: EndReason, level_now: Level | None = None
) -> None:
    """Closes an alarm. One that had ended already keeps its own time and reason."""
    fields: dict[str, Any] = {"state": State.RESOLVED, "escalates_at": None}
    if alarm.ended_at is None:
        fields |= {"ended_at": time, "end_reason": reason, "level_now": level_now}
    draft.update_alarm(alarm, "alarm.resolved", **fields)


def relocate(draft: Draft, alarm: Alarm, time: datetime) -> None:
    """Brings an open alarm to the record's bed. A new ward has not heard it, and is called."""
    fields: dict[str, Any] = {"bed": draft.bed.name, "ward": draft.bed.ward}
    if alarm.state is State.RAISED and alarm.ward != draft.bed.ward:
        fields["escalates_at"] = time
    draft.update_alarm(alarm, **fields)


def follow_mode(draft: Draft, time: datetime) -> None:
    """Ends what began in the other mode. The owner finds it again if it is still going on."""
    bed = draft.bed
    if bed.episode and bed.alarm(bed.episode.alarm).shadow != bed.in_shadow:
        end_episode(draft, time, EndReason.MODE_CHANGED)
    for alarm in draft.bed.alarms:
        if alarm.is_about_sight and alarm.shadow != bed.in_shadow:
            resolve(draft, alarm, time, EndReason.MODE_CHANGED)


def acknowledge(
    draft: Draft, alarm: Alarm, by: str, time: datetime, findings: dict[str, Any]
) -> None:
    """Records the first answer to an alarm, which resolves it if its pain is over."""
    if alarm.acknowledged_at:
        draft.update_alarm(alarm, **findings)
        return
    state = alarm.state
    if state is State.RAISED:
        state = State.ACKNOWLEDGED
    alarm = draft.update_alarm(
        alarm,
        "alarm.acknowledged",
        state=state,
        acknowledged_at=time,
        acknowledged_by=by,
        escalates_at=None,
        **findings,
    )
    if alarm.ended_at:
        draft.update_alarm(alarm, "alarm.resolved", state=State.RESOLVED)


def _escalate(draft: Draft, time: datetime) -> None:
    for alarm in draft.bed.alarms:
        if not is_due(alarm, time):
            continue
        step = min(alarm.escalation + 1, LAST_STEP)
        escalates_at = None
        if step < LAST_STEP:
            escalates_at = draft.next_escalation(time)
        draft.update_alarm(
            alarm,
            "alarm.escalated",
            escalation=step,
            escalates_at=escalates_at,
            silenced_until=None,
        )


def is_due(alarm: Alarm, time: datetime) -> bool:
    """Whether an unanswered alarm must take its next step."""
    return alarm.escalates_at is not None and alarm.escalates_at <= time


def set_gap(draft: Draft, time: datetime, reason: Unwatched | None) -> None:
    """Ends the gap that is going on, and begins one if there is a reason."""
    gap = draft.bed.gap
    stay = draft.bed.stay
    if stay is None or (gap and gap.reason is reason):
        return
    if gap:
        time = max(time, gap.since)
        draft.changes.append(gap.model_copy(update={"until": time}))
        draft.set(gap=None)
    if reason:
        gap = Gap(stay=stay.id, reason=reason, since=max(time, stay.admitted_at))
        draft.changes.append(gap)
        draft.set(gap=gap)
