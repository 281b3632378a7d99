"""The FastAPI application."""

import logging
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from sqlalchemy.exc import OperationalError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from painwatch.api import alarms, beds, events, probes, stream, tokens
from painwatch.service import Service

log = logging.getLogger(__name__)

MOST_BODY_BYTES = 64 * 1024
_WEB = Path(__file__).parents[1] / "web"
_PAGE_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="Painwatch",
        summary="A bedside pain monitor that supports a nurse. Not a certified medical device.",
        version=version("painwatch"),
        redoc_url=None,
        lifespan=lambda _: service.running(),
    )
    app.state.service = service
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BODY_BYTES)
    for module in (stream, beds, alarms, events, tokens, probes):
        app.include_router(module.router)
    app.mount("/web", StaticFiles(directory=_WEB))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_WEB / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own answer repeats the input, and fails on any that JSON cannot hold."""
        found = [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]
        return JSONResponse({"detail": found}, 422)

    @app.exception_handler(OperationalError)
    async def database_down(_: Request, error: OperationalError) -> JSONResponse:
        log.error("The database failed: %s", error.orig)
        return JSONResponse({"detail": "the database is not available"}, 503)

    return app
