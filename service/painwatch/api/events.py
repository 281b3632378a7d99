"""Alarm events as server-sent events, read from the database so that only committed ones go out."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.sse import EventSourceResponse, ServerSentEvent

from painwatch.api.access import RECHECK_EVERY, Reader
from painwatch.api.pages import LARGEST
from painwatch.store import alarms

router = APIRouter(tags=["alarms"])


async def _start(
    caller: Reader, last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST)] = None
) -> int:
    """Settled before the response starts, so nothing that happens after it can be missed."""
    newest = await caller.service.read(alarms.last_event)
    if last_event_id is None:
        return newest
    # An id from the future is of another database, such as the one before a restore.
    return last_event_id if last_event_id <= newest else 0


@router.get("/v1/events", response_class=EventSourceResponse)
async def events(
    caller: Reader, last: Annotated[int, Depends(_start)]
) -> AsyncIterator[ServerSentEvent]:
    """Each event's data is the alarm. `Last-Event-ID` replays what came after it; 0 replays all."""
    service, wards = caller.service, caller.credential.wards
    yield ServerSentEvent(comment="listening", id=str(last), retry=1000)
    while not service.closing and not await caller.revoked():
        news = service.news
        found = await service.read(partial(alarms.events_after, last=last, wards=wards))
        for last, kind, alarm in found:
            yield ServerSentEvent(id=str(last), event=kind, raw_data=alarm)
        if not found:
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), RECHECK_EVERY)
