"""The cameras' WebSocket: frames go to the engine, and each gets exactly one answer."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from painmodels.images import BadImageError, check_bytes
from painwatch import metrics
from painwatch.api import parts
from painwatch.api.access import RECHECK_SECONDS, authorise, key_of_socket, refuse_socket
from painwatch.api.pages import LARGEST
from painwatch.core.reading import Unwatched
from painwatch.monitor.coordinator import Coordinator, NoStayError
from painwatch.monitor.engine import Answer, Engine, Frame, error
from painwatch.monitor.intake import LEAST_BYTES, Intake
from painwatch.monitor.live import LiveBed
from painwatch.monitor.sending import Sending
from painwatch.monitor.trial import trial_bed
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import UNAVAILABLE
from painwatch.store.errors import NoSuchBedError
from painwatch.store.ownership import BedTakenError
from painwatch.times import Time, wall

router = APIRouter()

MOST_UNREAD_ANSWERS = 1000
_LONGEST_HEADER = 1024
_POLICY_VIOLATION = 1008
_BROWSER_PROTOCOL = "painwatch"
_NOT_WATCHED = (Unwatched.PAUSED, Unwatched.DISCHARGED)
_Pixels = Annotated[int, Field(gt=0, le=100_000, strict=True)]


class _Header(BaseModel):
    """The optional text message before an image."""

    frame: int | None = Field(None, ge=0, le=LARGEST, strict=True)
    time: Time | None = None
    size: tuple[_Pixels, _Pixels] | None = None
    """The camera's own width and height. One that gives them is told what to send."""


_NO_HEADER = _Header()


@router.websocket("/v1/beds/{bed}/stream")
async def stream(
    socket: WebSocket,
    bed: str,
    keyring: parts.Keyring,
    coordinator: parts.Coordinator,
    engine: parts.Engine,
    intake: parts.Intake,
) -> None:
    """Checks a camera's token, takes its bed, and serves it until either side ends."""
    key = key_of_socket(socket, keyring)
    try:
        camera = await authorise(keyring, key, Role.CAMERA)
        live = await _take_bed(coordinator, camera, bed)
    except HTTPException as refusal:
        await _refuse(socket, refusal)
    else:
        await _Stream(socket, live, engine, intake, lambda: keyring.recall(key) != camera).run()


@router.websocket("/v1/trial")
async def trial(
    socket: WebSocket,
    keyring: parts.Keyring,
    sessions: parts.Sessions,
    workers: parts.Workers,
    intake: parts.Intake,
) -> None:
    """Answers an admin's frames like a bed's, but stores nothing and raises no alarm."""
    key = key_of_socket(socket, keyring)
    try:
        admin = await authorise(keyring, key)
    except HTTPException as refusal:
        await _refuse(socket, refusal)
    else:
        live, engine = trial_bed(sessions.manifest, workers.schedule)
        await _Stream(socket, live, engine, intake, lambda: keyring.recall(key) != admin).run()


def _protocol(socket: WebSocket) -> str | None:
    return _BROWSER_PROTOCOL if _BROWSER_PROTOCOL in socket.scope.get("subprotocols", ()) else None


async def _refuse(socket: WebSocket, refusal: HTTPException) -> None:
    if _protocol(socket) is None:
        raise refusal
    await refuse_socket(socket, refusal, _BROWSER_PROTOCOL)


async def _take_bed(coordinator: Coordinator, camera: Credential, bed: str) -> LiveBed:
    """Makes this server the bed's owner, and this camera its only one."""
    if camera.bed not in (None, bed):
        raise HTTPException(403, f"this token is for the camera of bed {camera.bed!r}")
    try:
        live = await coordinator.bed(camera, bed)
        await coordinator.claim_for_camera(live)
        # A connection that has gone quiet may be half dead, and must not lock the real camera out.
        if live.hang_up and live.is_streaming(time.monotonic()):
            raise BedTakenError
    except NoSuchBedError as missing:
        raise HTTPException(404, str(missing)) from None
    except BedTakenError:
        raise HTTPException(409, f"another camera is streaming to bed {bed!r}") from None
    except NoStayError:
        message = "a stay cannot begin while the database is not available"
        raise HTTPException(503, message) from None
    except UNAVAILABLE:
        raise HTTPException(503, "the database is not available") from None
    if live.hang_up:
        live.hang_up("another camera took over this bed")
    return live


