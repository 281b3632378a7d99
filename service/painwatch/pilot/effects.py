"""Sets the estimate and the nurses' scores before an intervention beside those after it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from painmodels.labels import Level
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Stay
from painwatch.core.charting import Intervention, Reminder
from painwatch.pilot.scores import LEAST_SECONDS, WINDOW_SECONDS
from painwatch.store import assessments, beds, estimates
from painwatch.store.database import Connection
from painwatch.times import Time

USUAL_REASSESS_MINUTES = 30

_SCORE_BEFORE_WITHIN = timedelta(hours=1)
# The score that led to a dose is often entered just after it.
_ENTERED_LATE_WITHIN = timedelta(minutes=2)
# Without a reminder, or long after one, a score no longer shows what the intervention did.
_SCORE_AFTER_WITHIN = timedelta(hours=4)


class Finding(BaseModel):
    """How the patient was at one time."""

    time: Time
    score: Assessment | None
    vas: float | None = Field(description="The mean of the five minutes before `time`")
    level: Level | None = Field(description="The highest of them")
    share_seen: float
    hidden: bool = Field(description="Whether a blind ward hides the estimate")


class Effect(Intervention):
    """An intervention, and what came of it."""

    reassess_at: Time | None
    reassessment: Literal["waiting", "overdue", "done"] | None = Field(
        description="Null if none was asked for, or the stay ended without it"
    )
    before: Finding
    after: Finding | None = Field(description="At the next score, or when that was due")


def of(
    connection: Connection, stay: Stay, entries: Sequence[Intervention], now: datetime
) -> list[Effect]:
    """Returns each of a stay's interventions with what came of it."""
    if not entries:
        return []
    scores = assessments.standing_scores_of(connection, stay.id)
    hidden_since = beds.hidden_since(connection, stay, now)

    def finding(time: datetime, score: Assessment | None) -> Finding:
        end = time.timestamp()
        found = estimates.within(connection, stay.id, end - WINDOW_SECONDS, end)
        is_hidden = hidden_since is not None and time > hidden_since
        is_shown = found.seconds_seen >= LEAST_SECONDS and not is_hidden
        return Finding(
            time=time,
            score=score,
            vas=round(found.mean_vas, 1) if is_shown and found.mean_vas is not None else None,
            level=found.highest_level if is_shown else None,
            share_seen=round(found.seconds_seen / WINDOW_SECONDS, 4),
            hidden=is_hidden,
        )

    effects = []
    for entry in entries:
        usual = entry.time + timedelta(minutes=USUAL_REASSESS_MINUTES)
        wait = entry.reminder or Reminder(what=entry.what, time=entry.time, due=usual)
        later = [score for score in scores if score.time >= wait.counts_from]
        after = None
        if later and later[0].time <= wait.due + _SCORE_AFTER_WITHIN:
            after = finding(later[0].time, later[0])
        elif wait.due <= now:
            after = finding(wait.due, None)
        effects.append(
            Effect(
                **vars(entry),
                reassess_at=wait.due if entry.reminder else None,
                reassessment=_reassessment(entry, stay, bool(later), now),
                before=finding(entry.time, _score_before(scores, wait)),
                after=after,
            )
        )
    return effects


def _score_before(scores: Sequence[Assessment], wait: Reminder) -> Assessment | None:
    end = min(wait.time + _ENTERED_LATE_WITHIN, wait.counts_from)
    earlier = [score for score in scores if wait.time - _SCORE_BEFORE_WITHIN <= score.time < end]
    return earlier[-1] if earlier else None


def _reassessment(
    entry: Intervention, stay: Stay, is_scored: bool, now: datetime
) -> Literal["waiting", "overdue", "done"] | None:
    if entry.reminder is None:
        return None
    if is_scored:
        return "done"
    if stay.discharged_at:
        return None
    return "overdue" if entry.reminder.due <= now else "waiting"
