"""Keeps a server's standby file up to date, and takes up what the last server left in it."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from painwatch.store import standby
from painwatch.store.database import Database
from painwatch.store.recorder import Recorder
from painwatch.store.standby import Kept, Standby
from painwatch.times import now

log = logging.getLogger(__name__)

LONGEST_STOP = timedelta(hours=12)
"""After a longer one, patients and credentials may have changed too much to go on with them."""
_ABANDONED_AFTER = timedelta(minutes=10)


class Restarts:
    """A failing disk costs only the file. It never stops the server or delays an alarm."""

    def __init__(self, folder: Path, database: str) -> None:
        self._folder = folder
        self._database = database
        self._thread = ThreadPoolExecutor(1, "standby")
        self._is_failing = False
        self._unsaved: Kept | None = None
        self._file: Standby | None = None
        try:
            self._file = Standby.take(folder, database)
        except standby.ERRORS as error:
            self._note_failure(error)

    @property
    def left(self) -> Kept | None:
        """What the last server with this file left in it."""
        return self._file.kept if self._file else None

    @property
    def can_resume(self) -> bool:
        """Whether that is recent enough to watch beds with."""
        return self.left is not None and abs(now() - self.left.life.saved_at) <= LONGEST_STOP

    async def save(self, kept: Kept, wait_seconds: float) -> None:
        """Has this saved, in the place of any older save that has not begun, and waits a while."""
        self._unsaved = kept
        saving = asyncio.wrap_future(self._thread.submit(self._save))
        await asyncio.wait([saving], timeout=wait_seconds)

    def store_abandoned(self, database: Database, on_commit: Callable[[], object]) -> None:
        """Stores what waits in the files of servers that have stopped, and empties the old ones."""
        if self._file is None:
            return
        for file in Standby.abandoned(self._folder, self._database):
            with closing(file):
                kept = file.kept
                if kept and kept.entries:
                    recorder = Recorder(kept.life.server)
                    recorder.resume(kept.entries)
                    recorder.flush(database, on_commit)
                    file.save(replace(kept, entries=[]))
                if kept and now() - kept.life.saved_at > _ABANDONED_AFTER:
                    file.clear()

    def close(self, kept: Kept | None) -> None:
        """Saves this last, and frees the file."""
        self._unsaved = kept
        self._thread.submit(self._save)
        if self._file:
            self._thread.submit(self._file.close)
        self._thread.shutdown()

    def _save(self) -> None:
        kept = self._unsaved
        if self._file is None or kept is None:
            return
        try:
            self._file.save(kept)
        except standby.ERRORS as error:
            self._note_failure(error)
        else:
            self._is_failing = False

    def _note_failure(self, error: Exception) -> None:
        if not self._is_failing:
            log.error("%s keeps nothing for a restart during an outage: %s", self._folder, error)
        self._is_failing = True
