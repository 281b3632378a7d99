"""How the server is, and what it is running."""

from contextlib import suppress

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from painmodels.bundle import Manifest, Memory
from painwatch import metrics
from painwatch.api import parts
from painwatch.api.access import Reader
from painwatch.store import events, outbox
from painwatch.store.database import UNAVAILABLE

router = APIRouter(tags=["server"])

_PROBE_SECONDS = 2.0


class Readiness(BaseModel):
    """Whether the server is ready, and what it scores with."""

    ready: bool
    device: str
    bundle: str


class BundleCard(Manifest):
    """A bundle's manifest with its id."""

    bundle: str
    memory: Memory | None = Field(None, exclude=True)


@router.get("/healthz", responses={503: {"model": dict[str, bool]}})
async def healthz(watchdog: parts.Watchdog, response: Response) -> dict[str, bool]:
    """Fails only when the server needs to be restarted."""
    if not watchdog.alive:
        response.status_code = 503
    return {"alive": watchdog.alive}


@router.get("/readyz", responses={503: {"model": Readiness}})
async def readyz(
    watchdog: parts.Watchdog, store: parts.Store, sessions: parts.Sessions, response: Response
) -> Readiness:
    """Ready means that the models are loaded and the database works."""
    ready = False
    if watchdog.ready:
        with suppress(*UNAVAILABLE):
            await store.within(_PROBE_SECONDS).read(events.last_id)
            ready = True
    if not ready:
        response.status_code = 503
    return Readiness(ready=ready, device=sessions.device, bundle=sessions.manifest.id)


@router.get("/v1/bundle")
async def bundle(_: Reader, sessions: parts.Sessions) -> BundleCard:
    """The models being served: what they were trained and validated on, and their limits."""
    return BundleCard(**dict(sessions.manifest), bundle=sessions.manifest.id)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def prometheus(
    _: Reader, store: parts.Store, health: parts.Health, courier: parts.Courier
) -> Response:
    """This server's counters, for Prometheus."""
    if not health.down:
        with suppress(*UNAVAILABLE):
            waiting = await store.within(_PROBE_SECONDS).read(outbox.waiting)
            metrics.OUTBOX.clear()
            for destination in courier.destinations:
                metrics.OUTBOX.labels(destination.id).set(waiting.get(destination.id, 0))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
