"""What a nurse's score, finding or intervention does to a bed's record."""

from datetime import datetime, timedelta

from painwatch.core import actions, lifecycle
from painwatch.core.actions import ConflictError
from painwatch.core.assessment import (
    Assessment,
    is_retry,
    latest_findings,
    without_idle_clears,
)
from painwatch.core.bed import Bed
from painwatch.core.changes import Draft
from painwatch.core.charting import Charting, LastScore

# A nurse's device may be this far ahead of the server's clock.
_CLOCK_TOLERANCE = timedelta(minutes=5)
# A patient may be cared for this long before Painwatch learns of them.
_BEFORE_ADMISSION = timedelta(days=1)
_MOST_REMINDERS = 50


def assess(draft: Draft, action: actions.Assess) -> None:
    """Enters a score for the stay, or findings about one alarm."""
    time = _checked_time(draft.bed, action.entry.time, action.time, "an assessment")
    entry = action.entry.model_copy(update={"time": time})
    if action.alarm is None:
        hidden_since = draft.bed.hidden_since(action.time)
        is_blind = hidden_since is not None and time >= hidden_since
        _add(draft, entry.model_copy(update={"stay": draft.bed.stay_id, "blind": is_blind}))
        return

    alarm = draft.bed.alarm(action.alarm)
    entry = entry.model_copy(update={"stay": alarm.stay, "alarm": alarm.id})
    entry = without_idle_clears(entry, action.earlier)
    findings = latest_findings([*action.earlier, entry])
    if not action.acknowledges:
        _add(draft, entry)
        draft.update_alarm(alarm, **findings)
        return
    if entry.findings() and not is_retry(entry, action.earlier):
        _add(draft, entry)
    lifecycle.acknowledge(draft, alarm, entry.by, action.time, findings)


def _add(draft: Draft, entry: Assessment) -> None:
    """Stores an entry. A score for the present patient meets reminders, and shows the estimate."""
    draft.changes.append(entry)
    is_present = draft.bed.occupied and entry.stay == draft.bed.stay_id
    if is_present and entry.scale:
        draft.set(charting=draft.bed.charting.after_score(LastScore(**vars(entry))))
        draft.reveal_estimate(entry.recorded_at)


def intervene(draft: Draft, action: actions.Intervene) -> None:
    """Enters an intervention, and its reminder to reassess."""
    time = _checked_time(draft.bed, action.entry.time, action.time, "an intervention")
    entry = action.entry.model_copy(update={"time": time, "stay": draft.bed.stay_id})
    draft.changes.append(entry)
    if entry.reminder and draft.bed.occupied:
        if len(draft.bed.charting.reminders) >= _MOST_REMINDERS:
            raise ConflictError(f"{_MOST_REMINDERS} reassessments are waiting: enter a score first")
        draft.set(charting=draft.bed.charting.after_reminder(entry.reminder))


def rechart(draft: Draft, action: actions.Rechart) -> None:
    """Goes through the stay's entries again. An estimate that was revealed stays so."""
    charting = Charting(shown_until=draft.bed.charting.shown_until)
    for entry in action.scores:
        charting = charting.after_score(LastScore(**vars(entry)))
    for intervention in action.interventions:
        if intervention.reminder:
            charting = charting.after_reminder(intervention.reminder)
    draft.set(charting=charting)


def _checked_time(bed: Bed, time: datetime, now: datetime, what: str) -> datetime:
    """Returns the time to store for an entry, or refuses one that cannot be right."""
    if time > now + _CLOCK_TOLERANCE:
        raise ConflictError(f"{what}'s time cannot be in the future")
    if bed.stay and time < min(bed.stay.admitted_at, now) - _BEFORE_ADMISSION:
        raise ConflictError("that time is long before this stay began")
    # A time that is a little ahead must not outrank the entries that follow it.
    return min(time, now)
