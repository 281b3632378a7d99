"""How the server is, and what it is running."""

from contextlib import suppress

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from sqlalchemy.exc import SQLAlchemyError

from painmodels.bundle import Manifest
from painwatch import metrics
from painwatch.api.access import Reader, Running
from painwatch.store import events, outbox

router = APIRouter(tags=["server"])


class Readiness(BaseModel):
    ready: bool
    device: str
    bundle: str


class BundleCard(Manifest):
    bundle: str


@router.get("/healthz", responses={503: {"model": dict[str, bool]}})
async def healthz(service: Running, response: Response) -> dict[str, bool]:
    """Fails only when the server needs to be restarted."""
    response.status_code = 503 if service.engine.stuck else 200
    return {"alive": not service.engine.stuck}


@router.get("/readyz", responses={503: {"model": Readiness}})
async def readyz(service: Running, response: Response) -> Readiness:
    """Ready means that the models are loaded and the database works."""
    ready = False
    if not service.database_down and not service.engine.stuck:
        with suppress(SQLAlchemyError):
            ready = await service.store.read(events.last) >= 0
    response.status_code = 200 if ready else 503
    return Readiness(
        ready=ready, device=service.sessions.device, bundle=service.sessions.manifest.id
    )


@router.get("/v1/bundle")
async def bundle(caller: Reader) -> BundleCard:
    """The models being served: what they were trained and validated on, and their limits."""
    manifest = caller.service.sessions.manifest
    return BundleCard(**dict(manifest), bundle=manifest.id)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def prometheus(caller: Reader) -> Response:
    if not caller.service.database_down:
        with suppress(SQLAlchemyError):
            waiting = await caller.service.store.read(outbox.waiting)
            metrics.OUTBOX.clear()
            for destination in caller.service.courier.destinations:
                metrics.OUTBOX.labels(destination.id).set(waiting.get(destination.id, 0))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
