"""Reads each event from the database once, and hands it to every listener."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from itertools import islice

from painwatch.core.alarm import EndReason
from painwatch.core.changes import AlarmEvent
from painwatch.store import events
from painwatch.store.database import UNAVAILABLE
from painwatch.store.events import Event
from painwatch.store.store import Store

_EVENTS_KEPT = 2000


class Hub:
    """Keeps the latest events in memory. A listener that is further behind reads the database."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.last_id = 0
        """The id of the newest stored event that has been read."""
        self._closed = False
        self._recent: deque[Event] = deque(maxlen=_EVENTS_KEPT)
        self._published = 0
        self._arrival = asyncio.Event()
        self._reading = asyncio.Lock()
        # What a listener that connects during an outage must hear, by each alarm's uid.
        self._unstored: dict[str, Event] = {}

    async def start(self) -> None:
        """Begins after the events that are stored already."""
        self.last_id = await self._store.read(events.last_id)

    async def read(self) -> None:
        """Publishes the events that were committed since the last read, by any server."""
        async with self._reading:
            more = True
            while more:
                page = await self._store.read(events.after, self.last_id)
                for event in page:
                    if self._unstored:
                        self._unstored.pop(json.loads(event.data)["uid"], None)
                    self._publish(event)
                    self.last_id = event.id or self.last_id
                more = len(page) == events.PAGE_SIZE

    async def resume_from(self, last_seen: int | None) -> int:
        """Returns the id after which a listener's events begin."""
        with suppress(*UNAVAILABLE):
            await self.read()  # The listener may come from a server that is ahead of this one.
            # An id from the future is of another database, such as the one before a restore.
            if last_seen and last_seen > self.last_id:
                return 0
        return self.last_id if last_seen is None else last_seen

    def publish_unstored(self, unstored: AlarmEvent) -> None:
        """Tells listeners of an event that the database does not have."""
        alarm = unstored.alarm
        event = Event(None, unstored.type, alarm.ward, alarm.model_dump_json())
        self._publish(event)
        earlier = self._unstored.pop(alarm.uid, None)
        if earlier and earlier.type == "alarm.raised":
            event = event._replace(type=earlier.type)
        if alarm.end_reason is not EndReason.WITHDRAWN:
            self._unstored[alarm.uid] = event

    def forget_unstored(self) -> None:
        """Called once the database has caught up."""
        self._unstored.clear()

    def forget_recent(self) -> None:
        """Called after an erasure, so that even a listener that lags reads from the database."""
        self._recent.clear()

    def close(self) -> None:
        """Ends every listener's stream."""
        self._closed = True
        self._arrival.set()

    async def follow(self, last: int, idle_seconds: float) -> AsyncIterator[Sequence[Event]]:
        """Yields every event after `last`, in order, in lists. An idle time gives an empty one."""
        while not self._closed:
            # First the database. What is published meanwhile is taken from memory afterwards.
            seen = self._published
            target = self.last_id
            unstored = list(self._unstored.values())
            while last < target and not self._closed:
                try:
                    page = await self._store.read(events.after, last)
                except UNAVAILABLE:
                    # A listener that cannot catch up must still hear of new alarms.
                    yield unstored
                    await self._wait(seen, 1)
                    unstored = [event for event in self._after(seen) if event.id is None]
                    seen = self._published
                    target = self.last_id
                    continue
                last = max((event.id or 0 for event in page), default=target)
                yield page
            yield unstored

            # Then memory, for as long as the listener keeps up.
            while not self._closed and self._published - seen <= len(self._recent):
                page = [event for event in self._after(seen) if event.id is None or event.id > last]
                seen = self._published
                last = max([last, *(event.id or 0 for event in page)])
                yield page
                await self._wait(seen, idle_seconds)

    def _after(self, seen: int) -> list[Event]:
        """Returns the events in memory that came after the first `seen` were published."""
        newest_first = islice(reversed(self._recent), self._published - seen)
        return list(newest_first)[::-1]

    async def _wait(self, seen: int, seconds: float) -> None:
        if self._published == seen and not self._closed:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._arrival.wait()

    def _publish(self, event: Event) -> None:
        self._recent.append(event)
        self._published += 1
        self._arrival.set()
        self._arrival = asyncio.Event()
