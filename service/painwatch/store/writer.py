"""Writes alarms at once and readings each second, on a thread of its own."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from painwatch import metrics
from painwatch.core.changes import Change, Continued, Raised
from painwatch.monitor.seconds import Second
from painwatch.store import episodes, readings
from painwatch.store.database import Database
from painwatch.store.stays import Stay

log = logging.getLogger(__name__)
T = TypeVar("T")

MOST_CHANGES = 10_000
MOST_READINGS = 200_000
_LATE = 1.0


@dataclass(slots=True)
class Pending:
    stay: Stay
    change: Change
    since: float = field(default_factory=time.monotonic)
    told: bool = False


class Writer:
    """While the database is down, what could not be written waits here, up to a bound."""

    def __init__(self, database: Database, bundle: str, announce: Callable[[], object]) -> None:
        self._database, self._bundle, self._announce = database, bundle, announce
        self._changes: deque[Pending] = deque()
        self._readings: deque[tuple[Stay, Second]] = deque()
        self._turned_away: deque[Pending] = deque(maxlen=1000)
        self._wake = threading.Event()
        self._closing = False
        self.failing = False
        self._thread = threading.Thread(target=self._work, name="write", daemon=True)
        self._thread.start()

    def change(self, stay: Stay, change: Change) -> None:
        # An episode that merely goes on says so again soon, and leaves its room to new alarms.
        if len(self._changes) >= (MOST_CHANGES // 2 if type(change) is Continued else MOST_CHANGES):
            log.error("Bed %s: too much waits for the database to keep a change", stay.bed)
            self._turned_away.append(Pending(stay, change))
            return
        self._changes.append(Pending(stay, change))
        self._wake.set()

    def reading(self, stay: Stay, second: Second) -> None:
        if len(self._readings) < MOST_READINGS:
            self._readings.append((stay, second))

    @property
    def idle(self) -> bool:
        return not self._changes

    def overdue(self, down: bool) -> list[Pending]:
        """The changes that must be told without waiting for the database. Each is given once."""
        late = time.monotonic() - (0 if down else _LATE)
        found = [each for each in self._changes.copy() if not each.told and each.since <= late]
        while self._turned_away:
            found.append(self._turned_away.popleft())
        for each in found:
            each.told = True
        return found

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(1.8)
        if self._changes:
            log.error("%d changes to alarms could not be stored before the end", len(self._changes))

    def _work(self) -> None:
        while True:
            self._wake.wait(0.5)
            self._wake.clear()
            last = self._closing
            try:
                self._flush()
            except Exception as error:
                if not self.failing:
                    why = getattr(error, "orig", error)
                    log.error("The database refuses writes; alarms wait until it is back: %s", why)
                self.failing = True
                self._announce()
                time.sleep(0.2)
            else:
                self.failing = False
            if last:
                return

    def _flush(self) -> None:
        """Nothing leaves a queue before it is committed."""
        while self._changes or self._readings:
            if changes := _front(self._changes, 50):
                with self._database.write() as connection:
                    for each in changes:
                        episodes.apply(connection, each.stay, each.change, self._bundle)
                for each in changes:
                    self._changes.popleft()
                    if type(each.change) is Raised:
                        metrics.ALARM_DELAY.observe(time.monotonic() - each.since)
                self._announce()
            elif seconds := _front(self._readings, 2000):
                with self._database.write(in_turn=False) as connection:
                    readings.add(connection, seconds)
                for _ in seconds:
                    self._readings.popleft()
                if len(seconds) < 2000:
                    return


def _front(queue: deque[T], most: int) -> list[T]:
    """By index, since iterating fails when another thread appends."""
    return [queue[index] for index in range(min(len(queue), most))]
