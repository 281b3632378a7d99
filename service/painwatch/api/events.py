"""Alarm events as server-sent events."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent
from sqlalchemy.exc import SQLAlchemyError

from painwatch.api.access import RECHECK_EVERY, Reader
from painwatch.api.pages import LARGEST

router = APIRouter(tags=["alarms"])


async def _start(
    caller: Reader, last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST)] = None
) -> int:
    """Settled before the response starts, so nothing that happens after it can be missed."""
    hub = caller.service.hub
    if not caller.service.database_down:
        with suppress(SQLAlchemyError):
            await hub.read()  # The listener may come from a server that is ahead of this one.
            # An id from the future is of another database, such as the one before a restore.
            if last_event_id and last_event_id > hub.last:
                return 0
    return hub.last if last_event_id is None else last_event_id


@router.get("/v1/events", response_class=EventSourceResponse)
async def events(
    caller: Reader, last: Annotated[int, Depends(_start)]
) -> AsyncIterator[ServerSentEvent]:
    """Each event's data is the alarm. `Last-Event-ID` replays what came after it; 0 replays all."""
    hub, checked = caller.service.hub, time.monotonic()
    with hub.listener(caller.credential.wards):
        yield ServerSentEvent(comment="listening", id=str(last), retry=1000)
        async for lot in hub.follow(last, RECHECK_EVERY / 4):
            if time.monotonic() - checked >= RECHECK_EVERY * 0.9:
                if await caller.revoked():
                    return
                checked = time.monotonic()
            for event in lot:
                if caller.credential.sees(event.ward):
                    id = None if event.id is None else str(event.id)
                    yield ServerSentEvent(id=id, event=event.type, raw_data=event.data)
