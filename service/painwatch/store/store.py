"""The database, from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sqlalchemy import Connection

from painwatch.store.database import Database

T = TypeVar("T")


class Store:
    """Each has threads of its own, so that slow queries of one user do not hold up another's."""

    def __init__(self, database: Database, threads: int, wrote: Callable[[], object]) -> None:
        self.database, self._wrote = database, wrote
        self._pool = ThreadPoolExecutor(threads, "database")

    async def call(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    async def read(self, query: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.database.read() as connection:
                return query(connection)

        return await self.call(run)

    async def write(self, change: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.database.write() as connection:
                return change(connection)

        result = await self.call(run)
        self._wrote()
        return result

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
