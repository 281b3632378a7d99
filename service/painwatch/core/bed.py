"""A bed's record: all that is stored about its present state."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from painwatch.core.alarm import Alarm, Episode
from painwatch.core.baseline import Baseline, Standing
from painwatch.core.charting import Charting
from painwatch.core.limits import BedOptions
from painwatch.core.reading import Unwatched
from painwatch.core.resting import Corrections, Declaration, RestingFace
from painwatch.core.sight import STRANGER_SECONDS, Sight
from painwatch.core.ward import WardRules
from painwatch.times import Time

PauseReason = Literal["washing", "care", "away", "other"]

NEW_STAY = 0
"""The id of a stay that the store has not numbered yet."""


class Stay(BaseModel):
    """One patient's time under watch, from admission to discharge."""

    model_config = ConfigDict(frozen=True)

    id: int
    bed: str
    ward: str | None
    patient: str | None = Field(description="The hospital's own reference; null if anonymous")
    admitted_at: Time
    discharged_at: Time | None = None
    moved_at: Time | None = Field(None, exclude=True)
    """When it last came to another bed. The audit log shows that to staff."""


class Pause(BaseModel):
    """A time in which a nurse does not want the bed watched."""

    reason: PauseReason
    since: Time
    until: Time
    by: str


class Gap(BaseModel):
    """A time in a stay with no readings at all."""

    model_config = ConfigDict(frozen=True)

    stay: int
    reason: Unwatched
    since: Time
    until: Time | None = Field(None, description="Null while it lasts")


class WhoseFace(BaseModel):
    """A nurse's latest word on who the patient is. The bed's owner acts on it once."""

    time: Time
    confirms: bool
    """True takes the face in question as the patient's. False has the patient chosen anew."""


class Owner(BaseModel):
    """The one server whose findings count for a bed."""

    server: str
    claim: str
    """New each time that a server takes the bed, so that an earlier turn's findings stand out."""
    since: Time


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """What a bed's owner saves, so that the next owner can go on from there."""

    stay: int
    bed: str
    claim: str
    bundle: str
    time: datetime
    revision: int
    """The bed's `baseline_revision` when it was saved."""
    baseline: Baseline
    sight: Sight


@dataclass(frozen=True)
class Bed:
    """The record. Everything from `stay` to `checkpoints` moves and ends with the stay."""

    name: str
    ward: str | None = None
    options: BedOptions = field(default_factory=BedOptions)
    rules: WardRules = field(default_factory=WardRules)
    """Those of its ward."""
    owner: Owner | None = None
    vacant: bool = False
    """Whether it has no stay, and its camera may open no anonymous one."""
    version: int = 0
    """Grows with each stored change."""

    stay: Stay | None = None
    """The latest, even when it is over."""
    stay_limits: dict[str, Any] = field(default_factory=dict)
    pause: Pause | None = None
    resting: Declaration | None = None
    corrections: Corrections = field(default_factory=Corrections)
    baseline_revision: int = 0
    """Grows whenever a nurse replaces the baseline, which outdates all that was learned."""
    whose_face: WhoseFace | None = None
    charting: Charting = field(default_factory=Charting)
    episode: Episode | None = None
    """The episode that is going on."""
    gap: Gap | None = None
    """The gap that is going on, unless it is a pause."""
    checkpoints: tuple[Checkpoint, ...] = ()
    """One for each bundle that has watched the stay."""

    alarms: tuple[Alarm, ...] = ()
    """Those that are not resolved, oldest first."""

    @cached_property
    def limits(self) -> BedOptions:
        """The options in force: the bed's own, with what a nurse has adjusted for the stay."""
        return self.options.model_copy(update=self.stay_limits)

    @cached_property
    def less_sensitive(self) -> list[str]:
        """The names of the limits in force that are laxer than the defaults."""
        return self.limits.laxer_than_default()

    @cached_property
    def vouched_faces(self) -> list[RestingFace]:
        """The faces that nurses have said are free of pain, whichever bundle measured them."""
        faces = list(self.corrections.false_alarms.values())
        if self.resting:
            faces.append(self.resting.face)
        return faces

    def asks_about_rest(self, standing: Standing | None) -> bool:
        """Whether a nurse should say if the face that only looks tense is the patient at rest."""
        is_open = self.episode is None and not self.corrections.not_at_rest
        return standing is Standing.TENSE and is_open

    def asks_whose_face(self, face_in_question: bool, time: datetime) -> bool:
        """Whether a nurse should say if the patient has changed.

        Just after an answer or an admission, what the owner last saw is out of date.
        """
        if not face_in_question or self.stay is None or not self.is_watched(time):
            return False
        since = self.whose_face.time if self.whose_face else self.stay.admitted_at
        return time - since >= timedelta(seconds=STRANGER_SECONDS / 2)

    def hidden_since(self, time: datetime) -> datetime | None:
        """Returns from when a blind ward hides the stay's estimates, or None while it shows all."""
        if not self.rules.blind or self.stay is None or not self.occupied:
            return None
        if any(alarm.kind == "pain" and not alarm.shadow for alarm in self.alarms_of_stay()):
            return None
        since = self.charting.shown_until or self.stay.admitted_at
        return since if since <= time else None

    @property
    def in_shadow(self) -> bool:
        """Whether its alarms are only stored."""
        return self.options.mode == "shadow"

    @property
    def stay_id(self) -> int | None:
        """The id of the latest stay."""
        return self.stay.id if self.stay else None

    @property
    def claim(self) -> str | None:
        """The claim of the present owner."""
        return self.owner.claim if self.owner else None

    @property
    def occupied(self) -> bool:
        """Whether a stay is open."""
        return self.stay is not None and self.stay.discharged_at is None

    @property
    def awaits_first_stay(self) -> bool:
        """Whether a camera, a pause or an assessment opens an anonymous stay by itself."""
        return self.stay is None and not self.vacant

    def is_owned_by(self, server: str) -> bool:
        """Whether that server watches it."""
        return self.owner is not None and self.owner.server == server

    def is_paused(self, time: datetime) -> bool:
        """Whether a pause is in force."""
        return self.pause is not None and time < self.pause.until

    def is_watched(self, time: datetime) -> bool:
        """Whether it must either be scored or have a technical alarm."""
        return self.occupied and not self.is_paused(time)

    def alarm(self, uid: str) -> Alarm:
        """Returns the alarm with that uid."""
        return next(alarm for alarm in self.alarms if alarm.uid == uid)

    def unanswered_pain(self) -> Alarm | None:
        """Returns the pain alarm that repeats join."""
        for alarm in reversed(self.alarms):
            if alarm.is_unanswered_pain and alarm.stay == self.stay_id:
                return alarm
        return None

    def alarms_of_stay(self) -> list[Alarm]:
        """Returns the latest stay's alarms. An earlier one may have left one unanswered."""
        return [alarm for alarm in self.alarms if self.stay and alarm.stay == self.stay.id]
