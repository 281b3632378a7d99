"""Opens SQLite or PostgreSQL, and brings its schema up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, create_engine, event, exc, make_url
from sqlalchemy import Connection as Connection
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import ConnectionPoolEntry

from painwatch.settings import Settings, SettingsError

_WRITE_LOCK_ID = 0x7061696E
# Without these, a database that falls silent holds a connection for a quarter of an hour.
_TIMEOUTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "3",
    "keepalives_interval": "1",
}
# A server that freezes while it is writing must not hold up the others.
_TAKE_WRITE_LOCK = (
    "SELECT set_config('idle_in_transaction_session_timeout', '{}', true), "
    f"pg_advisory_xact_lock({_WRITE_LOCK_ID})"
)
_PRAGMAS = (
    "busy_timeout=10000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON",
    "secure_delete=ON",
)  # fmt: skip


UNAVAILABLE = (exc.DBAPIError, exc.TimeoutError)
"""What a query raises when the database does not carry it out, for whatever reason."""
OUT_OF_REACH = (exc.OperationalError, exc.TimeoutError)
"""Those of them that mean it is down, full or out of connections."""


class DatabaseError(Exception):
    """The database cannot be opened or copied. The text says why, and holds no password."""


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return URL.create("sqlite", database=str(settings.data_dir / "painwatch.db"))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise SettingsError("PAINWATCH_DATABASE_URL is not a database URL") from None
    if url.drivername == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise SettingsError("PAINWATCH_DATABASE_URL must name a file: alarms have to last")
        return url
    if not find_spec("psycopg"):
        raise SettingsError("PAINWATCH_DATABASE_URL: PostgreSQL needs the `postgres` extra")
    return url.set(drivername="postgresql+psycopg", query={**_TIMEOUTS, **url.query})


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _migrations() -> Path:
    """Finds the migrations: beside the package in a wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package.with_name("painwatch_migrations")
    if installed.is_dir():
        return installed
    return package.parents[1] / "migrations"


class Database:
    """A pool of connections to a database whose schema is up to date."""

    def __init__(self, settings: Settings, create: bool = True) -> None:
        url = _url(settings)
        self._write_lock = threading.Lock()
        self._sqlite = url.drivername == "sqlite"
        self._engine = create_engine(
            url, pool_pre_ping=not self._sqlite, hide_parameters=True, pool_size=8, max_overflow=8
        )
        self._closed = False
        event.listen(self._engine, "checkin", self._close_if_late)
        if self._sqlite:
            # It holds patients' faces, so only its owner reads it. SQLite's side files follow suit.
            file = Path(str(url.database))
            if not file.exists():
                if not create:
                    raise DatabaseError(f"There is no database at {file}")
                file.touch(0o600)
            event.listen(self._engine, "connect", _prepare_sqlite)
        try:
            with self.write(long=True) as connection:
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(_migrations()).replace("%", "%%"))
                command.upgrade(config, "head")
        except (DBAPIError, CommandError) as error:
            self.close()
            why = f"a newer release wrote it ({error})"
            if isinstance(error, DBAPIError):
                why = str(error.orig)
            where = url.database if self._sqlite else url.set(query={})
            raise DatabaseError(f"The database {where} cannot be opened: {why}") from None

    def read(self) -> AbstractContextManager[Connection]:
        """Returns a connection on which each query sees what is committed by then."""
        return self._engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads the whole database as of one moment, while others go on writing."""
        with self._engine.begin() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, locked: bool = True, long: bool = False) -> Iterator[Connection]:
        """Runs one transaction under the write lock, so that events commit in the order of ids.

        Rows whose order does not matter, such as readings, need not be `locked` on PostgreSQL.
        A transaction that is `long` may stand idle for any time.
        """
        if self._sqlite:
            # SQLite's own waiting polls, and lets a busy writer starve the others.
            with self._write_lock, self._engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
            return
        with self._engine.begin() as connection:
            if locked:
                connection.exec_driver_sql(_TAKE_WRITE_LOCK.format("0" if long else "5s"))
            yield connection

    def is_intact(self) -> bool:
        """Checks an SQLite file for damage. PostgreSQL has no such check, and passes."""
        if not self._sqlite:
            return True
        with self.read() as connection:
            return bool(connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok")

    def scrub(self) -> None:
        """Takes what was deleted out of SQLite's log too."""
        if self._sqlite:
            with self._write_lock, self.read() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout=200")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                connection.exec_driver_sql(f"PRAGMA {_PRAGMAS[0]}")

    def close(self) -> None:
        """Closes every connection, and those that are in use once they are given back."""
        self._closed = True
        self._engine.dispose()

    def _close_if_late(self, connection: object, entry: ConnectionPoolEntry) -> None:
        """Closes a connection that a thread gives back after `close`, as nothing else would."""
        if self._closed and connection is not None:
            entry.close()
