"""Nurses' own scores and notes."""

from typing import Annotated, Self

from fastapi import APIRouter
from pydantic import Field, model_validator

from painwatch.api import parts
from painwatch.api.access import Nurse, Reader
from painwatch.api.care import AboutStay
from painwatch.api.pages import BodyId, Cursor, Id, Limit, OptionalTime, Page, StayId, page_of
from painwatch.core.assessment import Assessment, Scale
from painwatch.core.fields import WHOLE_NUMBER, Name, Note
from painwatch.store import assessments, entries, stays
from painwatch.times import now

router = APIRouter(prefix="/v1/beds/{bed}/assessments", tags=["care"])


class Score(AboutStay):
    """A score on a bedside scale."""

    scale: Scale
    score: Annotated[int, Field(strict=True), WHOLE_NUMBER] = Field(
        description="NRS and PAINAD are from 0 to 10, CPOT from 0 to 8, and BPS from 3 to 12"
    )
    note: Note | None = None
    time: OptionalTime = Field(None, description="When it was found, if that was not now")
    alarm: BodyId | None = None

    @model_validator(mode="after")
    def _is_on_its_scale(self) -> Self:
        self.scale.check(self.score)
        return self


@router.post("", status_code=201)
async def add_assessment(
    bed: Name,
    body: Score,
    caller: Nurse,
    store: parts.Store,
    known: parts.Ward,
    stay: StayId = None,
) -> Assessment:
    """Enters a score under the caller's name. To correct one, enter another."""
    time = now()
    entry = Assessment(
        by=caller.name,
        time=body.time or time,
        recorded_at=time,
        scale=body.scale,
        score=body.score,
        note=body.note,
        alarm=body.alarm,
    )
    entry, record = await store.write(entries.assess, caller, bed, body.stay_or(stay), entry)
    known.load([record])
    return entry


@router.delete("/{id}")
async def take_assessment_back(
    bed: Name, id: Id, caller: Nurse, store: parts.Store, known: parts.Ward
) -> Assessment:
    """For a score that was a mistake, as on the wrong bed. It stays on record, marked as such."""
    entry, record = await store.write(entries.take_back, caller, bed, Assessment, id, now())
    known.load([record])
    return entry


@router.get("")
async def list_assessments(
    bed: Name,
    caller: Reader,
    store: parts.Store,
    stay: StayId = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Assessment]:
    """The latest stay's entries or `stay`'s, newest first, with those that came with an answer."""
    found = await store.read(stays.of_bed, caller, bed, stay)
    if found is None:
        return Page(items=[])
    return page_of(await store.read(assessments.of_stay, found.id, cursor, limit + 1), limit)
