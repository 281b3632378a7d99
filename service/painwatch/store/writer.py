"""The thread that flushes a recorder: at once for a decision, and otherwise twice a second."""

import logging
import threading
import time
from collections.abc import Callable

from painwatch.store.database import UNAVAILABLE, Database, reason
from painwatch.store.recorder import Recorder

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 0.5
_RETRY_SECONDS = 0.2
_CLOSE_SECONDS = 1.8


class Writer:
    """Tries again for as long as the database refuses. `notify` hears of commits and failures."""

    def __init__(self, database: Database, server: str, notify: Callable[[], object]) -> None:
        self._database = database
        self._notify = notify
        self._wake = threading.Event()
        self._closing = False
        self.recorder = Recorder(server, self._wake.set)
        self.failing = False
        self._thread = threading.Thread(target=self._work, name="write", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Flushes once more, and waits a short while for that."""
        self._closing = True
        self._wake.set()
        self._thread.join(_CLOSE_SECONDS)
        if self.recorder.waiting:
            log.error("%d changes could not be stored before the end", self.recorder.waiting)

    def _work(self) -> None:
        is_last = False
        while not is_last:
            self._wake.wait(_FLUSH_SECONDS)
            self._wake.clear()
            is_last = self._closing
            self._flush()

    def _flush(self) -> None:
        try:
            self.recorder.flush(self._database, self._notify)
        except Exception as error:
            if not self.failing:
                why = reason(error) if isinstance(error, UNAVAILABLE) else type(error).__name__
                log.error("The database refuses writes; alarms wait until it is back: %s", why)
            self.failing = True
            self._notify()
            time.sleep(_RETRY_SECONDS)
        else:
            self.failing = False
