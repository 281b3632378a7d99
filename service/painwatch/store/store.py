"""Runs the store's functions from the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from painwatch.store.database import Database

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[Connection, P], T]


class Store:
    """A database and some threads. Each user has a `Store`, so that none waits for another."""

    def __init__(self, database: Database, threads: int, on_commit: Callable[[], object]) -> None:
        self._database = database
        self._on_commit = on_commit
        self._threads = ThreadPoolExecutor(threads, "database")

    async def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Returns `query(connection, ...)`."""
        return await self._run(self._database.read, query, *args, **kwargs)

    async def snapshot(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `read`, for several queries that must see the same moment."""
        return await self._run(self._database.snapshot, query, *args, **kwargs)

    async def write(self, change: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Returns `change(connection, ...)` once it is committed under the write lock."""
        result = await self._run(self._database.write, change, *args, **kwargs)
        self._on_commit()
        return result

    async def write_unlocked(self, change: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `write`, for rows that only this server touches and that make no event."""
        return await self._run(partial(self._database.write, locked=False), change, *args, **kwargs)

    async def call(
        self, work: Callable[Concatenate[Database, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Returns `work(database, ...)`, for work that takes many transactions."""
        bound = partial(work, self._database, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._threads, bound)

    def close(self) -> None:
        """Drops the work that has not begun."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _run(
        self,
        connect: Callable[[], AbstractContextManager[Connection]],
        query: Query[P, T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        def run() -> T:
            with connect() as connection:
                return query(connection, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._threads, run)
