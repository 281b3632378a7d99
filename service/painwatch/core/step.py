"""The core's one entrance: `step(state, input) -> (state, events)`.

An observation or a tick leads to findings. `lifecycle` decides what each finding does to the bed's
alarms, and `care` what each action does. The server, the store, `analyze` and the evaluation all
come through here.
"""

from dataclasses import replace
from datetime import datetime

from painmodels.arrays import Array
from painmodels.observation import Observation
from painwatch.core import care, lifecycle, margins, seconds
from painwatch.core.actions import Action
from painwatch.core.alarm import Cause, EndReason
from painwatch.core.bed import Checkpoint
from painwatch.core.changes import Change, Draft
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
from painwatch.core.fit import RecentCues, cues_of
from painwatch.core.grading import Grade, odds_of, signs
from painwatch.core.reading import FRESH_SECONDS, Features, Reading, Unwatched
from painwatch.core.reconcile import checkpoint, close_second, reconcile, update_baseline
from painwatch.core.resting import RestingFace
from painwatch.core.seconds import Sample, Second
from painwatch.core.state import BedState, Decision, Moment, Observed, Tick, Watch

CHECKPOINT_SECONDS = 5.0
_MOST_FACES = 90
# Not nothing, or a server that keeps stalling would never raise a technical alarm.
_STALL_COUNTS_AS_SECONDS = 1.0

Input = Observed | Tick | Action | Finding
Event = Reading | Second | Checkpoint | Decision | Change


def step(state: BedState, given: Input) -> tuple[BedState, list[Event]]:
    """Returns the next state and what happened. The state that is passed in is left as it was.

    An observation gives its `Reading` first. An action, or a finding that the store applies to the
    stored record, gives the `Change`s to store.
    """
    state = state.copy()
    if isinstance(given, Observed):
        return state, _observe(state, given)
    if isinstance(given, Tick):
        return state, _tick(state, given)
    draft = Draft(state.bed)
    if isinstance(given, Action):
        care.apply(draft, given)
    else:
        lifecycle.apply(draft, given)
    state.bed = draft.bed
    return state, list(draft.changes)


def _observe(state: BedState, observed: Observed) -> list[Event]:
    """Grades a frame, and weighs both its pain and how well the bed is seen."""
    watch = state.watch
    assert watch is not None, "only a watched bed's frames are observed"
    limits = state.bed.limits
    findings = _pass_time(watch, observed.now)
    features = _features(observed.observation)
    reading = Reading(observed.stamp, observed.observation.status)
    grade = None
    cues = None
    mended: list[Decision] = []
    if features:
        mended = _follow_person(state, watch, observed)
        grade = _grade_and_learn(state, watch, features, observed)
        reading = _scored(reading, grade, observed.observation.vas)
        if reading.vas is not None:
            cues = cues_of(features, grade, reading.vas)
    shown = _fitted(state, watch, reading, cues)
    if shown.vas is not None and reading.vas is not None:
        # A ward's fit can add an alarm for a high VAS, and never takes one away.
        reading = reading._replace(vas=max(reading.vas, shown.vas))
    weighed = watch.evidence.weigh(reading, grade, limits)
    if margins.could_count(weighed, limits):
        watch.could_count_at = observed.stamp.seconds
    is_kept = margins.is_kept(weighed, observed.stamp.seconds - watch.could_count_at)

    events: list[Event] = [shown, *mended]
    if not seconds.belongs_with(watch.samples, shown):
        events += close_second(state, watch)
    watch.samples = (*watch.samples, Sample(shown, features, cues, weighed, is_kept))
    watch.read_at = observed.now.time

    blame = _blame(observed, watch.sight.since_reading)
    watch.sight.frame_read(observed.observation.status, blame, limits.out_of_sight_seconds)
    watch.sight.stranger_read(observed.observation.status, observed.observation.sees_stranger)
    findings += _pain_in_frame(state, watch, reading, features)
    return [*events, *_decide(state, findings, observed.now.time)]