class _Stream:
    """One camera's connection. Receiving, sending and rechecking the token run side by side."""

    def __init__(
        self,
        socket: WebSocket,
        live: LiveBed,
        engine: Engine,
        intake: Intake,
        is_revoked: Callable[[], bool],
    ) -> None:
        self._socket = socket
        self._live = live
        self._engine = engine
        self._intake = intake
        self._wasted_bytes = 0
        self._is_revoked = is_revoked
        self._sending = Sending()
        self._answers: asyncio.Queue[Answer] = asyncio.Queue(MOST_UNREAD_ANSWERS)
        self._ended: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()

    async def run(self) -> None:
        """Serves the camera until it leaves or is hung up on."""
        self._live.hang_up = self._end
        tasks = []
        try:
            await self._socket.accept(_protocol(self._socket))
            for work in (self._receive, self._send, self._recheck):
                tasks.append(asyncio.create_task(work()))
                tasks[-1].add_done_callback(lambda _: self._end(None))
            reason = await self._ended
        finally:
            if self._live.hang_up == self._end:
                self._live.hang_up = None
            for task in tasks:
                task.cancel()
        if reason:
            with suppress(TimeoutError, WebSocketDisconnect, RuntimeError):
                await asyncio.wait_for(self._socket.close(_POLICY_VIOLATION, reason), 1)

    def _end(self, reason: str | None) -> None:
        if not self._ended.done():
            self._ended.set_result(reason)

    async def _receive(self) -> None:
        """Never waits for inference or for the camera to read, so fresh frames get through."""
        number = 0
        header = _NO_HEADER
        while True:
            message = await self._socket.receive()
            if message["type"] != "websocket.receive":
                return
            if message.get("bytes") is None:
                header = self._read_header(message["text"])
            else:
                if header.frame is not None:
                    number = header.frame
                if header.size:
                    self._sending.arrive(number, header.size, time.monotonic())
                answer = partial(self._answer_frame, len(message["bytes"]))
                self._submit(Frame(message.pop("bytes"), number, header.time, answer))
                number += 1
                header = _NO_HEADER
            if self._wasted_bytes >= LEAST_BYTES:
                wasted_bytes = self._wasted_bytes
                self._wasted_bytes = 0
                await self._intake.rest(wasted_bytes)
            elif not self._answers.empty():
                await asyncio.sleep(0)  # A flood would otherwise never let the loop turn.

    def _submit(self, frame: Frame) -> None:
        metrics.RECEIVED.inc()
        try:
            check_bytes(len(frame.data))
        except BadImageError as bad:
            frame.answer(error(frame.number, bad.code, str(bad)))
            return
        if frame.taken:
            wall.witness(frame.taken)
        self._engine.submit(self._live, frame)

    def _read_header(self, text: str) -> _Header:
        """Returns the header in a text message. A bad one is answered, and counts as none."""
        why = f"it is longer than {_LONGEST_HEADER} characters"
        if len(text) <= _LONGEST_HEADER:
            try:
                return _Header.model_validate_json(text)
            except ValidationError as invalid:
                why = "; ".join(" ".join([*map(str, e["loc"]), e["msg"]]) for e in invalid.errors())
        message = f'a text message must be like {{"frame": 41, "time": "..."}}: {why}'
        self._answer(error(None, "bad_header", message))
        return _NO_HEADER

    def _answer_frame(self, size: int, answer: Answer) -> None:
        if answer["type"] != "reading" or answer["status"] in _NOT_WATCHED:
            self._wasted_bytes += size
        self._answer(answer)

    def _answer(self, answer: Answer) -> None:
        metrics.ANSWERS[str(answer["type"])].inc()
        if answer["type"] == "reading" and self._sending.is_wanted:
            answer |= self._instructions(is_scored=answer["level"] is not None)
        if answer["type"] == "reading" and self._live.bed.rules.blind:
            # A tablet that films the bed would show the estimate to the nurse who scores.
            answer |= {"level": None, "score": None, "vas": None, "hidden": True}
        try:
            self._answers.put_nowait(answer)
        except asyncio.QueueFull:
            self._end(f"{MOST_UNREAD_ANSWERS} answers were left unread")

    def _instructions(self, is_scored: bool) -> Answer:
        perception = self._live.perception
        head = perception.patient() if perception and is_scored else None
        return self._sending.instructions(head, time.monotonic())

    async def _send(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                answer = await self._answers.get()
                await self._socket.send_text(to_json(answer).decode())

    async def _recheck(self) -> None:
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            if self._is_revoked():
                self._end("the token was revoked")
