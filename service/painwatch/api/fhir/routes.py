"""FHIR's read and search."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from painwatch.api import parts
from painwatch.api.access import Reader
from painwatch.api.fhir import matches, resources, search
from painwatch.api.fhir.found import Found
from painwatch.api.fhir.parameters import PARAMETERS
from painwatch.api.fhir.resources import Resource
from painwatch.store import audit
from painwatch.store.credentials import Credential
from painwatch.store.store import Store


class FhirResponse(JSONResponse):
    """JSON with FHIR's media type."""

    media_type = "application/fhir+json"


router = APIRouter(prefix="/fhir", tags=["FHIR"], default_response_class=FhirResponse)


def _described(type: str) -> dict[str, Any]:
    """Lists a search's parameters for OpenAPI. The route reads them itself, with modifiers."""
    names = [*PARAMETERS[type], "_count", "_sort"]
    return {"parameters": [{"name": n, "in": "query", "schema": {"type": "string"}} for n in names]}


@router.get("/metadata")
async def capability_statement(request: Request) -> Resource:
    """What this server offers, and how to log in. It needs no token."""
    searches = {
        type: {name: str(parameter.type) for name, parameter in parameters.items()}
        for type, parameters in PARAMETERS.items()
    }
    return resources.capabilities(f"{request.base_url}fhir", request.app.version, searches)


@router.get("/CodeSystem/painwatch")
async def code_system(_: Reader) -> Resource:
    """Painwatch's own codes."""
    return resources.code_system()


@router.get("/Observation", openapi_extra=_described("Observation"))
@router.post("/Observation/_search", openapi_extra=_described("Observation"))
async def search_observations(request: Request, caller: Reader, store: parts.History) -> Resource:
    """Each stay's minutes in order, the newest stay first; then nurses' scores, latest first."""
    return await _search(request, caller, store, "Observation")


@router.get("/Observation/{id}")
async def read_observation(id: str, caller: Reader, store: parts.Store) -> Resource:
    """One minute of one stay, or one score by a nurse."""
    return await _read(caller, store, "Observation", id)


@router.get("/Flag", openapi_extra=_described("Flag"))
@router.post("/Flag/_search", openapi_extra=_described("Flag"))
async def search_flags(request: Request, caller: Reader, store: parts.History) -> Resource:
    """One for each live alarm, newest first."""
    return await _search(request, caller, store, "Flag")


@router.get("/Flag/{id}")
async def read_flag(id: str, caller: Reader, store: parts.Store) -> Resource:
    """One live alarm."""
    return await _read(caller, store, "Flag", id)


async def _search(request: Request, caller: Credential, store: Store, type: str) -> Resource:
    asked = await search.read(request, type)
    page = await store.read(matches.page, caller, asked)
    await _audit(caller, store, page.found)
    return asked.bundle([each.resource for each in page.found], page.more, page.total)


async def _read(caller: Credential, store: Store, type: str, id: str) -> Resource:
    found = await store.read(matches.one, caller, type, id)
    await _audit(caller, store, [found])
    return found.resource


async def _audit(caller: Credential, store: Store, found: list[Found]) -> None:
    if found:
        await store.write_unlocked(audit.add_export, caller.name, "fhir", [x.whose for x in found])
