"""Connects to PostgreSQL so that no wait is endless, also through a transaction pooler."""

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import URL, Connection, Engine, create_engine, event

T = TypeVar("T")

_WRITE_LOCK_ID = 0x7061696E
# A pooled connection that does not answer a ping in this time is replaced, with all the others.
_PING_SECONDS = 0.5
_FIRST_QUERIES_SECONDS = 3.0
_TIMEOUTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "3",
    "keepalives_interval": "1",
}


class _Connection(psycopg.Connection[Any]):
    """A connection that closes itself when an answer is overdue.

    TCP's own timeouts do not notice a frozen server or proxy, whose kernel still acknowledges.
    """

    answer_seconds: float | None = _FIRST_QUERIES_SECONDS

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._until_overdue(gen), *arguments, **options)

    def _until_overdue(self, exchange: PQGen[T]) -> PQGen[T]:
        started = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                ready = yield wanted
                limit = self.answer_seconds
                if limit and not ready and time.monotonic() - started > limit:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(f"no answer within {limit:g} s")
                wanted = exchange.send(ready)
        except StopIteration as finished:
            result: T = finished.value
            return result


def engine(url: URL, **options: Any) -> Engine:
    """Returns a pool of such connections."""
    url = url.set(drivername="postgresql+psycopg", query={**_TIMEOUTS, **url.query})
    pool = create_engine(url, pool_pre_ping=True, **options)
    event.listen(pool, "do_connect", _connect)
    event.listen(pool, "checkin", _expect_ping)
    return pool


def _connect(_: object, __: object, arguments: list[Any], options: dict[str, Any]) -> _Connection:
    # Behind a transaction pooler, a prepared statement would stay on somebody else's connection.
    return _Connection.connect(*arguments, **options, prepare_threshold=None)


def _expect_ping(connection: _Connection | None, _: object) -> None:
    if connection:
        connection.answer_seconds = _PING_SECONDS


def begin(
    connection: Connection, seconds: float | None, locked: bool = False, repeatable: bool = False
) -> None:
    """Begins a transaction in which no statement or pause lasts over `seconds`.

    The database keeps the limit too, so that a transaction which was given up frees its locks.
    """
    driver = connection.connection.driver_connection
    assert isinstance(driver, _Connection)
    driver.answer_seconds = seconds and seconds + 1
    milliseconds = round((seconds or 0) * 1000)
    statements = [
        f"SET LOCAL statement_timeout = {milliseconds}",
        # Shorter, so that whoever waits for a frozen server's lock gets it.
        f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds * 4 // 5}",
    ]
    if repeatable:
        statements.append("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    if locked:
        statements.append(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK_ID})")
    connection.exec_driver_sql("; ".join(statements))
