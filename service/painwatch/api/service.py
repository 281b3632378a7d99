"""Builds a server's parts, connects them, and keeps their background jobs running.

Routes never see the `Service`. Each asks `parts` for just the parts that it needs.
"""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from painmodels.bundle import Bundle
from painmodels.sessions import Sessions
from painwatch.api.keyring import Keyring
from painwatch.api.watchdog import Watchdog
from painwatch.delivery.courier import Courier
from painwatch.delivery.hub import Hub
from painwatch.delivery.listeners import Listeners
from painwatch.delivery.unstored import UnstoredSender
from painwatch.monitor.clock import system_clock
from painwatch.monitor.coordinator import Coordinator
from painwatch.monitor.engine import Engine
from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.snapshots import Snapshots
from painwatch.monitor.ward import Ward
from painwatch.monitor.workers import Workers
from painwatch.settings import Settings
from painwatch.store import credentials, retention, servers
from painwatch.store.database import UNAVAILABLE, Database
from painwatch.store.store import Store
from painwatch.store.writer import Writer
from painwatch.times import now

log = logging.getLogger(__name__)

TICK_SECONDS = 0.25
WATCHDOG_SECONDS = 10.0
HEARTBEAT_URL_SECONDS = 15.0
_SYNC_SECONDS = 0.5
_CREDENTIALS_SECONDS = 2.0
_SHUTDOWN_SECONDS = 2.5


class Service:
    """One server. Opening it fails, before anything listens, on a bad bundle or database."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sessions = Sessions(Bundle.open(settings.bundle), settings.device)
        self.database = Database(settings)
        self._id = uuid.uuid4().hex

    def first_admin_token(self) -> str | None:
        """Makes an admin's token when nobody could get in otherwise."""
        if self.settings.admin_token:
            return None
        with self.database.write() as connection:
            return credentials.create_first_admin(connection)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Starts every part and job, and stops them in order afterwards."""
        self._build()
        await self.hub.start()
        await self._heartbeat()
        await self._follow_database()
        await self._refresh_credentials()
        jobs: list[tuple[Callable[[], Awaitable[None]], float]] = [
            (self._tick, TICK_SECONDS),
            (self._publish_events, 0),
            (self._heartbeat, _SYNC_SECONDS),
            (self._follow_database, _SYNC_SECONDS),
            (self.snapshots.answer_peers, _SYNC_SECONDS),
            (self._refresh_credentials, _CREDENTIALS_SECONDS),
            (self.watchdog.warn_of_unheard_beds, WATCHDOG_SECONDS),
            (self.watchdog.fetch_heartbeat_url, HEARTBEAT_URL_SECONDS),
            (self._expire, 60),
        ]
        tasks = [asyncio.create_task(_repeat(job, seconds)) for job, seconds in jobs]
        try:
            yield
        finally:
            self.hub.close()
            for task in tasks:
                task.cancel()
            await self.workers.close()
            self.ward.tick(closing=True)
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.to_thread(self._close), _SHUTDOWN_SECONDS)

    def _build(self) -> None:
        sessions = self.sessions
        self._loop = asyncio.get_running_loop()
        self._committed = asyncio.Event()

        self.courier = Courier(self.database, self._id, sessions.manifest.id)
        # Requests have threads of their own, so that a slow query delays no background job.
        self.store = Store(self.database, 6, self._on_commit)
        self._jobs_store = Store(self.database, 3, self._on_commit)
        self._writer = Writer(self.database, self._id, self._on_commit)
        self.health = DatabaseHealth(lambda: self._writer.failing, system_clock)

        self.hub = Hub(self._jobs_store)
        self.listeners = Listeners(lambda: self.courier.destinations)
        self._unstored = UnstoredSender(lambda: self.courier.destinations)

        self.workers = Workers(sessions.run, self.settings.threads, sessions.most_a_batch)
        self.engine = Engine(self.workers.schedule, self._writer.recorder, system_clock)
        self.ward = Ward(self._id, sessions.manifest, self._writer.recorder, system_clock)
        self.coordinator = Coordinator(self.ward, self._jobs_store, self.health)
        self.snapshots = Snapshots(self.ward, self.store, sessions)

        self.keyring = Keyring(self.settings, self.store, self.health)
        self.watchdog = Watchdog(
            self.ward, self.workers, self.health, self.listeners, self.settings.heartbeat_url
        )

    def _close(self) -> None:
        self._writer.close()
        self._unstored.close()
        self.courier.close()
        self.snapshots.close()
        if not self.health.down:
            with suppress(*UNAVAILABLE), self.database.write(locked=False) as connection:
                servers.leave(connection, self._id)
        self.store.close()
        self._jobs_store.close()
        self.database.close()

    def _on_commit(self) -> None:
        """Wakes those who pass events on. Any thread may call it."""
        self.courier.wake()
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._committed.set)

    async def _tick(self) -> None:
        """Does all that must go on whatever the database does."""
        self.ward.tick()
        self.workers.replace_hung_threads()
        self._announce_unstored()
        reports = self.ward.peers.values()
        self.listeners.count([wards for report in reports for wards in report.listening])

    def _announce_unstored(self) -> None:
        for event in self.ward.unstored_events(self.health.down):
            self.hub.publish_unstored(event)
            self._unstored.send(event)

    async def _publish_events(self) -> None:
        """Reads events after each of this server's commits, and often anyway for the others'."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._committed.wait(), TICK_SECONDS)
        self._committed.clear()
        self._announce_unstored()
        recorder = self._writer.recorder
        was_all_stored = not recorder.waiting
        await self.hub.read()
        if was_all_stored and not recorder.waiting:
            self.hub.forget_unstored()
            self._unstored.leave_to_outbox()

    async def _heartbeat(self) -> None:
        await self.coordinator.heartbeat(self.listeners.here())

    async def _follow_database(self) -> None:
        await self.coordinator.refresh()
        await self.coordinator.adopt_orphans()

    async def _refresh_credentials(self) -> None:
        await self.keyring.refresh(self._jobs_store)

    async def _expire(self) -> None:
        """Applies the retention settings a minute after the start, and then hourly."""
        settings = self.settings
        await self.store.call(retention.expire, now(), settings.picture_days, settings.reading_days)
        await asyncio.sleep(3600)


async def _repeat(job: Callable[[], Awaitable[None]], seconds: float) -> None:
    """Runs a job for ever, with a rest before each run. No failure ends it."""
    while True:
        await asyncio.sleep(seconds)
        try:
            await job()
        except UNAVAILABLE:
            await asyncio.sleep(TICK_SECONDS)  # `/readyz` and the writer report it.
        except Exception:
            log.exception("%s failed", job.__name__)
            await asyncio.sleep(1)
