"""Alarm events as server-sent events."""

import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent

from painwatch.api import parts
from painwatch.api.access import RECHECK_SECONDS, Identity, Reader
from painwatch.api.pages import LARGEST

router = APIRouter(tags=["alarms"])


async def _start(
    _: Reader,
    hub: parts.Hub,
    health: parts.Health,
    last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST)] = None,
) -> int:
    """Finds where the events begin before the response starts, so that none after it is missed."""
    if not health.down:
        return await hub.resume_from(last_event_id)
    return hub.last_id if last_event_id is None else last_event_id


@router.get("/v1/events", response_class=EventSourceResponse)
async def events(
    caller: Reader,
    identify: Identity,
    hub: parts.Hub,
    listeners: parts.Listeners,
    last: Annotated[int, Depends(_start)],
) -> AsyncIterator[ServerSentEvent]:
    """Each event's data is the alarm. `Last-Event-ID` replays what came after it; 0 replays all."""
    checked_at = time.monotonic()
    with listeners.streaming(caller.wards):
        yield ServerSentEvent(comment="listening", id=str(last), retry=1000)
        async for page in hub.follow(last, RECHECK_SECONDS / 4):
            if time.monotonic() - checked_at >= RECHECK_SECONDS * 0.9:
                if await identify() != caller:
                    return
                checked_at = time.monotonic()
            for event in page:
                if caller.sees(event.ward) or caller.sees(event.former_ward):
                    id = None if event.id is None else str(event.id)
                    yield ServerSentEvent(id=id, event=event.type, raw_data=event.data)
