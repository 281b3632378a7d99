"""The running parts of a server, put together."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import httpx
from sqlalchemy.exc import SQLAlchemyError

from painmodels.bundle import Bundle
from painmodels.sessions import Sessions
from painwatch import metrics
from painwatch.core.changes import Raised
from painwatch.delivery import webhook
from painwatch.delivery.courier import Courier
from painwatch.delivery.hub import Hub
from painwatch.keyring import Keyring
from painwatch.monitor.engine import Engine
from painwatch.monitor.live import Workers
from painwatch.monitor.ward import Ward
from painwatch.settings import Settings
from painwatch.store import episodes, retention, servers
from painwatch.store.beds import Bed
from painwatch.store.database import Database
from painwatch.store.store import Store
from painwatch.store.writer import Writer
from painwatch.times import now

log = logging.getLogger(__name__)

HEARTBEAT_EVERY = 15.0
_STEP = 0.5


class Service:
    ward: Ward
    hub: Hub
    engine: Engine
    writer: Writer
    courier: Courier

    def __init__(self, settings: Settings) -> None:
        """Fails here, before anything listens, on a bad bundle, device or database."""
        self.settings, self.id = settings, uuid.uuid4().hex
        self.sessions = Sessions(Bundle.open(settings.bundle), settings.device)
        self.database = Database(settings)
        self.store = Store(self.database, 6, self._committed)
        self._own = Store(self.database, 3, self._committed)
        self.keyring = Keyring(settings, self.store)
        self._news = asyncio.Event()
        self._down_at: float | None = None
        self._back_at = time.monotonic() - servers.DEAD_AFTER
        self._listening: list[list[str] | None] = []
        self._unheard: set[str] = set()

    @property
    def database_down(self) -> bool:
        return self.writer.failing or self._down_at is not None

    def heard(self, bed: Bed) -> bool:
        """Whether anybody would get a pain alarm of this bed at once."""
        return any(wards is None or bed.ward in wards for wards in self._listening) or any(
            each.step == 0
            and each.failing_since is None
            and each.covers(bed.name, bed.ward, "pain")
            for each in self.courier.destinations
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop, sessions = asyncio.get_running_loop(), self.sessions
        self.engine = Engine(sessions.run, self.settings.threads, sessions.most_a_batch)
        self.hub = Hub(self._own)
        self.courier = Courier(self.database, self.id, sessions.manifest.id)

        def written() -> None:
            self.courier.wake()
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(self._news.set)

        self.writer = Writer(self.database, sessions.manifest.id, written)
        self.ward = Ward(Workers(self.id, sessions.manifest, self.engine, self.writer), self._own)
        await self.hub.start()
        await self._beat()
        await self._keep_in_step()
        chores = {self._tick: _STEP / 2, self._beat: _STEP, self._keep_in_step: _STEP}
        chores |= {
            self._tell: 0,
            self._warn: 10,
            self._heartbeat: HEARTBEAT_EVERY,
            self._expire: 60,
        }
        tasks = [asyncio.create_task(_repeat(*each)) for each in chores.items()]
        try:
            yield
        finally:
            self.hub.close()
            for task in tasks:
                task.cancel()
            await self.engine.close()
            self.ward.tick(closing=True)
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.to_thread(self._finish), 2.5)

    def _finish(self) -> None:
        self.writer.close()
        self.courier.close()
        if not self.database_down:
            with suppress(SQLAlchemyError), self.database.write(in_turn=False) as connection:
                servers.leave(connection, self.id)
        for part in (self.store, self._own, self.database):
            part.close()

    def _committed(self) -> None:
        self.courier.wake()
        self._news.set()

    async def _tick(self) -> None:
        """All that must go on whatever the database does."""
        self.ward.tick()
        self.engine.give_up_on_hung()
        self._tell_unstored()
        peers = (wards for peer in self.ward.peers.values() for wards in peer.listening)
        self._listening = [*self.hub.listening(), *peers]

    async def _tell(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), _STEP / 2)  # Other servers commit too.
        self._news.clear()
        self._tell_unstored()
        stored = self.writer.idle
        await self.hub.read()
        if stored and self.writer.idle:
            self.hub.all_stored()
            self.courier.all_stored()

    def _tell_unstored(self) -> None:
        for pending in self.writer.overdue(self.database_down):
            if live := self.ward.beds.get(pending.stay.bed):
                change, draft = pending.change, None
                if isinstance(change, Raised):
                    draft = episodes.draft(
                        live.bed, pending.stay, change, self.sessions.manifest.id
                    )
                if alarm := self.hub.tell_unstored(live.bed, change, draft):
                    self.courier.send_unstored(alarm)

    async def _beat(self) -> None:
        report = self.ward.report(self.hub.listening())

        def beat() -> None:
            with self.database.write(in_turn=False) as connection:
                servers.beat(connection, self.id, report)

        beating = asyncio.ensure_future(self._own.call(beat))
        try:
            if not (await asyncio.wait([beating], timeout=servers.DEAD_AFTER))[0]:
                self._down_at = time.monotonic()
            await beating
        except SQLAlchemyError:
            self._down_at = time.monotonic()
            raise
        finally:
            self.keyring.offline = self._down_at is not None
        if self._down_at is not None:
            self._down_at, self._back_at, self.keyring.offline = None, time.monotonic(), False

    async def _keep_in_step(self) -> None:
        # After an outage every server looks dead, until each has had time to beat again.
        settled = not self.database_down and time.monotonic() - self._back_at >= servers.DEAD_AFTER
        await self.ward.refresh(adopt=settled)
        await self.keyring.refresh(self._own)
        if await self._own.read(lambda connection: episodes.to_escalate(connection, now())):
            await self._own.write(lambda connection: episodes.escalate(connection, now()))

    async def _warn(self) -> None:
        own = (live.bed for live in self.ward.beds.values() if live.owned and live.streaming)
        unheard = {bed.name for bed in own if bed.watched(now()) and not self.heard(bed)}
        if new := sorted(unheard - self._unheard):
            log.warning("Nobody is listening for the alarms of bed %s", ", ".join(new[:20]))
        self._unheard = unheard
        metrics.UNHEARD.set(len(unheard))

    async def _heartbeat(self) -> None:
        url = self.settings.heartbeat_url
        if url and not self.database_down and not self.engine.stuck:
            try:
                (await asyncio.to_thread(webhook.client().get, str(url))).raise_for_status()
            except httpx.HTTPError as error:
                log.warning("The heartbeat did not get through: %s", type(error).__name__)

    async def _expire(self) -> None:
        days = self.settings.picture_days, self.settings.reading_days
        await self.store.call(lambda: retention.expire(self.database, now(), *days))
        await asyncio.sleep(3600)


async def _repeat(chore: Callable[[], Awaitable[None]], every: float) -> None:
    while True:
        await asyncio.sleep(every)
        try:
            await chore()
        except SQLAlchemyError:
            await asyncio.sleep(_STEP / 2)  # `/readyz` and the writer report it.
        except Exception:
            log.exception("%s failed", chore.__name__)
            await asyncio.sleep(1)
