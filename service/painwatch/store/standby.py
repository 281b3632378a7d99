"""A server's own file of what it needs after a restart, if the database is down by then.

Each running server locks one file, so several can share a folder. It is SQLite, which gives the
lock and makes each save all or nothing.
"""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, Field

from painwatch.core.bed import Bed, Checkpoint
from painwatch.store import sessions, standby_json
from painwatch.store.credentials import Credential
from painwatch.store.destinations import Destination
from painwatch.store.recorder import Entry
from painwatch.times import Time

log = logging.getLogger(__name__)
T = TypeVar("T")

ERRORS = (sqlite3.Error, OSError)
"""What a full, failing or read-only disk raises."""

_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS kept (kind TEXT, name TEXT, json TEXT, PRIMARY KEY (kind, name));
COMMIT;
PRAGMA journal_mode = TRUNCATE;
PRAGMA journal_size_limit = 0;
PRAGMA secure_delete = ON;
"""


class Life(BaseModel):
    """Which server wrote the file, and how far it had come."""

    server: str
    saved_at: Time
    last_event: int


class Directory(BaseModel):
    """Who may ask, and whom to tell."""

    credentials: dict[str, Credential]
    destinations: list[Destination]
    # The last release's file has neither, and may hold alarms that are stored nowhere else.
    session_key: str = Field(default_factory=sessions.new_key)
    ended_sessions: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Kept:
    """All that the file holds."""

    life: Life
    directory: Directory
    beds: Sequence[tuple[Bed, Checkpoint | None]]
    """Each record as the server acts on it, and any checkpoint that is newer than its own."""
    entries: Sequence[Entry]


class Standby:
    """One locked file. Only one thread at a time may use it."""

    def __init__(self, file: Path) -> None:
        """Raises sqlite3.OperationalError if a running server has it."""
        if not file.exists():
            file.touch(0o600)
        self._file = sqlite3.connect(file, timeout=0, check_same_thread=False)
        try:
            self._file.executescript(_SET_UP)
            self.kept = self._read()
            """What the last server left."""
        except BaseException:
            self._file.close()
            raise
        self._saved: dict[tuple[str, str], object] = dict.fromkeys(
            self._file.execute("SELECT kind, name FROM kept")
        )

    @classmethod
    def take(cls, folder: Path, database: str) -> Self:
        """Takes a free file of this database: the last one that was written, or else a new one."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for free in cls.abandoned(folder, database):
            if free.kept:
                return free
            free.close()
        files = (folder / f"{_stem(database)}-{number}.db" for number in count())
        return next(filter(None, map(cls._if_free, files)))

    @classmethod
    def abandoned(cls, folder: Path, database: str) -> Iterator[Self]:
        """Takes, newest first, each of a database's files that no running server has."""
        files = folder.glob(f"{_stem(database)}-*.db")
        return filter(None, map(cls._if_free, sorted(files, key=os.path.getmtime, reverse=True)))

    @classmethod
    def _if_free(cls, file: Path) -> Self | None:
        try:
            return cls(file)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        except (sqlite3.DatabaseError, ValueError, LookupError):
            log.error("%s is damaged or of another release, and is set aside unread", file)
            file.replace(file.with_suffix(".unread"))
        return None

    def save(self, kept: Kept) -> None:
        """Makes the file hold just this. Only what has changed is written."""
        present: dict[tuple[str, str], object] = {}
        changed = []

        def keep(kind: str, name: str, value: T, write: Callable[[T], str]) -> None:
            present[kind, name] = value
            if not _is_same(self._saved.get((kind, name)), value):
                changed.append((kind, name, write(value)))

        keep("life", "", kept.life, Life.model_dump_json)
        keep("directory", "", kept.directory, Directory.model_dump_json)
        for pair in kept.beds:
            keep("bed", pair[0].name, pair, lambda pair: standby_json.write_bed(*pair))
        for entry in kept.entries:
            keep("entry", f"{entry.server}-{entry.number}", entry, standby_json.write_entry)
        with self._file:
            gone = self._saved.keys() - present.keys()
            self._file.executemany("DELETE FROM kept WHERE kind = ? AND name = ?", gone)
            self._file.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", changed)
        self._saved = present

    def clear(self) -> None:
        """Empties the file."""
        with self._file:
            self._file.execute("DELETE FROM kept")
        self._saved = {}

    def close(self) -> None:
        """Frees the file for the next server."""
        self._file.close()

    def _read(self) -> Kept | None:
        def texts(kind: str) -> list[str]:
            # Rows are numbered as they are written, so entries come in the order of their queue.
            query = "SELECT json FROM kept WHERE kind = ? ORDER BY rowid"
            return [text for (text,) in self._file.execute(query, [kind])]

        if not texts("life"):
            return None
        return Kept(
            Life.model_validate_json(texts("life")[0]),
            Directory.model_validate_json(texts("directory")[0]),
            [(standby_json.read_bed(text), None) for text in texts("bed")],
            [standby_json.read_entry(text) for text in texts("entry")],
        )


def _stem(database: str) -> str:
    """Names the files after their database, so that no other is ever given their alarms."""
    return "standby-" + hashlib.sha256(database.encode()).hexdigest()[:12]


def _is_same(saved: object, value: object) -> bool:
    if isinstance(saved, tuple) and isinstance(value, tuple):
        return all(old is new for old, new in zip(saved, value, strict=True))
    return saved is value or (isinstance(value, Directory) and saved == value)
