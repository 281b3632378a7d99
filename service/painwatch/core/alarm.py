"""An alarm, as everyone outside sees it."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from painmodels.labels import Level
from painwatch.core.changes import Cause, Kind, Raised
from painwatch.times import Time

LAST_STEP = 3

_WORDS = {
    Cause.HIGH_VAS: "Lasting high pain estimate",
    Cause.CAMERA_LOST: "Camera lost",
    Cause.UNSCORED: "Frames not scored",
    Cause.OVERLOADED: "Server overloaded",
    Cause.FROZEN: "Picture frozen",
    Cause.OUT_OF_SIGHT: "Face out of sight",
    Cause.UNDELIVERED: "Alarms are not being delivered",
}


WHOLE = BeforeValidator(lambda n: int(n) if isinstance(n, float) and n.is_integer() else n)
"""For a strict integer: in JSON, 9.0 is one too."""


class State(StrEnum):
    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class Assessment(BaseModel):
    """What a nurse found."""

    model_config = ConfigDict(extra="forbid")

    note: Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")] | None = None
    verdict: Literal["true_alarm", "false_alarm"] | None = None
    nurse_score: Annotated[int, Field(ge=0, le=10, strict=True), WHOLE] | None = None


class _Raising(BaseModel):
    id: int | None = Field(description="Null until the alarm is stored")
    uid: str = Field(description="The same before and after it is stored")
    stored: bool = Field(True, description="False only while the database is down")
    bed: str
    ward: str | None
    stay: int | None
    patient: str | None
    kind: Kind
    cause: Cause
    detail: str | None = Field(description="The destination, for `delivery_failing`")
    state: State
    time: Time
    frame: int | None = Field(description="The frame that raised it")
    level: Level | None = Field(description="The highest of the episode")
    vas: float | None = Field(description="The highest of the episode, to within one point")
    signs: dict[str, float] | None = Field(description="Action units above rest, from 0 to 1")
    bundle: str
    escalation: int = Field(0, description="The step that it has reached")
    escalates_at: Time | None = None
    silenced_until: Time | None = None
    ended_at: Time | None = None
    acknowledged_at: Time | None = None
    acknowledged_by: str | None = None


class Alarm(Assessment, _Raising):
    model_config = ConfigDict(extra="ignore")

    @property
    def words(self) -> str:
        return _WORDS.get(self.cause) or f"{str(self.level).capitalize()} pain"

    @property
    def medium(self) -> bool:
        """Of IEC 60601-1-8's priorities, high is kept for danger to life. The others are low."""
        return self.level in (Level.MODERATE, Level.SEVERE) or self.escalation > 0

    def is_outgrown_by(self, change: Raised, remind_seconds: float) -> bool:
        """Whether pain is worse than the nurse answered, or has lasted long since."""
        if not (self.acknowledged_at and self.level and change.level):
            return False
        waited = change.time - self.acknowledged_at >= timedelta(seconds=remind_seconds)
        return change.level.rank > self.level.rank or (waited and change.evidence is not None)

    def worsening(self, change: Raised) -> dict[str, object]:
        worse: dict[str, object] = {}
        if change.level and self.level and change.level.rank > self.level.rank:
            worse["level"] = change.level
        if (change.vas or 0) > (self.vas or 0):
            worse["vas"] = change.vas
        return worse
