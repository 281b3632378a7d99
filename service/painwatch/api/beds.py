"""Beds: their settings, and their state now."""

from datetime import datetime

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from painwatch.api.access import Admin, Reader
from painwatch.api.pages import Page
from painwatch.core.reading import Status
from painwatch.monitor.live import LiveBed, View
from painwatch.monitor.options import BedOptions
from painwatch.monitor.ward import NoSuchBedError
from painwatch.service import Service
from painwatch.store import beds, episodes, stays
from painwatch.store.beds import Bed, Pause
from painwatch.store.credentials import Name
from painwatch.store.stays import Stay
from painwatch.store.tables import alarms as alarms_table
from painwatch.store.tables import beds as table
from painwatch.store.tables import stays as stays_table
from painwatch.times import Time, now

router = APIRouter(prefix="/v1/beds", tags=["beds"])


class BedSettings(BedOptions):
    model_config = ConfigDict(strict=True)

    ward: Name | None = None


class Declared(BaseModel):
    declared_at: Time
    declared_by: str


class BedState(BedOptions, View):
    bed: str
    ward: str | None
    stay: Stay | None = Field(description="The latest, even when it is over")
    pause: Pause | None
    resting_face: Declared | None = Field(description="Set while a nurse's declaration holds")
    listening: bool = Field(description="Whether anybody would get its pain alarm at once")

    @classmethod
    def of(cls, service: Service, live: LiveBed, time: datetime | None = None) -> "BedState":
        bed, view = live.bed, service.ward.view(live)
        paused = bed.occupied and bed.paused(time or now())
        if paused or (bed.stay and not bed.occupied):
            view = View(status=Status.PAUSED if paused else Status.DISCHARGED)
        return cls(
            **vars(bed.options),
            **vars(view),
            bed=bed.name,
            ward=bed.ward,
            stay=bed.stay,
            pause=bed.pause if paused else None,
            resting_face=bed.resting and Declared(**vars(bed.resting)),
            listening=service.heard(bed),
        )


@router.get("")
async def list_beds(caller: Reader, ward: Name | None = None) -> Page[BedState]:
    """Every bed's state now. The level is null whenever the face is not being scored."""
    service, time = caller.service, now()
    return Page[BedState](
        items=[
            BedState.of(service, live, time)
            for _, live in sorted(service.ward.beds.items())
            if caller.credential.sees(live.bed.ward) and ward in (None, live.bed.ward)
        ]
    )


@router.get("/{bed}")
async def get_bed(bed: Name, caller: Reader) -> BedState:
    return BedState.of(caller.service, await caller.bed(bed))


@router.put("/{bed}")
async def put_bed(bed: Name, settings: BedSettings, caller: Admin) -> BedState:
    """Creates a bed, or changes the fields given. Giving `region` picks the patient anew."""
    given = {field: getattr(settings, field) for field in settings.model_fields_set}

    def configure(connection: Connection, before: Bed) -> Bed:
        if before.version and not caller.credential.sees(before.ward):
            raise NoSuchBedError(bed)
        if not caller.credential.sees(ward := given.get("ward", before.ward)):
            raise HTTPException(403, "give the bed one of this token's wards")
        options = before.options.model_copy(update={k: v for k, v in given.items() if k != "ward"})
        stay = before.stay
        if ward != before.ward and stay and before.occupied:
            stay = stays.change(connection, stay, ward=ward)
            episodes.move(connection, bed, ward)
        changes = settings.model_dump(mode="json", exclude_unset=True)
        caller.record(connection, "configure_bed", bed, ward, **changes)
        return before.but(ward=ward, options=options, stay=stay)

    live = await caller.service.ward.change(bed, configure, create=True)
    if "region" in given:
        live.aim()
    return BedState.of(caller.service, live)


@router.delete("/{bed}", status_code=204)
async def delete_bed(bed: Name, caller: Admin) -> None:
    """Only a bed with nothing recorded: discharge its patient and erase its stays first."""

    def delete(connection: Connection) -> None:
        if not (found := beds.named(connection, bed)) or not caller.credential.sees(found.ward):
            raise NoSuchBedError(bed)
        c = stays_table.c
        used = c.discharged_at.is_(None) | (c.discharged_at != c.admitted_at)
        alarmed = connection.scalar(alarms_table.select().where(alarms_table.c.bed == bed).limit(1))
        if alarmed or stays.find(connection, c.bed == bed, used, limit=1):
            raise HTTPException(409, "the bed has stays: erase them first")
        connection.execute(stays_table.delete().where(c.bed == bed))
        connection.execute(table.delete().where(table.c.name == bed))
        caller.record(connection, "delete_bed", bed, found.ward)

    await caller.service.store.write(delete)
    await caller.service.ward.refresh()
