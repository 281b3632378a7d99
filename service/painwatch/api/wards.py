"""Wards, and the settings that hold for all their beds."""

from fastapi import APIRouter

from painwatch.api import parts
from painwatch.api.access import Admin, Reader
from painwatch.api.pages import Page
from painwatch.core.fields import Name
from painwatch.core.ward import WardSettings
from painwatch.store import retention, wards
from painwatch.store.wards import WardState
from painwatch.times import now

router = APIRouter(prefix="/v1/wards", tags=["wards"])


@router.get("")
async def list_wards(caller: Reader, store: parts.Store) -> Page[WardState]:
    """Every ward that has a bed or settings of its own."""
    return Page(items=await store.read(wards.search, caller))


@router.get("/{ward}")
async def get_ward(ward: Name, caller: Reader, store: parts.Store) -> WardState:
    """One ward."""
    return await store.read(wards.get, caller, ward)


@router.put("/{ward}")
async def put_ward(
    ward: Name,
    settings: WardSettings,
    caller: Admin,
    store: parts.Store,
    upkeep: parts.Upkeep,
    known: parts.Ward,
) -> WardState:
    """Changes the fields given. Giving `mode` sets that of every bed in the ward."""
    given = {name: getattr(settings, name) for name in settings.model_fields_set}
    state, beds = await store.write(wards.configure, caller, ward, now(), given)
    known.load(beds)
    if given.get("store_pictures") is False:
        await upkeep.call(retention.delete_unwanted_pictures)
    return state
