"""Replays a ward's days under other limits, and applies or takes back what that finds."""

from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, model_validator

from painwatch.api import parts
from painwatch.api.access import Admin
from painwatch.api.pages import BodyId, Cursor, Id, Page, page_of
from painwatch.core.actions import ConflictError
from painwatch.core.fields import Name
from painwatch.pilot import scope
from painwatch.pilot.scope import Bound
from painwatch.pilot.tuning import USUAL_SETTINGS, Setting, Tuning
from painwatch.store import adjustments, placements, tunings, wards
from painwatch.store.adjustments import Adjustment
from painwatch.times import Zone, now

router = APIRouter(prefix="/v1/wards/{ward}", tags=["pilot"])


class TuningRequest(BaseModel):
    """The days to replay, as for a report, and the settings to try."""

    model_config = ConfigDict(extra="forbid")

    since: Bound | None = None
    until: Bound | None = None
    zone: Zone | None = Field(None, description="If the ward has none")
    settings: list[Setting] | None = Field(
        None, min_length=1, max_length=24, description="By default ten sensitivities and three more"
    )


class Choice(BaseModel):
    """One of a tuning's points, or its fit."""

    model_config = ConfigDict(extra="forbid")

    tuning: BodyId
    point: BodyId | None = Field(None, description="Its index")
    fit: bool = Field(False, strict=True)

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.fit == (self.point is not None):
            raise ValueError("give either a `point`, or `fit` as true")
        return self


@router.post("/tunings", status_code=202)
async def start_tuning(
    ward: Name,
    caller: Admin,
    store: parts.Store,
    tuner: parts.Tuner,
    body: TuningRequest | None = None,
) -> Tuning:
    """Starts a replay, which changes nothing. Ask for it again to follow its `progress`."""
    body = body or TuningRequest()
    time = now()
    asked = await store.read(scope.find, caller, ward, body.zone)
    since, until = asked.days(body.since, body.until, time)
    until = min(until, time)
    found = await store.read(placements.between, [ward], since, until, time)
    if not found:
        raise ConflictError("no patient was in this ward in this time")
    tuning = Tuning(**await store.write(tunings.begin, caller, ward, since, until))
    own = [setting.model_dump(exclude_unset=True) for setting in body.settings or ()]
    tuner.start(tuning.id, found, own or USUAL_SETTINGS)
    return tuning


@router.get("/tunings")
async def list_tunings(
    ward: Name,
    caller: Admin,
    store: parts.Store,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    cursor: Cursor = None,
) -> Page[Tuning]:
    """Newest first."""
    await store.read(wards.get, caller, ward)
    rows = await store.read(tunings.of_ward, ward, cursor, limit + 1)
    return page_of([Tuning(**row) for row in rows], limit)


@router.get("/tunings/{id}")
async def get_tuning(ward: Name, id: Id, caller: Admin, store: parts.Store) -> Tuning:
    """Its progress, and then its result."""
    return Tuning(**await store.read(tunings.get, caller, ward, id))


@router.post("/adjustments", status_code=201)
async def apply_adjustment(
    ward: Name, body: Choice, caller: Admin, store: parts.Store, known: parts.Ward
) -> Adjustment:
    """Gives every bed of the ward a point's limits, or gives the ward the fit that was offered."""
    tuning = Tuning(**await store.read(tunings.get, caller, ward, body.tuning))
    limits, fit = tuning.choice(body.point)
    made, beds = await store.write(adjustments.apply, caller, ward, now(), tuning.id, limits, fit)
    known.load(beds)
    return made


@router.get("/adjustments")
async def list_adjustments(ward: Name, caller: Admin, store: parts.Store) -> Page[Adjustment]:
    """Newest first, with those that were undone."""
    return Page(items=await store.read(adjustments.of_ward, caller, ward))


@router.delete("/adjustments/{id}", status_code=204)
async def undo_adjustment(
    ward: Name, id: Id, caller: Admin, store: parts.Store, known: parts.Ward
) -> None:
    """Puts back what each bed had before. The latest must be undone first."""
    known.load(await store.write(adjustments.undo, caller, ward, id, now()))
