"""FHIR's read and search."""

import math
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request
from fastapi.responses import JSONResponse
from pydantic import StringConstraints
from sqlalchemy import ColumnElement, Connection, Table, case, select

from painwatch.api.access import Caller, Reader
from painwatch.api.alarms import one_alarm
from painwatch.api.care import Patient
from painwatch.api.fhir import dates, resources
from painwatch.api.fhir.resources import MINUTE, Resource
from painwatch.api.history import one_stay
from painwatch.api.pages import Id
from painwatch.core.alarm import State
from painwatch.store import alarms, readings, stays
from painwatch.store.tables import alarms as alarms_table
from painwatch.store.tables import stays as stays_table
from painwatch.times import from_seconds


class FhirResponse(JSONResponse):
    media_type = "application/fhir+json"


router = APIRouter(prefix="/fhir", tags=["FHIR"], default_response_class=FhirResponse)

_TWO_NUMBERS = r"^[0-9]{1,15}-[0-9]{1,12}$"
_Date = Annotated[str, StringConstraints(pattern=dates.PATTERN)]
_KNOWN = {
    "patient",
    "subject",
    "patient:identifier",
    "subject:identifier",
    "date",
    "_count",
    "_cursor",
}


@dataclass
class _Search:
    request: Request
    patients: list[str]
    bounds: dates.Bounds
    count: int
    cursor: tuple[int, int] | None

    def whose(self, table: Table, caller: Caller) -> list[ColumnElement[bool]]:
        wards = caller.credential.wards
        where = [table.c.patient == patient for patient in self.patients]
        return [*where, table.c.ward.in_(wards)] if wards else [*where]

    def answer(self, found: list[Resource], cursor: str | None) -> Resource:
        url = self.request.url
        used = url.remove_query_params([n for n in self.request.query_params if n not in _KNOWN])
        links = {"self": str(used)}
        if cursor:
            links["next"] = str(used.include_query_params(_cursor=cursor))
        return resources.searchset(f"{self.request.base_url}fhir", found, links)


async def _search(
    request: Request,
    patient: Patient | None = None,
    subject: Patient | None = None,
    patient_identifier: Annotated[Patient | None, Query(alias="patient:identifier")] = None,
    subject_identifier: Annotated[Patient | None, Query(alias="subject:identifier")] = None,
    date: Annotated[list[_Date] | None, Query(description="May be repeated")] = None,
    count: Annotated[int, Query(alias="_count", ge=1, description="At most 1000 are given")] = 100,
    cursor: Annotated[str | None, Query(alias="_cursor", pattern=_TWO_NUMBERS)] = None,
) -> _Search:
    for name in request.query_params:
        # Ignoring one of these would answer with other patients' data.
        if name not in _KNOWN and name.startswith(("patient", "subject", "encounter", "date")):
            raise HTTPException(400, f"the search parameter {name} is not supported")
    patients = [each.removeprefix("Patient/") for each in (patient, subject) if each]
    patients += [
        each.removeprefix("|") for each in (patient_identifier, subject_identifier) if each
    ]
    try:
        bounds = dates.Bounds.of(date or [])
    except ValueError as error:
        raise HTTPException(400, f"date: {error}") from None
    first, _, second = (cursor or "").partition("-")
    return _Search(
        request, patients, bounds, min(count, 1000), (int(first), int(second)) if cursor else None
    )


Search = Annotated[_Search, Depends(_search)]


@router.get("/metadata")
async def capability_statement(request: Request, _: Reader) -> Resource:
    return resources.capabilities(f"{request.base_url}fhir", request.app.version)


@router.get("/CodeSystem/painwatch")
async def code_system(_: Reader) -> Resource:
    return resources.code_system()


@router.get("/Observation")
async def search_observations(caller: Reader, search: Search) -> Resource:
    """One for each minute with frames: the newest stay first, and its minutes in order."""
    bounds, c = search.bounds, stays_table.c
    start = max(math.ceil(bounds.starts_from / MINUTE), bounds.ends_after // MINUTE) * MINUTE
    end = (
        min(math.ceil(bounds.starts_before / MINUTE), (bounds.ends_by or 2**37) // MINUTE) * MINUTE
    )

    def find(connection: Connection) -> tuple[list[Resource], str | None]:
        found: list[Resource] = []
        first, second = search.cursor or (2**53, 0)
        for stay in stays.find(connection, *search.whose(stays_table, caller), c.id <= first):
            since = max(start, second * (stay.id == first))
            room = search.count - len(found)
            minutes, more = readings.history(connection, stay, since, end, MINUTE, room)
            found += [resources.observation(stay, minute) for minute in minutes]
            if more is not None:
                return found, f"{stay.id}-{more}"
        return found, None

    return search.answer(*await caller.service.store.read(find))


@router.get("/Observation/{id}")
async def read_observation(
    id: Annotated[str, Path(pattern=_TWO_NUMBERS)], caller: Reader
) -> Resource:
    number, second = map(int, id.split("-"))

    def find(connection: Connection) -> Resource:
        stay = one_stay(connection, number, caller)
        minutes, _ = readings.history(connection, stay, second, second + MINUTE, MINUTE, 1)
        if second % MINUTE or not minutes:
            raise HTTPException(404, f"there is no Observation {id}")
        return resources.observation(stay, minutes[0])

    return await caller.service.store.read(find)


@router.get("/Flag")
async def search_flags(caller: Reader, search: Search) -> Resource:
    """One for each alarm, newest first."""
    bounds, c = search.bounds, alarms_table.c
    where = [
        *search.whose(alarms_table, caller),
        *alarms.between(bounds.starts_from, bounds.starts_before),
    ]
    over, answered_late = (
        c.state == State.RESOLVED,
        (c.kind == "pain") & (c.acknowledged_at > c.ended_at),
    )
    ends = case((answered_late, c.acknowledged_at), else_=c.ended_at)
    if bounds.ends_after:
        where.append(~over | (ends >= from_seconds(bounds.ends_after)))
    if bounds.ends_by:
        where += [over, ends < from_seconds(bounds.ends_by)]
    if search.patients:  # Stays are few, and their alarms are indexed.
        where.append(
            c.stay.in_(select(stays_table.c.id).where(*search.whose(stays_table, caller)[:1]))
        )
    if search.cursor:
        where.append(c.id < search.cursor[0])
    found = await caller.service.store.read(
        lambda db: alarms.find(db, *where, limit=search.count + 1)
    )
    cursor = f"{found[-2].id}-0" if len(found) > search.count else None
    return search.answer([resources.flag(alarm) for alarm in found[: search.count]], cursor)


@router.get("/Flag/{id}")
async def read_flag(id: Id, caller: Reader) -> Resource:
    return resources.flag(await caller.service.store.read(lambda db: one_alarm(db, id, caller)))
