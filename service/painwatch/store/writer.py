"""Writes alarms at once and readings each second, on a thread of its own."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from painwatch.alarms.changes import Change
from painwatch.monitor.seconds import Second
from painwatch.store import alarms, readings
from painwatch.store.database import Database

log = logging.getLogger(__name__)
T = TypeVar("T")

MOST_CHANGES = 10_000
MOST_READINGS = 200_000


class Writer:
    """While the database is down, what could not be written waits here, up to a bound."""

    def __init__(self, database: Database, bundle: str, announce: Callable[[], object]) -> None:
        self._database, self._bundle, self._announce = database, bundle, announce
        self._changes: deque[tuple[str, Change]] = deque()
        self._readings: deque[tuple[str, Second]] = deque()
        self._wake = threading.Event()
        self._closing = False
        self.failing = False
        self._thread = threading.Thread(target=self._work, name="write", daemon=True)
        self._thread.start()

    def change(self, bed: str, change: Change) -> None:
        if len(self._changes) >= MOST_CHANGES:
            log.error(
                "Bed %s: a %s alarm is lost, as too many wait to be stored", bed, change.cause
            )
            return
        self._changes.append((bed, change))
        self._wake.set()

    def reading(self, bed: str, second: Second) -> None:
        if len(self._readings) < MOST_READINGS:
            self._readings.append((bed, second))

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(3)

    def _work(self) -> None:
        while True:
            self._wake.wait(0.5)
            self._wake.clear()
            last = self._closing
            try:
                self._flush()
            except Exception:
                if not self.failing:
                    log.exception("The database refuses writes; alarms wait until it is back")
                self.failing = True
                time.sleep(0.2)
            else:
                self.failing = False
            if last:
                return

    def _flush(self) -> None:
        """Nothing leaves a queue before it is committed."""
        while self._changes or self._readings:
            changes, seconds = _front(self._changes, 100), _front(self._readings, 2000)
            with self._database.write() as connection:
                for bed, change in changes:
                    alarms.apply(connection, bed, change, self._bundle)
                if seconds:
                    readings.add(connection, seconds)
            for _ in changes:
                self._changes.popleft()
            for _ in seconds:
                self._readings.popleft()
            if changes:
                self._announce()


def _front(queue: deque[T], most: int) -> list[T]:
    """By index, since iterating fails when another thread appends."""
    return [queue[index] for index in range(min(len(queue), most))]
