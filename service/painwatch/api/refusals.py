"""Turns each kind of refusal into its HTTP answer, and describes them for OpenAPI."""

from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from painwatch.api.fhir.resources import outcome
from painwatch.api.fhir.routes import FhirResponse
from painwatch.core.actions import ConflictError
from painwatch.delivery.listeners import TooManyError
from painwatch.pilot.scope import RangeError
from painwatch.store.database import OUT_OF_REACH
from painwatch.store.errors import ExistsError, ForbiddenError, NotFoundError

Responses = dict[int | str, dict[str, Any]]

_MEANINGS = {
    400: "The request cannot be read",
    401: "No valid token",
    403: "Not for this role or ward",
    404: "Not there, or in another ward",
    409: "Not possible as things stand",
    412: "It exists already",
    429: "Too many event streams",
    503: "The database is not available",
}
_STATUSES = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    ExistsError: 412,
    TooManyError: 429,
}


class Refusal(BaseModel):
    """Why a request was refused."""

    detail: str


def described(*statuses: int) -> Responses:
    """Describes these refusals, or all of them."""
    return {
        status: {"description": _MEANINGS[status], "model": Refusal}
        for status in statuses or _MEANINGS
    }


def described_for_fhir() -> Responses:
    """Describes every refusal as FHIR gives it."""
    response = {"description": "An OperationOutcome", "model": dict[str, Any]}
    return dict.fromkeys((*_MEANINGS, 406, 415, 422), response)


def handle(app: FastAPI) -> None:
    """Has the application answer every expected failure with its status and reason."""
    for kind in (HTTPException, RequestValidationError, RangeError, *_STATUSES, *OUT_OF_REACH):
        app.add_exception_handler(kind, _refuse)


async def _refuse(request: HTTPConnection, error: Exception) -> JSONResponse:
    status, detail = _status_and_detail(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if status in (429, 503):
        headers = {"Retry-After": "2"}
    if status == 405 and _methods(request):
        headers = {"Allow": _methods(request)}
    path = request.scope["path"].removeprefix(request.scope["root_path"])
    if not path.startswith("/fhir"):
        return JSONResponse({"detail": detail}, status, headers)
    if status == 422:
        status = 400
    return FhirResponse(outcome(status, str(detail)), status, headers)


def _status_and_detail(error: Exception) -> tuple[int, object]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        # FastAPI's own answer repeats the input, and fails on any that JSON cannot hold.
        return 422, [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]
    if isinstance(error, RangeError):
        return 422, [{"loc": [], "msg": str(error), "type": "range"}]
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    return 503, "the database is not available"


def _methods(request: HTTPConnection) -> str:
    """Lists a path's methods. Starlette names only those of the first route with that path."""
    path = getattr(request.scope.get("route"), "path", "")
    return ", ".join(request.app.openapi()["paths"].get(path, ())).upper()
