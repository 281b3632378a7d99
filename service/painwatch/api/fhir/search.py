"""Reads the parameters of a FHIR search, and writes its Bundle."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from pydantic import StringConstraints

from painwatch.api.fhir import dates, resources
from painwatch.api.fhir.resources import Resource
from painwatch.core.fields import Patient

TWO_NUMBERS = r"^[0-9]{1,15}-[0-9]{1,12}$"

_MOST_RESOURCES = 1000
_Date = Annotated[str, StringConstraints(pattern=dates.PATTERN)]
_SUPPORTED = {
    "patient",
    "subject",
    "patient:identifier",
    "subject:identifier",
    "date",
    "_count",
    "_cursor",
}


@dataclass(frozen=True)
class _Search:
    """What a search asks for."""

    request: Request
    patients: list[str]
    """Each must match."""
    bounds: dates.Bounds
    count: int
    cursor: tuple[int, int] | None

    def bundle(self, found: list[Resource], cursor: tuple[int, int] | None) -> Resource:
        """Returns the answer, with a link to the next page if there is a `cursor`."""
        ignored = [name for name in self.request.query_params if name not in _SUPPORTED]
        url = self.request.url.remove_query_params(ignored)
        links = {"self": str(url)}
        if cursor:
            links["next"] = str(url.include_query_params(_cursor=f"{cursor[0]}-{cursor[1]}"))
        return resources.searchset(f"{self.request.base_url}fhir", found, links)


def two_numbers(text: str) -> tuple[int, int]:
    """Reads an id or a cursor that matches `TWO_NUMBERS`."""
    first, second = text.split("-")
    return int(first), int(second)


async def _search(
    request: Request,
    patient: Patient | None = None,
    subject: Patient | None = None,
    patient_identifier: Annotated[Patient | None, Query(alias="patient:identifier")] = None,
    subject_identifier: Annotated[Patient | None, Query(alias="subject:identifier")] = None,
    date: Annotated[list[_Date] | None, Query(description="May be repeated")] = None,
    count: Annotated[int, Query(alias="_count", ge=1, description="At most 1000 are given")] = 100,
    cursor: Annotated[str | None, Query(alias="_cursor", pattern=TWO_NUMBERS)] = None,
) -> _Search:
    for name in request.query_params:
        # Ignoring one of these would answer with other patients' data.
        if name not in _SUPPORTED and name.startswith(("patient", "subject", "encounter", "date")):
            raise HTTPException(400, f"the search parameter {name} is not supported")
    references = [each.removeprefix("Patient/") for each in (patient, subject) if each]
    identifiers = [i.removeprefix("|") for i in (patient_identifier, subject_identifier) if i]
    try:
        bounds = dates.Bounds.of(date or [])
    except ValueError as error:
        raise HTTPException(400, f"date: {error}") from None
    position = two_numbers(cursor) if cursor else None
    return _Search(request, references + identifiers, bounds, min(count, _MOST_RESOURCES), position)


Search = Annotated[_Search, Depends(_search)]
