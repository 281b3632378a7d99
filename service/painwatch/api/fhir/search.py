"""Reads a FHIR search from its URL and its form, and writes the Bundle that answers it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from fastapi import HTTPException, Request

from painwatch.api.fhir import criteria, resources
from painwatch.api.fhir.criteria import Criterion, Kind, Token
from painwatch.api.fhir.dates import Bounds
from painwatch.api.fhir.found import Cursor
from painwatch.api.fhir.parameters import PARAMETERS
from painwatch.api.fhir.resources import Resource

TWO_NUMBERS = r"^[0-9]{1,17}-[0-9]{1,15}$"

_MOST_RESOURCES = 1000
_MOST_PARAMETERS = 50
_FORM = "application/x-www-form-urlencoded"
_FORMATS = ("json", "application/json", "application/fhir+json")
# Ignoring one of these would answer with other patients' data, or with other than was asked.
_NEVER_IGNORED = re.compile(r"(patient|subject|encounter|date|_has|_query|_filter|_list)\b|.*\.")


@dataclass
class Search:
    """What a search asks for."""

    type: str
    base: str
    criteria: list[Criterion] = field(default_factory=list)
    count: int = 100
    """0 asks only how many match."""
    sort: str | None = None
    cursor: Cursor | None = None
    used: list[tuple[str, str]] = field(default_factory=list)
    """The parameters that were not ignored."""

    def rules_out(self, kind: Kind) -> bool:
        """Whether no resource of this kind can match."""
        return any(criterion.rules_out(kind) for criterion in self.criteria)

    def allows(self, part: Resource, *names: str) -> bool:
        """Whether a resource that has this part gets past these parameters."""
        return all(each.matches(part) for each in self.criteria if each.name in names)

    def wanted(self, *names: str) -> set[str] | None:
        """Returns the only codes that these parameters let through, or None if any may pass."""
        wanted = None
        for criterion in self.criteria:
            codes = {value.code for value in criterion.values if isinstance(value, Token)}
            if criterion.name in names and criterion.is_plain and None not in codes:
                own = {code for code in codes if code}
                wanted = own if wanted is None else wanted & own
        return wanted

    def bounds(self) -> Bounds:
        """Returns bounds that the period of every match keeps to."""
        bounds = Bounds()
        for criterion in self.criteria:
            if criterion.name == "date" and criterion.is_plain:
                bounds &= Bounds.around([x for x in criterion.values if isinstance(x, Bounds)])
        return bounds

    def bundle(self, found: list[Resource], more: Cursor | None, total: int | None) -> Resource:
        """Returns the answer. Its `self` link shows the client which parameters were used."""
        links = {"self": self._url(self.used)}
        if more:
            rest = [pair for pair in self.used if pair[0] != "_cursor"]
            links["next"] = self._url([*rest, ("_cursor", f"{more[0]}-{more[1]}")])
        return resources.searchset(self.base, found, links, total)

    def _url(self, parameters: Sequence[tuple[str, str]]) -> str:
        return f"{self.base}/{self.type}?{urlencode(parameters)}".removesuffix("?")


def two_numbers(text: str) -> tuple[int, int]:
    """Reads an id or a cursor that matches `TWO_NUMBERS`."""
    first, second = text.split("-")
    return int(first), int(second)


async def read(request: Request, type: str) -> Search:
    """Returns a request's search. What cannot be honoured is refused, or else left out of it."""
    given = request.query_params.multi_items() + await _form(request)
    if len(given) > _MOST_PARAMETERS:
        raise HTTPException(400, f"a search has {_MOST_PARAMETERS} parameters at most")
    preferences = ",".join(request.headers.getlist("prefer")).lower()
    is_strict = re.search(r'\bhandling\s*=\s*"?strict\b', preferences) is not None
    search = Search(type, f"{request.base_url}fhir")
    for name, value in given:
        if not value and not name.startswith(("patient", "subject")):
            continue
        try:
            is_used = _take(search, name, value)
        except ValueError as error:
            raise HTTPException(400, f"{name}: {error}") from None
        if is_used:
            search.used.append((name, value))
        elif is_strict or _NEVER_IGNORED.match(name):
            raise HTTPException(400, f"the search parameter {name} is not supported")
    if ("_summary", "count") in search.used:
        search.count = 0
    return search


async def _form(request: Request) -> list[tuple[str, str]]:
    body = await request.body() if request.method == "POST" else b""
    if body and not request.headers.get("content-type", "").lower().startswith(_FORM):
        raise HTTPException(415, f"a search's body must be {_FORM}")
    return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)


def _take(search: Search, name: str, value: str) -> bool:
    """Adds a parameter to a search, and says whether it is one that is supported."""
    match name:
        case "_count":
            if not re.fullmatch("[0-9]{1,9}", value):
                raise ValueError("it is a whole number")
            search.count = min(int(value), _MOST_RESOURCES)
        case "_cursor":
            if not re.fullmatch(TWO_NUMBERS, value):
                raise ValueError("follow the link `next` as it is")
            search.cursor = two_numbers(value)
        case "_sort":
            if value not in ("date", "-date"):
                return False
            search.sort = value
        case "_summary":
            return value in ("count", "false")
        case "_format":
            # A plus that was not percent-encoded arrives as a space.
            if value.replace(" ", "+").partition(";")[0] not in _FORMATS:
                raise HTTPException(406, "the only format is JSON")
        case "_pretty":
            pass
        case _:
            plain, _, modifier = name.partition(":")
            parameter = PARAMETERS[search.type].get(plain)
            if parameter is None or "." in modifier:
                return False
            search.criteria.append(
                criteria.criterion(plain, modifier, value, parameter, search.base)
            )
    return True
