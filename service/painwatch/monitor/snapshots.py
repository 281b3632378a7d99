"""Gets a bed's present picture for aiming, whichever server its camera is connected to."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from nacl.public import PrivateKey, PublicKey, SealedBox
from pydantic import BaseModel, TypeAdapter

from painmodels.images import BadImageError
from painmodels.sessions import Sessions
from painwatch.core.actions import ConflictError
from painwatch.core.reading import FRESH_SECONDS
from painwatch.monitor.aiming import Snapshot, examine
from painwatch.monitor.live import LiveBed
from painwatch.monitor.ward import Ward
from painwatch.store import snapshots
from painwatch.store.database import UNAVAILABLE
from painwatch.store.store import Store
from painwatch.times import now

_RELAY_SECONDS = FRESH_SECONDS + 2
_COLLECT_INTERVAL_SECONDS = 0.1


class _Refusal(BaseModel):
    why: str


_NO_CAMERA = _Refusal(why="no camera is sending pictures of this bed")
_PAUSED = _Refusal(why="the bed is paused, and is not looked at until that ends")
_NOT_ADMITTED = _Refusal(why="this ward looks at no bed until its patient is admitted")
_Outcome = Snapshot | _Refusal
_OUTCOME = TypeAdapter[_Outcome](_Outcome)


class Snapshots:
    """Takes a camera's next frame when somebody asks, so that none is kept in the meantime."""

    def __init__(self, ward: Ward, store: Store, sessions: Sessions) -> None:
        self._ward = ward
        self._store = store
        self._sessions = sessions
        # One thread, so that any number of requests takes little from the scoring of frames.
        self._thread = ThreadPoolExecutor(1, "snapshot")
        self._under_way: dict[str, asyncio.Task[_Outcome]] = {}

    async def take(self, live: LiveBed) -> Snapshot:
        """Returns the bed's snapshot, or raises ConflictError if there is no picture to show."""
        outcome = await self._shared(live)
        if isinstance(outcome, _Refusal):
            raise ConflictError(outcome.why)
        return outcome

    async def answer_peers(self) -> None:
        """Takes the snapshots that other servers have asked for."""
        ours = {live.bed.name: live for live in self._ward.streaming()}
        if self._ward.peers and ours:
            waiting = await self._store.read(snapshots.waiting, ours.keys())
            await asyncio.gather(*(self._answer(key, ours[bed]) for key, bed in waiting.items()))

    def close(self) -> None:
        """Drops the work that has not begun."""
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _shared(self, live: LiveBed) -> _Outcome:
        """Everybody who asks at one time gets the same picture."""
        name = live.bed.name
        if name not in self._under_way:
            work = self._take_here if live.owned else self._ask_owner
            self._under_way[name] = asyncio.create_task(work(live))
            self._under_way[name].add_done_callback(lambda _: self._under_way.pop(name))
        return await asyncio.shield(self._under_way[name])

    async def _take_here(self, live: LiveBed) -> _Outcome:
        frame = None
        if live.hang_up and not _ban(live):
            frame = await _next_frame(live)
        ban = _ban(live)
        if ban:
            return ban
        if frame is None:
            return _NO_CAMERA
        marks = live.perception.marks() if live.perception else None
        arguments = (self._sessions, frame, marks, live.bed.options.region)
        try:
            return await asyncio.wrap_future(self._thread.submit(examine, *arguments))
        except BadImageError as error:
            return _Refusal(why=f"the camera's picture cannot be read: {error}")

    async def _ask_owner(self, live: LiveBed) -> _Outcome:
        ban = _ban(live)
        if ban:
            return ban
        if live.bed.owner is None or live.bed.owner.server not in self._ward.peers:
            return _NO_CAMERA
        secret = PrivateKey.generate()
        key = bytes(secret.public_key)
        await self._store.write_unlocked(snapshots.ask, live.bed.name, key)
        try:
            async with asyncio.timeout(_RELAY_SECONDS):
                sealed = await self._collect(key)
        except TimeoutError:
            return _NO_CAMERA
        finally:
            with suppress(*UNAVAILABLE):
                await self._store.write_unlocked(snapshots.remove, key)
        return _OUTCOME.validate_json(SealedBox(secret).decrypt(sealed))

    async def _collect(self, key: bytes) -> bytes:
        while True:
            await asyncio.sleep(_COLLECT_INTERVAL_SECONDS)
            sealed = await self._store.read(snapshots.collect, key)
            if sealed:
                return sealed

    async def _answer(self, key: bytes, live: LiveBed) -> None:
        outcome = await self._shared(live)
        sealed = SealedBox(PublicKey(key)).encrypt(_OUTCOME.dump_json(outcome))
        await self._store.write_unlocked(snapshots.answer, key, sealed)


def _ban(live: LiveBed) -> _Refusal | None:
    """Says why a bed must not be looked at now."""
    if live.bed.is_paused(now()):
        return _PAUSED
    if live.bed.rules.require_admission and not live.bed.occupied:
        return _NOT_ADMITTED
    return None


async def _next_frame(live: LiveBed) -> bytes | None:
    frames: asyncio.Queue[bytes] = asyncio.Queue()
    live.take_picture = frames.put_nowait
    try:
        return await asyncio.wait_for(frames.get(), FRESH_SECONDS)
    except TimeoutError:
        return None
    finally:
        live.take_picture = None
