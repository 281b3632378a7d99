"""Runs the store's functions from the event loop, in lanes that never wait for each other."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from copy import copy
from functools import partial
from typing import Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection

from painwatch.store.database import (
    HISTORY_STATEMENT_SECONDS,
    STATEMENT_SECONDS,
    Database,
    OverdueError,
)

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[Connection, P], T]

_HEARTBEAT_STATEMENT_SECONDS = 2.5


class Store:
    """A database and some threads. Work that is not done in time raises `OverdueError`."""

    def __init__(
        self,
        database: Database,
        on_commit: Callable[[], object],
        threads: int,
        statement_seconds: float = STATEMENT_SECONDS,
    ) -> None:
        self._database = database
        self._on_commit = on_commit
        self._threads = ThreadPoolExecutor(threads, "database")
        self._statement_seconds = statement_seconds
        self._wait_seconds = 2 * statement_seconds

    def within(self, seconds: float) -> Self:
        """Returns this store for a caller who can wait no longer. Work that has begun goes on."""
        hurried = copy(self)
        hurried._wait_seconds = seconds
        return hurried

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
        """Like `write`, for rows whose order does not matter and that make no event."""
        return await self._run(partial(self._database.write, False), change, *args, **kwargs)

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
        connect: Callable[..., AbstractContextManager[Connection]],
        query: Query[P, T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        def run() -> T:
            with connect(seconds=self._statement_seconds) as connection:
                return query(connection, *args, **kwargs)

        try:
            async with asyncio.timeout(self._wait_seconds):
                return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except TimeoutError:
            raise OverdueError(f"no answer within {self._wait_seconds:g} s") from None


class Lanes:
    """A store for each kind of work, so that history never delays what a live alarm needs."""

    def __init__(self, database: Database, on_commit: Callable[[], object]) -> None:
        lane = partial(Store, database, on_commit)
        self.heartbeat = lane(1, _HEARTBEAT_STATEMENT_SECONDS)
        self.events = lane(1)
        self.credentials = lane(1)
        self.beds = lane(3)
        self.requests = lane(4)
        self.history = lane(2, HISTORY_STATEMENT_SECONDS)
        self.replay = lane(1)
        self.upkeep = lane(2)

    def close(self) -> None:
        """Closes every lane."""
        for store in vars(self).values():
            store.close()
