"""Stays: listing, naming, moving and erasing them."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from painwatch.api import parts
from painwatch.api.access import Admin, Nurse, Reader
from painwatch.api.pages import Cursor, Id, Limit, Page, page_of
from painwatch.core.bed import Stay
from painwatch.core.fields import Name, Patient
from painwatch.store import care, retention, stays
from painwatch.times import now

router = APIRouter(prefix="/v1/stays", tags=["stays"])


class StayChange(BaseModel):
    """What to change. A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    patient: Patient | None = Field(None, description="Null makes the stay anonymous")
    bed: Name | None = Field(None, description="The bed that the patient has moved to")


@router.get("")
async def list_stays(
    caller: Reader,
    store: parts.Store,
    bed: Name | None = None,
    patient: Patient | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Stay]:
    """Newest first."""
    patients = [patient] if patient else None
    return page_of(await store.read(stays.search, caller, bed, patients, cursor, limit + 1), limit)


@router.get("/{id}")
async def get_stay(id: Id, caller: Reader, store: parts.Store) -> Stay:
    """One stay, with the bed that it is in now."""
    return await store.read(stays.get, caller, id)


@router.patch("/{id}")
async def change_stay(
    id: Id, body: StayChange, caller: Nurse, store: parts.Store, known: parts.Ward
) -> Stay:
    """Names or moves a stay. Its history, baseline, limits, pause and alarms stay with it."""
    fields = body.model_dump(exclude_unset=True)
    stay, changed_beds = await store.write(care.change_stay, caller, id, now(), fields)
    known.load(changed_beds)
    return stay


@router.delete("/{id}", status_code=204)
async def erase_stay(
    id: Id,
    caller: Admin,
    store: parts.Upkeep,
    hub: parts.Hub,
    coordinator: parts.Coordinator,
    keep_on_disk: parts.KeepOnDisk,
) -> None:
    """Deletes a discharged stay with its readings, alarms, pictures and events, for good."""
    await store.call(retention.erase_stay, caller, id)
    hub.forget_recent()
    await coordinator.refresh()
    await keep_on_disk()
