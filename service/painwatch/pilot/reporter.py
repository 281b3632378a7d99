"""Makes a server's reports in a process of the lowest priority, where they slow no live frame."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from datetime import datetime
from typing import TypeVar

from painwatch.pilot import report
from painwatch.pilot.report import Report
from painwatch.pilot.scope import Scope
from painwatch.processes import background_pool
from painwatch.settings import Settings
from painwatch.store.database import HISTORY_STATEMENT_SECONDS, Database

T = TypeVar("T")


class Reporter:
    """Starts its one process with the first request, and keeps it for the next."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pool: ProcessPoolExecutor | None = None

    async def make(self, scope: Scope, since: datetime, until: datetime, now: datetime) -> Report:
        """Returns the report of a range."""
        return await self.run(_make, self._settings, scope, since, until, now)

    async def run(self, work: Callable[..., T], *arguments: object) -> T:
        """Returns `work(*arguments)`. A process that has died is replaced, once."""
        try:
            return await self._submit(work, *arguments)
        except BrokenProcessPool:
            self.close()
            return await self._submit(work, *arguments)

    def close(self) -> None:
        """Lets the process end, once it has done what was asked."""
        if self._pool:
            self._pool.shutdown(wait=False)
        self._pool = None

    async def _submit(self, work: Callable[..., T], *arguments: object) -> T:
        self._pool = self._pool or background_pool(1)
        return await asyncio.wrap_future(self._pool.submit(work, *arguments))


def _make(
    server: Settings, scope: Scope, since: datetime, until: datetime, now: datetime
) -> Report:
    with (
        closing(Database(server, create=False, migrate=False)) as database,
        database.snapshot(HISTORY_STATEMENT_SECONDS) as connection,
    ):
        return report.make(connection, scope, since, until, now)
