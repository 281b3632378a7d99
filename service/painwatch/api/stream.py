"""The cameras' WebSocket: frames in, and exactly one answer for each."""

import asyncio
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from sqlalchemy.exc import SQLAlchemyError

from painmodels.images import BadImageError, check_bytes
from painwatch import metrics
from painwatch.api.access import RECHECK_EVERY, Caller, Running
from painwatch.api.pages import LARGEST
from painwatch.monitor.live import Answer, LiveBed, error
from painwatch.monitor.ward import BedTakenError, NoSuchBedError
from painwatch.service import Service
from painwatch.store.credentials import Role
from painwatch.times import Time

router = APIRouter()

MOST_UNREAD = 1000
_LONGEST_HEADER = 1024
_POLICY = 1008
_PROTOCOL = "painwatch"


class _Header(BaseModel):
    frame: int | None = Field(None, ge=0, le=LARGEST, strict=True)
    time: Time | None = None


@router.websocket("/v1/beds/{bed}/stream")
async def stream(socket: WebSocket, bed: str, service: Running) -> None:
    from_browser = _PROTOCOL in socket.scope.get("subprotocols", ())
    try:
        caller, live = await _admit(socket, bed, service)
    except HTTPException as refusal:
        if not from_browser:
            raise
        # A page is told nothing of a refused handshake, but it is told why a stream closed.
        await socket.accept(_PROTOCOL)
        reason = refusal.detail.encode()[:120].decode(errors="ignore")
        await socket.close(4000 + refusal.status_code, reason)
    else:
        await _Stream(socket, live, caller).run(_PROTOCOL if from_browser else None)


def _token(socket: WebSocket) -> str:
    """A browser can set no header but the list of protocols."""
    for protocol in socket.scope.get("subprotocols", ()):
        if protocol.startswith("bearer."):
            return unquote(protocol.removeprefix("bearer."))
    scheme, token = get_authorization_scheme_param(socket.headers.get("authorization"))
    return token if scheme.lower() == "bearer" else ""


async def _admit(socket: WebSocket, bed: str, service: Service) -> tuple[Caller, LiveBed]:
    caller = await Caller.admit(
        service, partial(service.keyring.by_token, _token(socket)), Role.CAMERA
    )
    if caller.credential.bed not in (None, bed):
        raise HTTPException(403, f"this token is for the camera of bed {caller.credential.bed!r}")
    try:
        live = await caller.bed(bed)
        if not (live.owned and live.bed.stay):
            await _take(service, live)
        # A connection that has gone quiet may be half dead, and must not lock the real camera out.
        if live.hang_up and live.streaming:
            raise BedTakenError
    except NoSuchBedError as missing:
        raise HTTPException(404, str(missing)) from None
    except BedTakenError:
        raise HTTPException(409, f"another camera is streaming to bed {bed!r}") from None
    except SQLAlchemyError:
        raise HTTPException(503, "the database is not available") from None
    if live.hang_up:
        live.hang_up("another camera took over this bed")
    return caller, live


async def _take(service: Service, live: LiveBed) -> None:
    if not service.database_down:
        with suppress(SQLAlchemyError):
            await service.ward.claim(live.bed.name)
            return
    if not live.bed.stay:
        raise HTTPException(503, "a stay cannot begin while the database is not available")
    service.ward.claim_unrecorded(live)


class _Stream:
    def __init__(self, socket: WebSocket, live: LiveBed, caller: Caller) -> None:
        self._socket, self._live, self._caller = socket, live, caller
        self._answers: asyncio.Queue[Answer] = asyncio.Queue(MOST_UNREAD)
        self._ended: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()

    async def run(self, protocol: str | None) -> None:
        self._live.hang_up = hang_up = self._end
        tasks = []
        try:
            await self._socket.accept(protocol)
            tasks = [
                asyncio.create_task(c) for c in (self._receive(), self._send(), self._recheck())
            ]
            for task in tasks:
                task.add_done_callback(lambda _: self._end(None))
            reason = await self._ended
        finally:
            if self._live.hang_up is hang_up:
                self._live.hang_up = None
            for task in tasks:
                task.cancel()
        if reason:
            with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):
                await asyncio.wait_for(self._socket.close(_POLICY, reason), 1)

    def _end(self, reason: str | None) -> None:
        if not self._ended.done():
            self._ended.set_result(reason)

    async def _receive(self) -> None:
        """Never waits for inference or for the camera to read, so fresh frames get through."""
        number, header = 0, _Header()
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (data := message.get("bytes")) is None:
                header = self._header(message["text"])
            else:
                number = number if header.frame is None else header.frame
                metrics.RECEIVED.inc()
                try:
                    check_bytes(len(data))
                except BadImageError as bad:
                    self._answer(error(number, bad.code, str(bad)))
                else:
                    self._live.submit(data, number, header.time, self._answer)
                number, header = number + 1, _Header()
            if not self._answers.empty():
                await asyncio.sleep(0)  # A flood would otherwise never let the loop turn.

    def _header(self, text: str) -> _Header:
        why = f"it is longer than {_LONGEST_HEADER} characters"
        if len(text) <= _LONGEST_HEADER:
            try:
                return _Header.model_validate_json(text)
            except ValidationError as invalid:
                why = "; ".join(" ".join([*map(str, e["loc"]), e["msg"]]) for e in invalid.errors())
        message = f'a text message must be like {{"frame": 41, "time": "..."}}: {why}'
        self._answer(error(None, "bad_header", message))
        return _Header()

    def _answer(self, answer: Answer) -> None:
        metrics.ANSWERS[str(answer["type"])].inc()
        try:
            self._answers.put_nowait(answer)
        except asyncio.QueueFull:
            self._end(f"{MOST_UNREAD} answers were left unread")

    async def _send(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                await self._socket.send_text(to_json(await self._answers.get()).decode())

    async def _recheck(self) -> None:
        while True:
            await asyncio.sleep(RECHECK_EVERY)
            if await self._caller.revoked():
                self._end("the token was revoked")
