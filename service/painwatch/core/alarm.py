"""An alarm and its episodes, as everyone outside sees them."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from painmodels.labels import Level
from painwatch.core.resting import RestingFace
from painwatch.times import Time

LAST_STEP = 3
"""The highest step of escalation."""

Kind = Literal["pain", "technical"]
Verdict = Literal["true_alarm", "false_alarm"]


class Cause(StrEnum):
    """Why an alarm was raised."""

    PAIN = "pain"
    HIGH_VAS = "high_vas"
    CAMERA_LOST = "camera_lost"
    FRAMES_NOT_SCORED = "frames_not_scored"
    OVERLOADED = "overloaded"
    TOO_FEW_FRAMES = "too_few_frames"
    FROZEN = "frozen"
    FACE_OUT_OF_SIGHT = "face_out_of_sight"
    DELIVERY_FAILING = "delivery_failing"

    @property
    def kind(self) -> Kind:
        """Whether it is about the patient or about the monitor."""
        if self in (Cause.PAIN, Cause.HIGH_VAS):
            return "pain"
        return "technical"


class State(StrEnum):
    """Where an alarm is in its life. `raised` means that nobody has answered it."""

    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class EndReason(StrEnum):
    """Why an episode or a fault is over."""

    RELAXED = "relaxed"
    SIGHT_LOST = "sight_lost"
    CALLED_AGAIN = "called_again"
    CLEARED = "cleared"
    PAUSED = "paused"
    MOVED = "moved"
    DISCHARGED = "discharged"
    MODE_CHANGED = "mode_changed"
    WITHDRAWN = "withdrawn"


_TITLES = {
    Cause.HIGH_VAS: "Lasting high pain estimate",
    Cause.CAMERA_LOST: "Camera lost",
    Cause.FRAMES_NOT_SCORED: "Frames not scored",
    Cause.OVERLOADED: "Server overloaded",
    Cause.TOO_FEW_FRAMES: "Camera sends too few frames",
    Cause.FROZEN: "Picture frozen",
    Cause.FACE_OUT_OF_SIGHT: "Face out of sight",
    Cause.DELIVERY_FAILING: "Alarms are not being delivered",
}


class Alarm(BaseModel):
    """One call for a nurse."""

    model_config = ConfigDict(frozen=True)

    id: int | None = Field(None, description="Null until the alarm is stored")
    uid: str = Field(description="The same before and after it is stored")
    stored: bool = Field(True, description="False only while the database is down")
    shadow: bool = Field(False, description="True if it came in shadow mode, and reached nobody")
    bed: str
    ward: str | None
    stay: int | None
    patient: str | None
    kind: Kind
    cause: Cause
    detail: str | None = Field(None, description="The destination, for `delivery_failing`")
    state: State = State.RAISED
    time: Time
    frame: int | None = Field(None, description="The frame that raised it")
    level: Level | None = Field(None, description="The highest so far")
    level_now: Level | None = Field(None, description="The present one; null when it is not known")
    repeats: int = Field(0, description="How many later episodes joined it unanswered")
    vas: float | None = Field(None, description="The highest so far, to within one point")
    signs: dict[str, float] | None = Field(None, description="Action units above rest, 0 to 1")
    face: RestingFace | None = Field(None, exclude=True)
    """What raised it, which stops counting as pain if a nurse marks the alarm false."""
    bundle: str
    escalation: int = Field(0, description="The step that it has reached")
    escalates_at: Time | None = None
    silenced_until: Time | None = None
    ended_at: Time | None = None
    end_reason: EndReason | None = None
    acknowledged_at: Time | None = None
    acknowledged_by: str | None = None
    note: str | None = Field(None, description="The latest; so are `verdict` and `nurse_score`")
    verdict: Verdict | None = None
    nurse_score: int | None = None
    findings_by: dict[str, str] | None = Field(None, description="The author of each of the three")

    @property
    def words(self) -> str:
        """Its title, with what the face shows now if that is something else."""
        title = _TITLES.get(self.cause, f"{str(self.level).capitalize()} pain")
        if self.end_reason is EndReason.SIGHT_LOST:
            return f"{title}, then sight of the face was lost"
        if self.end_reason is EndReason.DISCHARGED and self.kind == "pain":
            return f"{title}, before the discharge"
        if self.cause is Cause.PAIN and self.level_now not in (None, self.level):
            return f"{title}, now {self.level_now}"
        return title

    @property
    def medium(self) -> bool:
        """Whether its IEC 60601-1-8 priority is medium and not low. High is for danger to life."""
        return self.level in (Level.MODERATE, Level.SEVERE) or self.escalation > 0

    @property
    def is_unanswered_pain(self) -> bool:
        """Whether it is a pain alarm that still waits for a nurse."""
        return self.kind == "pain" and self.state is State.RAISED and not self.shadow

    @property
    def is_about_sight(self) -> bool:
        """Whether it says that the bed is not being watched."""
        return self.kind == "technical" and self.cause is not Cause.DELIVERY_FAILING

    def as_unstored(self) -> Self:
        """Returns it marked as ahead of the database."""
        return self.model_copy(update={"stored": False})


class Episode(BaseModel):
    """One spell of pain. It raised its alarm, or joined it while it was unanswered."""

    model_config = ConfigDict(frozen=True)

    alarm: str = Field(description="Its alarm's `uid`")
    number: int = Field(description="0 for the episode that raised the alarm")
    time: Time
    frame: int | None
    level: Level = Field(description="Its highest")
    level_lately: Level = Field(description="The highest of its last `quiet_seconds`")
    vas: float | None
    ended_at: Time | None = None
    end_reason: EndReason | None = None
