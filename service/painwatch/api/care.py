"""What a nurse does at a bed: admit, discharge, pause, adjust limits, answer its questions.

Each request can say which `stay` it means, and gets 409 if another is in the bed by then.
"""

from dataclasses import dataclass
from typing import Annotated, Self

from fastapi import APIRouter, Depends
from pydantic import BaseModel, ConfigDict, Field, model_validator

from painwatch.api import parts
from painwatch.api.access import Nurse
from painwatch.api.beds import BedState, BedStates
from painwatch.api.pages import BodyId, StayId
from painwatch.core import actions
from painwatch.core.bed import PauseReason
from painwatch.core.fields import Name, Patient
from painwatch.core.limits import Limits
from painwatch.store import care
from painwatch.times import now

router = APIRouter(prefix="/v1/beds/{bed}", tags=["care"])


class AboutStay(BaseModel):
    """A request's body can name its stay, as its query can."""

    model_config = ConfigDict(extra="forbid")

    stay: BodyId | None = None

    def stay_or(self, in_query: int | None) -> int | None:
        """Returns the stay that the body names, or else the one that the query does."""
        return in_query if self.stay is None else self.stay


class Admission(AboutStay):
    """Who is admitted."""

    patient: Patient | None = Field(None, description="An opaque reference; never a name")


class Pausing(AboutStay):
    """Why a bed is paused, and for how long."""

    reason: PauseReason = "care"
    minutes: float = Field(15, gt=0, le=480, strict=True)


class RestAnswer(AboutStay):
    """A nurse's word on the face of the last few seconds."""

    at_rest: bool = Field(
        True, strict=True, description="False if this is not how the patient looks without pain"
    )


class SamePatientAnswer(AboutStay):
    """A nurse's word on the face in question."""

    same: bool = Field(strict=True, description="False ends the stay, and begins the next")
    patient: Patient | None = Field(None, description="The next patient's reference, if not `same`")

    @model_validator(mode="after")
    def _names_only_the_next(self) -> Self:
        if self.same and self.patient:
            raise ValueError("`patient` names the next patient, so `same` must be false")
        return self


class StayLimits(Limits, AboutStay):
    """The limits to change for this stay. Those that are left out stay as they are."""

    model_config = ConfigDict(strict=True)


@dataclass(frozen=True)
class _Bedside:
    """One nurse's request at one bed."""

    bed: str
    stay: int | None
    nurse: Nurse
    store: parts.Store
    states: BedStates

    async def do(
        self, action: actions.Action, body: AboutStay | None = None, /, **detail: object
    ) -> BedState:
        """Carries out an action, with `detail` for the audit log, and returns the bed's state."""
        stay = (body or AboutStay()).stay_or(self.stay)
        bed = await self.store.write(care.act, self.nurse, self.bed, stay, action, detail)
        return self.states.after_change(bed)


async def _bedside(
    bed: Name, nurse: Nurse, store: parts.Store, states: BedStates, stay: StayId = None
) -> _Bedside:
    return _Bedside(bed, stay, nurse, store, states)


Bedside = Annotated[_Bedside, Depends(_bedside)]


@router.post("/admit")
async def admit(bedside: Bedside, body: Admission | None = None) -> BedState:
    """Begins a stay with a fresh baseline. If an anonymous one is open, `patient` just names it."""
    body = body or Admission()
    return await bedside.do(actions.Admit(now(), body.patient), body)


@router.post("/discharge")
async def discharge(bedside: Bedside, body: AboutStay | None = None) -> BedState:
    """Ends the stay and closes its alarms. Frames are not analysed until the next admission."""
    return await bedside.do(actions.Discharge(now()), body)


@router.post("/pause")
async def pause(bedside: Bedside, body: Pausing | None = None) -> BedState:
    """For a time, nothing is analysed or raised. An unanswered pain alarm still needs a nurse."""
    body = body or Pausing()
    action = actions.BeginPause(now(), bedside.nurse.name, body.reason, body.minutes)
    return await bedside.do(action, body, reason=body.reason, minutes=body.minutes)


@router.delete("/pause")
async def resume(bedside: Bedside) -> BedState:
    """Ends a pause early."""
    return await bedside.do(actions.Resume(now()))


@router.put("/limits")
async def adjust_limits(bedside: Bedside, body: StayLimits) -> BedState:
    """Changes alarm limits for this stay alone. They end with it."""
    limits = body.model_dump(exclude_unset=True, exclude={"stay"})
    return await bedside.do(actions.AdjustLimits(now(), limits), body, **limits)


@router.delete("/limits")
async def reset_limits(bedside: Bedside) -> BedState:
    """Goes back to the bed's own limits."""
    return await bedside.do(actions.AdjustLimits(now(), None), reset=True)


@router.post("/resting-face")
async def declare_resting_face(
    bedside: Bedside,
    coordinator: parts.Coordinator,
    known: parts.Ward,
    body: RestAnswer | None = None,
) -> BedState:
    """Takes the face of the last three seconds as this patient's face without pain, or as not."""
    if body and not body.at_rest:
        return await bedside.do(actions.DenyRestingFace(now()), body)
    live = await coordinator.bed(bedside.nurse, bedside.bed)
    face = known.resting_face(live)
    action = actions.DeclareRestingFace(now(), bedside.nurse.name, face, live.bed.stay_id)
    return await bedside.do(action, body)


@router.delete("/resting-face")
async def withdraw_resting_face(bedside: Bedside) -> BedState:
    """Forgets the learned resting face, the declared one, and those of false alarms."""
    return await bedside.do(actions.WithdrawRestingFace(now()))


@router.post("/same-patient")
async def say_whose_face(
    bedside: Bedside, coordinator: parts.Coordinator, known: parts.Ward, body: SamePatientAnswer
) -> BedState:
    """Says whether the face that the bed asks about is the same patient's, or the next one's."""
    live = await coordinator.bed(bedside.nurse, bedside.bed)
    in_question = known.view(live).face_in_question
    if body.same:
        return await bedside.do(actions.ConfirmPatient(now(), in_question), body)
    return await bedside.do(actions.ChangePatient(now(), in_question, body.patient), body)


@router.delete("/same-patient")
async def choose_patient_anew(bedside: Bedside) -> BedState:
    """For when the wrong face is scored: forgets it, and the baseline that was learned from it."""
    return await bedside.do(actions.ChoosePatientAnew(now()))
