"""The running parts of a server, put together."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from sqlalchemy import Connection

from painmodels.runtime.bundle import Bundle
from painmodels.runtime.sessions import Sessions
from painwatch.monitor.engine import Engine
from painwatch.monitor.ward import Ward
from painwatch.settings import Settings
from painwatch.store import alarms, beds, credentials
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import Database
from painwatch.store.writer import Writer

T = TypeVar("T")
_SETTINGS_ADMIN = Credential(name="admin", role=Role.ADMIN)


class Service:
    ward: Ward
    writer: Writer

    def __init__(self, settings: Settings) -> None:
        """Fails here, before anything listens, on a bad bundle, device or database."""
        self._settings = settings
        self.sessions = Sessions(Bundle.open(settings.bundle), settings.device)
        self.database = Database(settings)
        self.news = asyncio.Event()
        """Set, and replaced, whenever events have been committed."""
        self.closing = False
        self.changing_beds = asyncio.Lock()

    def first_token(self) -> str | None:
        """Makes an admin's token when nobody could get in otherwise."""
        if self._settings.admin_token:
            return None
        with self.database.write() as connection:
            known = credentials.all_credentials(connection)
            if any(each.role is Role.ADMIN or each.name == "admin" for each in known):
                return None
            return credentials.create(connection, _SETTINGS_ADMIN)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop, manifest = asyncio.get_running_loop(), self.sessions.manifest
        self.writer = Writer(
            self.database, manifest.id, lambda: loop.call_soon_threadsafe(self.announce)
        )
        self.ward = Ward(manifest, Engine(self.sessions.run, self._settings.threads), self.writer)
        going_on = await self.read(alarms.going_on)
        for bed in await self.read(beds.all_beds):
            live = self.ward.put(bed)
            if bed.had_camera:
                live.resume([alarm for alarm in going_on if alarm.bed == bed.name])
        clock = asyncio.create_task(self.ward.keep_time())
        try:
            yield
        finally:
            clock.cancel()
            await self.ward.close()
            await asyncio.to_thread(self.writer.close)
            self.database.close()

    def announce(self) -> None:
        self.news.set()
        self.news = asyncio.Event()

    async def read(self, query: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.database.read() as connection:
                return query(connection)

        return await asyncio.to_thread(run)

    async def write(self, change: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.database.write() as connection:
                return change(connection)

        result = await asyncio.to_thread(run)
        self.announce()
        return result

    async def identify(self, token: str) -> Credential | None:
        admin = self._settings.admin_token
        if admin and hmac.compare_digest(token.encode(), admin.get_secret_value().encode()):
            return _SETTINGS_ADMIN
        return await self.read(lambda connection: credentials.identify(connection, token))
