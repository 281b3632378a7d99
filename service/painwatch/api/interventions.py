"""What nurses do against pain, and what comes of it."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, StringConstraints

from painwatch.api import parts
from painwatch.api.access import Nurse, Reader
from painwatch.api.care import AboutStay
from painwatch.api.pages import Cursor, Id, Limit, OptionalTime, Page, StayId, page_of
from painwatch.core.charting import Intervention
from painwatch.core.fields import Name
from painwatch.pilot import effects
from painwatch.pilot.effects import USUAL_REASSESS_MINUTES, Effect
from painwatch.store import entries, interventions, stays
from painwatch.times import now

router = APIRouter(prefix="/v1/beds/{bed}/interventions", tags=["care"])

_What = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\x00]*$"),
]


class Done(AboutStay):
    """What was done."""

    what: _What
    time: OptionalTime = Field(None, description="When it was done, if that was not now")
    reassess_minutes: float | None = Field(
        USUAL_REASSESS_MINUTES, gt=0, le=1440, strict=True, description="Null sets no reminder"
    )


@router.post("", status_code=201)
async def add_intervention(
    bed: Name,
    body: Done,
    caller: Nurse,
    store: parts.Store,
    known: parts.Ward,
    stay: StayId = None,
) -> Intervention:
    """Enters it under the caller's name. The bed's `reassess` has its reminder until a score."""
    time = now()
    entry = Intervention(
        by=caller.name,
        time=body.time or time,
        recorded_at=time,
        what=body.what,
        reassess_minutes=body.reassess_minutes,
    )
    entry, record = await store.write(entries.intervene, caller, bed, body.stay_or(stay), entry)
    known.load([record])
    return entry


@router.delete("/{id}")
async def take_intervention_back(
    bed: Name, id: Id, caller: Nurse, store: parts.Store, known: parts.Ward
) -> Intervention:
    """For one that was entered by mistake. It stays on record, and its reminder ends."""
    entry, record = await store.write(entries.take_back, caller, bed, Intervention, id, now())
    known.load([record])
    return entry


@router.get("")
async def list_interventions(
    bed: Name,
    caller: Reader,
    store: parts.History,
    stay: StayId = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Effect]:
    """The latest stay's or `stay`'s, newest first, with estimates and scores before and after."""
    found = await store.read(stays.of_bed, caller, bed, stay)
    if found is None:
        return Page(items=[])
    done = await store.read(interventions.of_stay, found.id, cursor, limit + 1)
    return page_of(await store.read(effects.of, found, done, now()), limit)