def _tick(state: BedState, tick: Tick) -> list[Event]:
    """Advances the bed's timers, so that a silent camera still alarms."""
    events: list[Event] = list(reconcile(state, tick))
    findings: list[Finding] = []
    watch = state.watch
    if watch and not watch.paused:
        findings += _pass_time(watch, tick.now)
        if tick.frame_waiting:
            watch.sight.frame_arrived()
        watch.sight.check_camera()
        if any(alarm.shadow != state.bed.in_shadow for alarm in state.bed.alarms):
            # The mode changed while this server's decisions waited to be stored.
            events += _decide(state, [OtherMode(tick.now.time)], tick.now.time)
        findings += _present_pain(state, watch, tick.now.time, tick.seconds, None, None)
        findings += _faults(state, watch)
        findings.append(_coverage(state, watch, tick.closing))
        if tick.closing or watch.sight.since_reading > 1:
            events += close_second(state, watch)
        if tick.closing or tick.now.monotonic - watch.saved_at >= CHECKPOINT_SECONDS:
            events.append(checkpoint(state, watch))

    is_owner = state.bed.is_owned_by(state.watcher.server)
    if is_owner and any(lifecycle.is_due(alarm, tick.now.time) for alarm in state.bed.alarms):
        findings.append(EscalationDue(tick.now.time))
    return [*events, *_decide(state, findings, tick.now.time)]


def _decide(state: BedState, findings: list[Finding], time: datetime) -> list[Decision]:
    """Applies findings to the owner's copy of the record, and returns those that changed it."""
    decisions = []
    for finding in findings:
        draft = Draft(state.bed)
        lifecycle.apply(draft, finding)
        if draft.changes or isinstance(finding, WrongFace):
            decisions.append(Decision(finding, time, state.bed, draft.bed, draft.changes))
            state.bed = draft.bed
    return decisions


def _pass_time(watch: Watch, now: Moment) -> list[Finding]:
    """Counts the time since the last input. If the server stood still, that is not the camera's."""
    before = watch.now
    watch.now = now
    passed = now.monotonic - before.monotonic
    if passed < FRESH_SECONDS:
        watch.sight.wait(passed)
        return []
    watch.sight.wait(_STALL_COUNTS_AS_SECONDS)
    watch.read_at = now.time
    return [Coverage(before.time, Unwatched.SERVER_DOWN)]


def _features(seen: Observation) -> Features | None:
    if seen.probabilities is None or seen.units is None:
        return None
    return Features(odds_of(seen.probabilities), seen.units, seen.embedding, seen.yaw)


def _follow_person(state: BedState, watch: Watch, observed: Observed) -> list[Decision]:
    """Starts the baseline afresh when another face takes over, so that it inherits nothing."""
    earlier = watch.person
    watch.person = observed.observation.person
    if earlier in (None, watch.person):
        return []
    decisions = _decide(state, [WrongFace(observed.now.time)], observed.now.time)
    update_baseline(state, watch)
    watch.faces = ()
    watch.recent_cues = None
    return decisions


def _grade_and_learn(state: BedState, watch: Watch, face: Features, observed: Observed) -> Grade:
    """Returns the face's grade against the baseline, which then learns what it can from it."""
    at = observed.stamp.seconds
    grade = state.judge().grade(face)
    watch.resting_units = grade.resting
    if watch.faces and not observed.observation.is_a_guess:
        last_seen, _ = watch.faces[-1]
        watch.baseline = watch.baseline.learn(face, at - last_seen)
    watch.faces = (*watch.faces[-_MOST_FACES:], (at, face))
    return grade


def _scored(reading: Reading, grade: Grade, vas: float | None) -> Reading:
    if vas is not None:
        vas = round(vas, 1)
    return Reading(reading.stamp, reading.status, grade.level, round(grade.score, 4), vas)


