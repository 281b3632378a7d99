"""Opens SQLite or PostgreSQL, and runs transactions that each have a deadline."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url
from sqlalchemy import Connection as Connection
from sqlalchemy.pool import ConnectionPoolEntry

from painwatch.settings import Settings, SettingsError
from painwatch.store import schema

STATEMENT_SECONDS = 5.0
"""How long a statement may take, unless its transaction asks for more."""
HISTORY_STATEMENT_SECONDS = 60.0
"""The same, for one that reads through history."""

_POOL = {"hide_parameters": True, "pool_size": 8, "max_overflow": 10}
_BUSY_TIMEOUT = f"busy_timeout={round(STATEMENT_SECONDS * 1000)}"
_PRAGMAS = (
    _BUSY_TIMEOUT, "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON",
)  # fmt: skip

OverdueError = exc.TimeoutError
UNAVAILABLE = (exc.DBAPIError, OverdueError)
"""What a query raises when the database does not carry it out, for whatever reason."""
OUT_OF_REACH = (exc.OperationalError, OverdueError)
"""Those of them that mean it is down, silent, full or out of connections."""


class DatabaseError(Exception):
    """The database cannot be opened or copied. The text says why, and holds no password."""


class OutOfReachError(DatabaseError):
    """It cannot be opened now, but may come back."""


def reason(error: BaseException) -> str:
    """Says why a query failed. The lines after the first can quote a row, and are left out."""
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return URL.create("sqlite", database=str(settings.data_dir / "painwatch.db"))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (exc.ArgumentError, ValueError):
        raise SettingsError("PAINWATCH_DATABASE_URL is not a database URL") from None
    if url.drivername == "sqlite" and url.database in (None, "", ":memory:"):
        raise SettingsError("PAINWATCH_DATABASE_URL must name a file: alarms have to last")
    return url


def _sqlite_engine(url: URL, create: bool) -> Engine:
    # It holds patients' faces, so only its owner reads it. SQLite's side files follow suit.
    file = Path(str(url.database))
    if not file.exists():
        if not create:
            raise DatabaseError(f"There is no database at {file}")
        file.touch(0o600)
    engine = create_engine(url, **_POOL)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _postgres_engine(url: URL) -> Engine:
    if not find_spec("psycopg"):
        raise SettingsError("PAINWATCH_DATABASE_URL needs pip install 'painwatch[postgres]'")
    from painwatch.store import postgres

    return postgres.engine(url, **_POOL)


class Database:
    """A pool of connections. Unless told not to `migrate`, it brings the schema up to date."""

    def __init__(self, settings: Settings, create: bool = True, migrate: bool = True) -> None:
        url = _url(settings)
        self._sqlite = url.drivername == "sqlite"
        if self._sqlite:
            self._engine = _sqlite_engine(url, create)
            self.address = str(url.database)
        else:
            self._engine = _postgres_engine(url)
            self.address = str(url.set(query={}))
        self.is_unchecked = False
        """Set by a server that starts without its database. Nothing runs until `migrate` has."""
        self._write_lock = threading.Lock()
        self._closed = False
        event.listen(self._engine, "checkin", self._close_if_late)
        if migrate:
            try:
                self.migrate()
            except DatabaseError:
                self.close()
                raise

    def schema(self) -> str | None:
        """Returns the schema, or None before the first use. Raises DatabaseError if it is newer."""
        with self._explained(), self._transaction(STATEMENT_SECONDS) as connection:
            found = schema.of(connection)
        if found and found not in schema.known():
            why = f"a newer release wrote it (schema {found})"
            raise DatabaseError(f"The database {self.address} cannot be opened: {why}")
        return found

    def migrate(self) -> None:
        """Brings the schema up to date, or raises DatabaseError."""
        if self.schema() != schema.latest():
            with self._explained(), self._writing(locked=True, seconds=None) as connection:
                schema.migrate(connection, schema.latest())
        self.is_unchecked = False

    @contextmanager
    def read(self, seconds: float = STATEMENT_SECONDS) -> Iterator[Connection]:
        """Gives a connection on which each query sees what is committed by then."""
        self._require_checked()
        with self._transaction(seconds) as connection:
            yield connection

    @contextmanager
    def snapshot(self, seconds: float | None = STATEMENT_SECONDS) -> Iterator[Connection]:
        """Reads the whole database as of one moment, while others go on writing."""
        self._require_checked()
        with self._transaction(seconds, repeatable=True) as connection:
            yield connection

    @contextmanager
    def write(
        self, locked: bool = True, seconds: float | None = STATEMENT_SECONDS
    ) -> Iterator[Connection]:
        """Runs one transaction under the write lock, so that events commit in the order of ids.

        Rows whose order does not matter, such as readings, need not be `locked` on PostgreSQL.
        """
        self._require_checked()
        with self._writing(locked, seconds) as connection:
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
                connection.exec_driver_sql(f"PRAGMA {_BUSY_TIMEOUT}")

    def close(self) -> None:
        """Closes every connection, and those that are in use once they are given back."""
        self._closed = True
        self._engine.dispose()

    def _require_checked(self) -> None:
        if self.is_unchecked:
            raise OverdueError("it has not been reached since the start")

    @contextmanager
    def _writing(self, locked: bool, seconds: float | None) -> Iterator[Connection]:
        if not self._sqlite:
            with self._transaction(seconds, locked) as connection:
                yield connection
            return
        # SQLite's own waiting polls, and lets a busy writer starve the others.
        if not self._write_lock.acquire(timeout=seconds or -1):
            raise OverdueError("the file is locked")
        try:
            with self._transaction(seconds, locked=True) as connection:
                yield connection
        finally:
            self._write_lock.release()

    @contextmanager
    def _transaction(
        self, seconds: float | None, locked: bool = False, repeatable: bool = False
    ) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            if not self._sqlite:
                from painwatch.store import postgres

                postgres.begin(connection, seconds, locked, repeatable)
            elif locked:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif repeatable:
                connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UNAVAILABLE as error:
            kind = OutOfReachError if isinstance(error, OUT_OF_REACH) else DatabaseError
            raise kind(f"The database {self.address} cannot be opened: {reason(error)}") from None

    def _close_if_late(self, connection: object, entry: ConnectionPoolEntry) -> None:
        """Closes a connection that a thread gives back after `close`, as nothing else would."""
        if self._closed and connection is not None:
            entry.close()
