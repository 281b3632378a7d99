"""Beds: their settings, their state now, and their history."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from painmodels.runtime.labels import Level
from painwatch.api.access import Admin, Nurse, Reader
from painwatch.api.pages import LARGEST, Cursor, Page
from painwatch.monitor.bed import NotRestingError
from painwatch.monitor.options import BedOptions
from painwatch.monitor.reading import Status
from painwatch.monitor.ward import LiveBed
from painwatch.service import Service
from painwatch.store import alarms, beds, readings
from painwatch.store.beds import Bed, Resting
from painwatch.store.credentials import Name
from painwatch.times import Time, now

router = APIRouter(prefix="/v1/beds", tags=["beds"])


class BedSettings(BedOptions):
    ward: Name | None = None


class Declared(BaseModel):
    declared_at: Time
    declared_by: str


class BedState(BedSettings):
    bed: str
    status: Status | Literal["no_camera", "not_scored"]
    level: Level | None = None
    score: float | None = None
    vas: float | None = None
    frame: int | None = None
    time: Time | None = None
    resting_face: Declared | None = Field(None, description="Set while a nurse's declaration holds")

    @classmethod
    def of(cls, live: LiveBed) -> "BedState":
        bed = live.bed
        state: dict[str, Any] = {"status": "not_scored" if live.streaming else "no_camera"}
        if seen := live.reading:
            state = {
                "status": seen.status,
                "level": seen.level,
                "score": seen.score,
                "vas": seen.vas,
            }
            state |= {"frame": seen.stamp.frame, "time": seen.stamp.time}
        if bed.resting:
            state["resting_face"] = bed.resting.model_dump(exclude={"face"})
        return cls(bed=bed.name, ward=bed.ward, **dict(bed.options), **state)


async def change_bed(service: Service, name: str, **changes: object) -> LiveBed:
    """Stores first, so that what the server acts on is what a restart would find."""
    async with service.changing_beds:
        live = service.ward.beds.get(name)
        before = live.bed if live else Bed(name=name)
        bed = before.model_copy(update=changes)

        def save(connection: Connection) -> None:
            beds.save(connection, bed)
            if bed.ward != before.ward:
                alarms.move(connection, name, bed.ward)

        await service.write(save)
        return service.ward.put(bed)


@router.get("")
async def list_beds(caller: Reader, ward: Name | None = None) -> Page[BedState]:
    """Every bed's state now. The level is null whenever the face is not being scored."""
    return Page(
        items=[
            BedState.of(live)
            for _, live in sorted(caller.service.ward.beds.items())
            if caller.credential.sees(live.bed.ward) and ward in (None, live.bed.ward)
        ]
    )


@router.get("/{bed}")
async def get_bed(bed: Name, caller: Reader) -> BedState:
    return BedState.of(caller.bed(bed))


@router.put("/{bed}")
async def put_bed(bed: Name, settings: BedSettings, caller: Admin) -> BedState:
    """Creates a bed, or changes the fields given. Giving `region` picks the patient anew."""
    given = {field: getattr(settings, field) for field in settings.model_fields_set}
    before = caller.bed(bed).bed if bed in caller.service.ward.beds else Bed(name=bed)
    ward = given.pop("ward", before.ward)
    if not caller.credential.sees(ward):
        raise HTTPException(403, "give the bed one of this token's wards")
    options = before.options.model_copy(update=given)
    live = await change_bed(caller.service, bed, ward=ward, options=options)
    if given:
        live.monitor.configure(options)
    return BedState.of(live)


@router.post("/{bed}/resting-face")
async def declare_resting_face(bed: Name, caller: Nurse) -> BedState:
    """Takes the face of the last three seconds as this patient's face without pain."""
    live = caller.bed(bed)
    try:
        face = live.monitor.face_now(live.clock.at(time.monotonic()))
    except NotRestingError as refusal:
        raise HTTPException(409, str(refusal)) from None
    resting = Resting(face=face, declared_at=now(), declared_by=caller.credential.name)
    await change_bed(caller.service, bed, resting=resting)
    live.monitor.rest(face)
    return BedState.of(live)


@router.delete("/{bed}/resting-face")
async def withdraw_resting_face(bed: Name, caller: Nurse) -> BedState:
    """Forgets the declared and the learned resting face: do this when the patient changes."""
    live = caller.bed(bed)
    await change_bed(caller.service, bed, resting=None)
    live.monitor.rest(None)
    return BedState.of(live)


@router.get("/{bed}/readings")
async def list_readings(
    bed: Name,
    caller: Reader,
    since: Time | None = None,
    until: Time | None = None,
    step: Annotated[int, Query(ge=1, le=86_400, description="Seconds a row")] = 1,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    cursor: Cursor = None,
) -> Page[readings.Period]:
    """History, oldest first. Seconds in which no frame came have no row."""
    caller.bed(bed)
    start = max(cursor or 0, since.timestamp() if since else 0)
    end = until.timestamp() if until else LARGEST
    rows, more = await caller.service.read(
        lambda c: readings.history(c, bed, start, end, step, limit)
    )
    return Page(items=rows, next=None if more is None else str(more))
