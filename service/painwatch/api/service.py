"""Builds a server's parts, connects them, and keeps their background jobs running.

Routes never see the `Service`. Each asks `parts` for just the parts that it needs.
"""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from painmodels.bundle import Bundle
from painmodels.sessions import Sessions
from painwatch.adt.config import FeedConfig
from painwatch.adt.feed import Feed
from painwatch.adt.listener import Listener
from painwatch.api.keyring import Keyring
from painwatch.api.restarts import Restarts
from painwatch.api.watchdog import Watchdog
from painwatch.delivery.backstop import Backstop
from painwatch.delivery.courier import Courier
from painwatch.delivery.hub import Hub
from painwatch.delivery.listeners import Listeners
from painwatch.monitor.answers import Answers
from painwatch.monitor.clock import system_clock
from painwatch.monitor.coordinator import Coordinator
from painwatch.monitor.engine import Engine
from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.intake import Intake
from painwatch.monitor.outage import Outage
from painwatch.monitor.snapshots import Snapshots
from painwatch.monitor.ward import Ward
from painwatch.monitor.workers import Workers
from painwatch.pilot.reporter import Reporter
from painwatch.pilot.tuner import Tuner
from painwatch.settings import Settings
from painwatch.store import credentials, events, retention, servers
from painwatch.store.database import (
    UNAVAILABLE,
    Database,
    DatabaseError,
    OutOfReachError,
    OverdueError,
)
from painwatch.store.standby import Directory, Kept, Life
from painwatch.store.store import Lanes
from painwatch.store.writer import Writer
from painwatch.times import now

log = logging.getLogger(__name__)

TICK_SECONDS = 0.25
WATCHDOG_SECONDS = 10.0
HEARTBEAT_URL_SECONDS = 15.0
_ANNOUNCE_SECONDS = 0.1
_SYNC_SECONDS = 0.5
_CREDENTIALS_SECONDS = 2.0
_STANDBY_SECONDS = 2.0
_DISK_BEFORE_ANNOUNCING_SECONDS = 0.1
_DISK_SECONDS = 1.0
_SHUTDOWN_SECONDS = 2.5

_Job = tuple[Callable[[], Awaitable[None]], float]


