"""The FastAPI application: its routes, its middleware and the station's files."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from painwatch.api import (
    alarms,
    assessments,
    beds,
    care,
    destinations,
    events,
    history,
    interventions,
    probes,
    refusals,
    reports,
    sessions,
    snapshot,
    staff,
    station,
    stays,
    stream,
    tunings,
    wards,
)
from painwatch.api.conditional import Conditional
from painwatch.api.fhir import routes as fhir
from painwatch.api.service import Service

MOST_BODY_BYTES = 64 * 1024
_WEB = Path(__file__).parents[1] / "web"
# Browsers must ask again each time, or an upgrade would leave a ward with half an old page.
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
}
_UNCHANGED: refusals.Responses = {304: {"description": "As `If-None-Match` has it"}}
_ROUTES = (
    stream,
    beds,
    care,
    snapshot,
    assessments,
    interventions,
    history,
    stays,
    alarms,
    events,
    station,
    wards,
    reports,
    tunings,
    destinations,
    staff,
    sessions,
)


class _PageFiles(StaticFiles):
    """Serves the station's files with its headers."""

    def file_response(self, *arguments: Any, **options: Any) -> Any:
        response = super().file_response(*arguments, **options)
        response.headers.update(_PAGE_HEADERS)
        return response


def create_app(make_service: Callable[[], Service]) -> FastAPI:
    """Returns the application. `make_service` is called when it starts."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        cv2.setNumThreads(1)  # The workers' threads are the whole budget.
        app.state.service = make_service()
        async with app.state.service.running():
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
    refusals.handle(app)
    for module in _ROUTES:
        app.include_router(module.router, responses=refusals.described() | _UNCHANGED)
    app.include_router(probes.router, responses=refusals.described(401, 403) | _UNCHANGED)
    app.include_router(fhir.router, responses=refusals.described_for_fhir() | _UNCHANGED)
    app.mount("/web", _PageFiles(directory=_WEB))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_WEB / "index.html", headers=_PAGE_HEADERS)

    return app
