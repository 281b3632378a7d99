"""What a nurse does at a bed: admit, discharge, pause, and declare a resting face."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection

from painmodels.labels import Level
from painwatch.api.access import Nurse
from painwatch.api.beds import BedState
from painwatch.monitor.levels import grade
from painwatch.store import episodes, stays
from painwatch.store.beds import Bed, Pause, Reason, Resting
from painwatch.store.credentials import Name
from painwatch.times import now

router = APIRouter(prefix="/v1/beds/{bed}", tags=["care"])

Patient = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f]+$", max_length=128)]


class Admission(BaseModel):
    model_config = ConfigDict(extra="forbid")

    patient: Patient | None = Field(None, description="An opaque reference; never a name")


class Pausing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reason: Reason = "care"
    minutes: float = Field(15, gt=0, le=480, strict=True)


def _discharged(connection: Connection, bed: Bed) -> Bed:
    if not bed.stay or not bed.occupied:
        return bed
    stay = stays.change(connection, bed.stay, discharged_at=(time := now()))
    episodes.stop_watching(connection, bed := bed.but(stay=stay, resting=None, pause=None), time)
    return bed


@router.post("/admit")
async def admit(bed: Name, caller: Nurse, admission: Admission | None = None) -> BedState:
    """Begins a stay, with a fresh baseline and no history. It ends an anonymous one."""
    patient = admission.patient if admission else None

    def begin(connection: Connection, before: Bed) -> Bed:
        if before.stay and before.occupied and before.stay.patient:
            if before.stay.patient == patient:
                return before
            raise HTTPException(409, "another patient is in this bed: discharge them first")
        empty = _discharged(connection, before)
        return empty.but(stay=stays.begin(connection, bed, empty.ward, patient), resting=None)

    return BedState.of(caller.service, await caller.change_bed(bed, "admit", begin))


@router.post("/discharge")
async def discharge(bed: Name, caller: Nurse) -> BedState:
    """Ends the stay and closes its alarms. Frames are not analysed until the next admission."""
    return BedState.of(caller.service, await caller.change_bed(bed, "discharge", _discharged))


@router.post("/pause")
async def pause(bed: Name, caller: Nurse, asked: Pausing | None = None) -> BedState:
    """For a time, nothing is analysed, stored or raised. An unanswered alarm still needs one."""
    asked, time = asked or Pausing(), now()
    until = time + timedelta(minutes=asked.minutes)
    pause = Pause(reason=asked.reason, until=until, by=caller.credential.name)

    def begin(connection: Connection, before: Bed) -> Bed:
        if before.stay and not before.occupied:
            raise HTTPException(409, "no patient is in this bed")
        stay = before.stay or stays.begin(connection, bed, before.ward, None)
        episodes.stop_watching(connection, paused := before.but(pause=pause, stay=stay), time)
        return paused

    live = await caller.change_bed(bed, "pause", begin, **asked.model_dump())
    return BedState.of(caller.service, live)


@router.delete("/pause")
async def resume(bed: Name, caller: Nurse) -> BedState:
    live = await caller.change_bed(bed, "resume", lambda _, before: before.but(pause=None))
    return BedState.of(caller.service, live)


@router.post("/resting-face")
async def declare_resting_face(bed: Name, caller: Nurse) -> BedState:
    """Takes the face of the last three seconds as this patient's face without pain."""
    live = await caller.bed(bed)
    if not (face := caller.service.ward.face_now(live)):
        raise HTTPException(409, "the face has not been seen in the last 3 s")
    if grade(face.odds)[0] is Level.SEVERE:
        raise HTTPException(
            409, "the face reads as severe pain; as a resting face it would hide all"
        )
    resting, stay = (
        Resting(face=face, declared_at=now(), declared_by=caller.credential.name),
        live.bed.stay,
    )

    def declare(_: Connection, before: Bed) -> Bed:
        if before.stay != stay:
            raise HTTPException(409, "the patient has just changed")
        return before.but(resting=resting)

    return BedState.of(
        caller.service, await caller.change_bed(bed, "declare_resting_face", declare)
    )


@router.delete("/resting-face")
async def withdraw_resting_face(bed: Name, caller: Nurse) -> BedState:
    """Forgets the declared and the learned resting face."""
    live = await caller.change_bed(bed, "withdraw_resting_face", lambda _, b: b.but(resting=None))
    live.rest()
    return BedState.of(caller.service, live)