class Service:
    """One server. Opening it fails, before anything listens, on a bad bundle or database.

    A database that is out of reach is no failure, if the last server left its standby file.
    """

    def __init__(self, settings: Settings, shares_ports: bool = False) -> None:
        self.settings = settings
        self.made_up = False
        """Set by the demo, so that the station says so."""
        self.sessions = Sessions(Bundle.open(settings.bundle), settings.device)
        self._adt_listener = None
        if settings.adt_file:
            self._adt_listener = Listener(FeedConfig.read(settings.adt_file), shares_ports)
        self.database = Database(settings, migrate=False)
        self._restarts = Restarts(settings.data_dir, self.database.address)
        self._id = uuid.uuid4().hex
        try:
            self.database.migrate()
        except DatabaseError as error:
            if not (isinstance(error, OutOfReachError) and self._restarts.can_resume):
                self._restarts.close(None)
                self.database.close()
                raise
            log.error("%s", error)
            self.database.is_unchecked = True

    def first_admin_token(self) -> str | None:
        """Makes an admin's token when nobody could get in otherwise."""
        if not self.settings.admin_token:
            with suppress(*UNAVAILABLE), self.database.write() as connection:
                return credentials.create_first_admin(connection)
        return None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Starts every part and job, and stops them in order afterwards."""
        self._build()
        await self._start()
        tasks = [asyncio.create_task(_repeat(job, seconds)) for job, seconds in self._jobs()]
        if self._adt_listener:
            feed = Feed(self._adt_listener.config, self.store, self.ward, self.health)
            tasks.append(asyncio.create_task(self._adt_listener.serve(feed.answer)))
        try:
            yield
        finally:
            self.hub.close()
            for task in tasks:
                task.cancel()
            await self.workers.close()
            self.ward.tick(closing=True)
            await self.keep_on_disk()
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.to_thread(self._close), _SHUTDOWN_SECONDS)

    async def keep_on_disk(self, wait_seconds: float = _DISK_SECONDS) -> None:
        """Brings the standby file up to date."""
        await self._restarts.save(self._kept(), wait_seconds)

    def _build(self) -> None:
        sessions = self.sessions
        self._loop = asyncio.get_running_loop()
        self._committed = asyncio.Event()

        self.courier = Courier(self.database, self._id, sessions.manifest.id)
        self.lanes = Lanes(self.database, self._on_commit)
        self.store = self.lanes.requests
        self._writer = Writer(self.database, self._id, self._on_commit)
        self._recorder = self._writer.recorder
        self.health = DatabaseHealth(lambda: self._writer.failing, system_clock)

        self.hub = Hub(self.lanes.events, self.lanes.replay)
        self.listeners = Listeners(lambda: self.courier.destinations)
        self._backstop = Backstop(self.hub, self.courier)

        self.workers = Workers(sessions.run, self.settings.threads, sessions.most_a_batch)
        self.intake = Intake()
        self.engine = Engine(self.workers.schedule, self._recorder, system_clock)
        self.ward = Ward(self._id, sessions.manifest, self._recorder, system_clock)
        self._outage = Outage(self.ward, self._recorder, system_clock)
        self.coordinator = Coordinator(self.ward, self._outage, self.lanes.beds, self.health)
        self.answers = Answers(self.ward, self._outage, self.store, self.health, self.keep_on_disk)
        self.snapshots = Snapshots(self.ward, self.store, sessions)
        self.reporter = Reporter(self.settings)
        self.tuner = Tuner(self.database, self.settings, sessions.manifest.id)

        self.keyring = Keyring(self.settings, self.lanes.credentials, self.health)
        self.watchdog = Watchdog(
            self.ward, self.workers, self.health, self.listeners, self.settings.heartbeat_url
        )

    def _jobs(self) -> list[_Job]:
        """Returns each background job, and the seconds between its runs."""
        return [
            (self._tick, TICK_SECONDS),
            (self._announce, _ANNOUNCE_SECONDS),
            (self._publish_events, 0),
            (self._heartbeat, _SYNC_SECONDS),
            (self._follow_database, _SYNC_SECONDS),
            (self.snapshots.answer_peers, _SYNC_SECONDS),
            (self.keyring.refresh, _CREDENTIALS_SECONDS),
            (self._store_log_outs, _CREDENTIALS_SECONDS),
            (self.keep_on_disk, _STANDBY_SECONDS),
            (self.watchdog.warn_of_unheard_beds, WATCHDOG_SECONDS),
            (self.watchdog.fetch_heartbeat_url, HEARTBEAT_URL_SECONDS),
            (self._store_abandoned, 60),
            (self._expire, 60),
        ]

    async def _start(self) -> None:
        left = self._restarts.left
        if left:
            self._recorder.resume(left.entries)
            self.keyring.end(*left.directory.ended_sessions)
        try:
            await self._start_from_database()
        except UNAVAILABLE:
            if not (left and self._restarts.can_resume):
                raise
            self._start_from_standby(left)
        await self.keep_on_disk()

    async def _start_from_database(self) -> None:
        """Stores what earlier servers left before any bed is taken, so that it still counts."""
        await self.coordinator.heartbeat(self.lanes.heartbeat, [])
        self.hub.start_after(await self.lanes.events.read(events.last_id))
        while self._recorder.waiting:
            if self._writer.failing:
                raise OverdueError("the changes that waited are not stored")
            await asyncio.sleep(0.01)
        await self._store_abandoned()
        if self._restarts.left:
            # Its file was free, so nobody need wait for its heartbeat to be missed.
            await self.store.write_unlocked(servers.leave, self._restarts.left.life.server)
        await self.keyring.start()
        await self.store.call(self.courier.read_destinations)
        await self._follow_database()

    def _start_from_standby(self, left: Kept) -> None:
        log.error("Going on without the database, as things stood at %s", left.life.saved_at)
        self.health.heartbeat_failed()
        known = left.directory
        self.keyring.start_from(known.credentials, known.session_key)
        self.courier.destinations = known.destinations
        self.hub.start_after(left.life.last_event)
        self._outage.resume([bed for bed, _ in left.beds], left.life.server, left.life.saved_at)

    def _kept(self) -> Kept:
        return Kept(
            Life(server=self._id, saved_at=now(), last_event=self.hub.last_id),
            Directory(
                credentials=self.keyring.known,
                destinations=self.courier.destinations,
                session_key=self.keyring.cookies.key,
                ended_sessions=self.keyring.ended_sessions,
            ),
            [(live.bed, live.checkpoint) for live in self.ward.beds.values()],
            self._recorder.entries(),
        )

    def _close(self) -> None:
        self.reporter.close()
        self.tuner.close()
        self._writer.close()
        self._backstop.close()
        self.courier.close()
        self.snapshots.close()
        self._restarts.close(self._kept())
        if not self.health.down:
            with suppress(*UNAVAILABLE), self.database.write(locked=False) as connection:
                servers.leave(connection, self._id)
        self.lanes.close()
        self.database.close()

    def _on_commit(self) -> None:
        """Wakes those who pass events on. Any thread may call it."""
        self.courier.wake()
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._committed.set)

    async def _tick(self) -> None:
        """Advances the timers, whatever the database does."""
        self.ward.tick()
        self.workers.replace_hung_threads()
        reports = self.ward.peers.values()
        self.listeners.count([wards for report in reports for wards in report.listening])

    async def _announce(self) -> None:
        """Tells nurses what the database has not passed on in time, once it is safe on disk."""
        if self.health.down and self._recorder.has_unannounced:
            await self.keep_on_disk(_DISK_BEFORE_ANNOUNCING_SECONDS)
        unstored = self._outage.events(self.health.down)
        self._backstop.announce(unstored)
        self._backstop.follow_calls(self._recorder.take_calls(), time.monotonic())
        if unstored:
            await self.keep_on_disk(0)

    async def _publish_events(self) -> None:
        """Reads events after each of this server's commits, and often anyway for the others'."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._committed.wait(), TICK_SECONDS)
        self._committed.clear()
        was_all_stored = not self._recorder.waiting
        await self.hub.read()
        if was_all_stored and not self._recorder.waiting:
            self._backstop.stand_down()

    async def _heartbeat(self) -> None:
        if self.database.is_unchecked:
            with suppress(OutOfReachError):
                await self.lanes.heartbeat.call(Database.migrate)
        await self.coordinator.heartbeat(self.lanes.heartbeat, self.listeners.here())

    async def _follow_database(self) -> None:
        await self.coordinator.refresh()
        await self.coordinator.adopt_orphans()

    async def _store_log_outs(self) -> None:
        if not self.health.down:
            await self.keyring.store_ended(self.lanes.upkeep)

    async def _store_abandoned(self) -> None:
        if not self.health.down:
            await self.lanes.upkeep.call(self._restarts.store_abandoned, self._on_commit)

    async def _expire(self) -> None:
        """Applies the retention settings a minute after the start, and then hourly."""
        days = (self.settings.picture_days, self.settings.reading_days)
        await self.lanes.upkeep.call(retention.expire, now(), *days)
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
