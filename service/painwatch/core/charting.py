"""Interventions, their reminders to reassess, and what a stay's latest score has revealed."""

from datetime import datetime, timedelta
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from painwatch.core.assessment import Scale
from painwatch.times import Time

SHOWN_FOR = timedelta(minutes=5)
"""In a blind ward, the estimate is shown for this long after a score or a pain alarm."""


class Reminder(BaseModel):
    """A reassessment that an intervention asks for."""

    what: str
    time: Time = Field(description="Of the intervention")
    due: Time

    @property
    def counts_from(self) -> datetime:
        """An earlier score is too soon to show what the intervention did."""
        return self.time + (self.due - self.time) / 2


class Intervention(BaseModel):
    """Something that was done against pain, such as a dose or a turn. It is never rewritten."""

    model_config = ConfigDict(frozen=True)

    id: int | None = None
    stay: int | None = None
    by: str
    time: Time = Field(description="When it was done")
    recorded_at: Time = Field(description="When it was entered")
    what: str
    reassess_minutes: float | None = None
    taken_back_at: Time | None = Field(None, description="Set if it was entered by mistake")
    taken_back_by: str | None = None

    @property
    def reminder(self) -> Reminder | None:
        """The reassessment that it asks for, if it does."""
        if self.reassess_minutes is None or self.taken_back_at:
            return None
        due = self.time + timedelta(minutes=self.reassess_minutes)
        return Reminder(what=self.what, time=self.time, due=due)


class LastScore(BaseModel):
    """A stay's latest bedside score."""

    scale: Scale
    score: int
    time: Time


class Charting(BaseModel):
    """As much of a stay's entries as its present state depends on."""

    model_config = ConfigDict(frozen=True)

    last_score: LastScore | None = None
    shown_until: Time | None = None
    """In a blind ward, the estimates up to this time have been revealed."""
    reminders: list[Reminder] = []
    """Those that no score has met, with the soonest first."""

    def after_score(self, score: LastScore) -> Self:
        """Returns it with a score, which may be older than the latest."""
        if self.last_score and self.last_score.time > score.time:
            return self
        reminders = [each for each in self.reminders if each.counts_from > score.time]
        return self.model_copy(update={"last_score": score, "reminders": reminders})

    def after_reminder(self, reminder: Reminder) -> Self:
        """Returns it with a reminder, unless a score has met that already."""
        if self.last_score and self.last_score.time >= reminder.counts_from:
            return self
        reminders = sorted([*self.reminders, reminder], key=lambda each: each.due)
        return self.model_copy(update={"reminders": reminders})

    def revealed(self, time: datetime) -> Self:
        """Returns it with the estimate shown from `time` on, for a while."""
        until = max(time + SHOWN_FOR, self.shown_until or time)
        return self.model_copy(update={"shown_until": until})
