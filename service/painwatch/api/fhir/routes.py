"""FHIR's read and search."""

import math
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Request
from fastapi.responses import JSONResponse

from painwatch.api import parts
from painwatch.api.access import Reader
from painwatch.api.fhir import resources
from painwatch.api.fhir.dates import Bounds
from painwatch.api.fhir.resources import MINUTE, Resource
from painwatch.api.fhir.search import TWO_NUMBERS, Search, two_numbers
from painwatch.api.pages import LARGEST, Id
from painwatch.store import alarms, history, stays
from painwatch.store.history import Span
from painwatch.times import now


class FhirResponse(JSONResponse):
    """JSON with FHIR's media type."""

    media_type = "application/fhir+json"


router = APIRouter(prefix="/fhir", tags=["FHIR"], default_response_class=FhirResponse)


@router.get("/metadata")
async def capability_statement(request: Request, _: Reader) -> Resource:
    """What this server offers."""
    return resources.capabilities(f"{request.base_url}fhir", request.app.version)


@router.get("/CodeSystem/painwatch")
async def code_system(_: Reader) -> Resource:
    """Painwatch's own codes."""
    return resources.code_system()


def _minutes_within(bounds: Bounds) -> Span:
    """Returns the whole minutes that match a search by date."""
    first = max(math.ceil(bounds.starts_from / MINUTE), bounds.ends_after // MINUTE)
    end = min(math.ceil(bounds.starts_before / MINUTE), (bounds.ends_by or LARGEST) // MINUTE)
    return Span(first * MINUTE, end * MINUTE, MINUTE)


@router.get("/Observation")
async def search_observations(caller: Reader, search: Search, store: parts.Store) -> Resource:
    """One for each minute, seen or not: the newest stay first, and its minutes in order."""
    span = _minutes_within(search.bounds)
    minutes, cursor = await store.read(
        history.of_patients, caller, search.patients, span, search.cursor, search.count, now()
    )
    found = [resources.observation(stay, minute) for stay, minute in minutes]
    return search.bundle(found, cursor)


@router.get("/Observation/{id}")
async def read_observation(
    id: Annotated[str, Path(pattern=TWO_NUMBERS)], caller: Reader, store: parts.Store
) -> Resource:
    """One minute of one stay."""
    stay_id, second = two_numbers(id)
    stay = await store.read(stays.get, caller, stay_id)
    span = Span(second, second + MINUTE, MINUTE)
    minutes, _ = await store.read(history.periods, stay, span, 1, now())
    if second % MINUTE or not minutes:
        raise HTTPException(404, f"there is no Observation {id}")
    return resources.observation(stay, minutes[0])


@router.get("/Flag")
async def search_flags(caller: Reader, search: Search, store: parts.Store) -> Resource:
    """One for each alarm, newest first."""
    asked = alarms.PeriodSearch(search.patients, **vars(search.bounds))
    before = search.cursor[0] if search.cursor else None
    found = await store.read(alarms.search_periods, caller, asked, before, search.count + 1)
    shown = found[: search.count]
    cursor = None
    if len(found) > len(shown):
        cursor = (shown[-1].id or 0, 0)
    return search.bundle([resources.flag(alarm) for alarm in shown], cursor)


@router.get("/Flag/{id}")
async def read_flag(id: Id, caller: Reader, store: parts.Store) -> Resource:
    """One alarm."""
    return resources.flag(await store.read(alarms.get, caller, id))
