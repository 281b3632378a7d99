"""How the server is, and what it is running."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, Counter, generate_latest
from pydantic import BaseModel
from sqlalchemy.exc import SQLAlchemyError

from painmodels.runtime.bundle import Manifest
from painwatch.api.access import Reader, Running
from painwatch.store import alarms

router = APIRouter(tags=["server"])

_frames = Counter("painwatch_answers", "Answers to cameras, by their type", ["type"])
FRAMES = {kind: _frames.labels(kind) for kind in ("reading", "skipped", "error")}


class Readiness(BaseModel):
    ready: bool
    device: str
    bundle: str


class BundleCard(Manifest):
    bundle: str


@router.get("/healthz")
async def healthz() -> dict[str, bool]:
    return {"alive": True}


@router.get("/readyz", responses={503: {"model": Readiness}})
async def readyz(service: Running, response: Response) -> Readiness:
    """Ready means that the models are loaded and the database works."""
    try:
        await service.read(alarms.last_event)
        ready = not service.writer.failing
    except SQLAlchemyError:
        ready = False
    response.status_code = 200 if ready else 503
    return Readiness(
        ready=ready, device=service.sessions.device, bundle=service.sessions.manifest.id
    )


@router.get("/v1/bundle")
async def bundle(caller: Reader) -> BundleCard:
    """The models being served: what they were trained and validated on, and their limits."""
    manifest = caller.service.sessions.manifest
    return BundleCard(**dict(manifest), bundle=manifest.id)


@router.get("/metrics", response_class=Response)
async def metrics(_: Reader) -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
