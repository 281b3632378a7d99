"""Alarm events as server-sent events."""

import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Header
from fastapi.responses import StreamingResponse
from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event

from painwatch.api import parts
from painwatch.api.access import RECHECK_SECONDS, CallersKey, Reader
from painwatch.api.pages import LARGEST
from painwatch.delivery.hub import Hub
from painwatch.store.credentials import Credential
from painwatch.store.events import Event

router = APIRouter(tags=["alarms"])

_PING_SECONDS = 15.0
_UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class _EventStream(StreamingResponse):
    media_type = "text/event-stream"


async def _listener(caller: Reader, listeners: parts.Listeners) -> AsyncIterator[Credential]:
    """Counts the caller for as long as the response lasts, or refuses one too many."""
    with listeners.streaming(caller):
        yield caller


@router.get("/v1/events", response_class=_EventStream)
async def events(
    caller: Annotated[Credential, Depends(_listener)],
    key: CallersKey,
    keyring: parts.Keyring,
    hub: parts.Hub,
    health: parts.Health,
    last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST)] = None,
) -> _EventStream:
    """Each event's data is the alarm. `Last-Event-ID` replays what came after it; 0 replays all."""
    # Found before the response starts, so that no event after that is missed.
    last = await hub.resume_from(last_event_id, may_read=not health.unreachable)
    stream = _stream(hub, last, caller, lambda: keyring.recall(key) == caller)
    return _EventStream(stream, headers=_UNBUFFERED)


async def _stream(
    hub: Hub, last: int, caller: Credential, is_valid: Callable[[], bool]
) -> AsyncIterator[bytes]:
    yield format_sse_event(comment="listening", id=str(last), retry=1000)
    sent_at = time.monotonic()
    async for page in hub.follow(last, RECHECK_SECONDS):
        if not is_valid():
            return
        text = b"".join(_formatted(event) for event in page if _may_hear(caller, event))
        if not text and time.monotonic() - sent_at >= _PING_SECONDS:
            text = KEEPALIVE_COMMENT
        if text:
            sent_at = time.monotonic()
            yield text


def _may_hear(caller: Credential, event: Event) -> bool:
    return caller.sees(event.ward) or caller.sees(event.former_ward)


def _formatted(event: Event) -> bytes:
    id = None if event.id is None else str(event.id)
    return format_sse_event(id=id, event=event.type, data_str=event.data)
