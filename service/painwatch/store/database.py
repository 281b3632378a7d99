"""Opens SQLite or PostgreSQL, and brings its schema up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from painwatch.settings import Settings, SettingsError

_WRITERS_LOCK = 0x7061696E
# Without these, a database that falls silent holds a connection for a quarter of an hour.
_PATIENCE = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "3",
    "keepalives_interval": "1",
}
# A server that freezes while it is writing must not hold up the others.
_TAKE_TURN = (
    "SELECT set_config('idle_in_transaction_session_timeout', '{}', true), "
    f"pg_advisory_xact_lock({_WRITERS_LOCK})"
)
_PRAGMAS = (
    "busy_timeout=10000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON",
    "secure_delete=ON",
)  # fmt: skip


class DatabaseError(Exception):
    pass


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
    return url.set(drivername="postgresql+psycopg", query={**_PATIENCE, **url.query})


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _migrations() -> Path:
    """Beside the package in a wheel, and at the top of a checkout."""
    package = Path(__file__).parents[1]
    installed = package.with_name("painwatch_migrations")
    return installed if installed.is_dir() else package.parents[1] / "migrations"


class Database:
    def __init__(self, settings: Settings, create: bool = True) -> None:
        url = _url(settings)
        self._turn = threading.Lock()
        self._sqlite = url.drivername == "sqlite"
        self._engine = create_engine(
            url, pool_pre_ping=not self._sqlite, hide_parameters=True, pool_size=8, max_overflow=8
        )
        if self._sqlite:
            # It holds patients' faces, so only its owner reads it. SQLite's side files follow suit.
            if not (file := Path(str(url.database))).exists():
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
            why = (
                error.orig
                if isinstance(error, DBAPIError)
                else f"a newer release wrote it ({error})"
            )
            where = url.database if self._sqlite else url.set(query={})
            raise DatabaseError(f"The database {where} cannot be opened: {why}") from None

    def read(self) -> AbstractContextManager[Connection]:
        return self._engine.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads the whole database as of one moment, while others go on writing."""
        with self._engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self._sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def write(self, in_turn: bool = True, long: bool = False) -> Iterator[Connection]:
        """One transaction. Writers take turns, so events commit in the order of their ids.

        On PostgreSQL, one that touches only its own server's rows need not wait its turn.
        """
        # SQLite's own waiting polls, and lets a busy writer starve the others.
        with self._turn if self._sqlite else nullcontext(), self._engine.begin() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif in_turn:
                connection.exec_driver_sql(_TAKE_TURN.format("0" if long else "5s"))
            yield connection

    def scrub(self) -> None:
        """Takes what was deleted out of SQLite's log too."""
        if self._sqlite:
            with self._turn, self.read() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout=200")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                connection.exec_driver_sql(f"PRAGMA {_PRAGMAS[0]}")

    def close(self) -> None:
        self._engine.dispose()