def _fitted(state: BedState, watch: Watch, reading: Reading, cues: Array | None) -> Reading:
    """Returns a reading with the ward's own score and VAS, if it has fitted them to this bundle."""
    fit = state.bed.rules.fit
    if fit is None or fit.bundle != state.watcher.bundle:
        return reading
    if cues is None or reading.score is None or reading.vas is None:
        return reading
    if watch.recent_cues:
        watch.recent_cues = watch.recent_cues.add(cues, reading.stamp.seconds)
    else:
        watch.recent_cues = RecentCues.of(cues, reading.stamp.seconds)
    score, vas = fit.estimates(watch.recent_cues.mean, reading.score, reading.vas)
    return reading._replace(score=round(score, 4), vas=round(vas, 1))


def _blame(observed: Observed, interval: float) -> Cause:
    """Says why this reading came no sooner after the last."""
    if observed.after_failure:
        return Cause.FRAMES_NOT_SCORED
    if observed.busy_seconds >= interval / 2:
        return Cause.OVERLOADED
    return Cause.TOO_FEW_FRAMES


def _pain_in_frame(
    state: BedState, watch: Watch, reading: Reading, features: Features | None
) -> list[Finding]:
    """Returns what this frame says of pain, under the bed's policy."""
    stamp = reading.stamp
    alarming = watch.evidence.alarming(state.bed.limits)
    frame = None
    if alarming and features:
        cause, level = alarming
        bundle = state.watcher.bundle
        moved = signs(features.units, watch.resting_units)
        face = RestingFace.of(features, bundle)
        frame = PainFrame(state.new_uid(), bundle, stamp.frame, cause, level, moved, face)
    if frame and state.bed.limits.policy == "every_frame":
        return [PastPain(stamp.time, frame, reading.vas, None)]
    return _present_pain(state, watch, stamp.time, stamp.seconds, frame, reading.vas)


def _present_pain(
    state: BedState,
    watch: Watch,
    time: datetime,
    at: float,
    frame: PainFrame | None,
    vas: float | None,
) -> list[Finding]:
    """Says how the episode stands, if there is one or this frame begins one."""
    if state.bed.episode is None and frame is None:
        return []
    limits = state.bed.limits
    level_now = watch.evidence.level_now(at, limits)
    level_lately = watch.evidence.level_lately(at, limits)
    if level_lately is None:
        return [PainOver(time, watch.evidence.end_reason(limits), level_now)]
    pain = Pain(time, frame, level_now, level_lately, vas)
    # A call that nurses may hear of at once must stand, whatever the stored record holds.
    if state.bed.episode is None:
        return [replace(pain, ends_earlier=EndReason.SIGHT_LOST)]
    if lifecycle.calls_again(state.bed, pain):
        return [replace(pain, ends_earlier=EndReason.CALLED_AGAIN)]
    return [pain]


def _faults(state: BedState, watch: Watch) -> list[Finding]:
    """Returns what it takes for the record's technical alarms to be exactly the present faults."""
    time = watch.now.time
    recorded = {alarm.cause for alarm in state.bed.alarms if alarm.is_about_sight}
    findings: list[Finding] = []
    for cause in sorted(watch.sight.faults - recorded):
        findings.append(Fault(time, cause, state.new_uid(), state.watcher.bundle))
    for cause in sorted(recorded - watch.sight.faults):
        findings.append(FaultOver(time, cause))
    return findings


def _coverage(state: BedState, watch: Watch, closing: bool) -> Coverage:
    """Says whether readings are being made. A gap begins and ends with a reading."""
    if closing:
        return Coverage(watch.now.time, Unwatched.SERVER_DOWN)
    reason = watch.sight.gap_reason()
    gap = state.bed.gap
    if reason and gap and gap.reason is not Unwatched.SERVER_DOWN:
        return Coverage(watch.now.time, reason)
    return Coverage(watch.read_at, reason)
