"""The FastAPI application."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError, TimeoutError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from painwatch.api import alarms, beds, care, destinations, events, history, probes, staff, stream
from painwatch.api.conditional import Conditional
from painwatch.api.fhir import routes as fhir
from painwatch.api.fhir.resources import outcome
from painwatch.monitor.ward import NoSuchBedError
from painwatch.service import Service

MOST_BODY_BYTES = 64 * 1024
_WEB = Path(__file__).parents[1] / "web"
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
}
_REFUSALS = {
    400: "The request cannot be read",
    401: "No valid token",
    403: "Not for this role or ward",
    404: "Not there, or in another ward",
    409: "Not possible as things stand",
    503: "The database is not available",
}


class Refusal(BaseModel):
    detail: str


class _Files(StaticFiles):
    """Browsers must ask again each time, or an upgrade would leave a ward with half an old page."""

    def file_response(self, *arguments: Any, **options: Any) -> Any:
        response = super().file_response(*arguments, **options)
        response.headers.update(_PAGE_HEADERS)
        return response


def create_app(make_service: Callable[[], Service]) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        cv2.setNumThreads(1)  # The engine's threads are the whole budget.
        app.state.service = service = make_service()
        async with service.running():
            yield

    app = FastAPIOffline(
        title="Painwatch",
        summary="A bedside pain monitor that supports a nurse. Not a certified medical device.",
        version=version("painwatch"),
        redoc_url=None,
        lifespan=lifespan,
    )
    app.add_middleware(Conditional)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BODY_BYTES)
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"description": why, "model": Refusal} for status, why in _REFUSALS.items()
    }
    unchanged: dict[int | str, dict[str, Any]] = {304: {"description": "As `If-None-Match` has it"}}
    for module in (stream, beds, care, history, alarms, events, destinations, staff):
        app.include_router(module.router, responses=refusals | unchanged)
    app.include_router(probes.router, responses={s: refusals[s] for s in (401, 403)} | unchanged)
    outcomes: dict[int | str, dict[str, Any]] = {
        status: {"description": "An OperationOutcome", "model": dict[str, Any]}
        for status in (*_REFUSALS, 422)
    }
    app.include_router(fhir.router, responses=outcomes | unchanged)
    app.mount("/web", _Files(directory=_WEB))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_WEB / "index.html", headers=_PAGE_HEADERS)

    for kind in (
        HTTPException,
        RequestValidationError,
        NoSuchBedError,
        OperationalError,
        TimeoutError,
    ):
        app.add_exception_handler(kind, _refuse)
    return app


def _methods(request: HTTPConnection) -> str:
    """Starlette names only those of the first route with this path."""
    path = getattr(request.scope.get("route"), "path", "")
    return ", ".join(request.app.openapi()["paths"].get(path, ())).upper()


async def _refuse(request: HTTPConnection, error: Exception) -> JSONResponse:
    detail: object
    headers = None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
        if status == 405 and (allowed := _methods(request)):
            headers = {"Allow": allowed}
    elif isinstance(error, RequestValidationError):
        # FastAPI's own answer repeats the input, and fails on any that JSON cannot hold.
        status = 422
        detail = [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]
    elif isinstance(error, NoSuchBedError):
        status, detail = 404, str(error)
    else:
        status, detail = 503, "the database is not available"
    if request.scope["path"].removeprefix(request.scope["root_path"]).startswith("/fhir"):
        status = 400 if status == 422 else status
        return fhir.FhirResponse(outcome(status, str(detail)), status, headers)
    return JSONResponse({"detail": detail}, status, headers)
