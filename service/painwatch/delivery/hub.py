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
_SLOW_READ_SECONDS = 0.25
# All replays together read one page at a time, and rest after each.
_REPLAY_REST_SECONDS = 0.02
_REPLAY_RETRY_SECONDS = 0.5


class Hub:
    """Keeps the latest events in memory. A listener that is further behind reads the database."""

    def __init__(self, live: Store, replay: Store) -> None:
        self._live = live
        self._replay = replay
        self.last_id = 0
        """The id of the newest stored event that has been read."""
        self._closed = False
        self._restores = 0
        self._recent: deque[Event] = deque(maxlen=_EVENTS_KEPT)
        self._recent_after = 0
        """Every stored event with a higher id is in `_recent`."""
        self._published = 0
        self._arrival = asyncio.Event()
        self._reading = asyncio.Lock()
        self._replaying = asyncio.Lock()
        # What a listener that connects during an outage must hear, by each alarm's uid.
        self._unstored: dict[str, Event] = {}

    @property
    def has_unstored(self) -> bool:
        """Whether listeners have been told of something that has not come from the database."""
        return bool(self._unstored)

    def start_after(self, id: int) -> None:
        """Begins after the events that are stored already."""
        self.last_id = id
        self.forget_recent()

    async def read(self) -> None:
        """Publishes the events that were committed since the last read, by any server."""
        async with self._reading:
            more = True
            while more:
                page, newest = await self._live.read(events.news, self.last_id)
                if newest < self.last_id:
                    self._follow_restore(newest)
                for event in page:
                    if self._unstored:
                        self._unstored.pop(json.loads(event.data)["uid"], None)
                    self._publish(event)
                    self.last_id = event.id or self.last_id
                more = len(page) == events.PAGE_SIZE

    async def resume_from(self, last_seen: int | None, may_read: bool) -> int:
        """Returns the id after which a listener's events begin."""
        if may_read:
            with suppress(TimeoutError, *UNAVAILABLE):
                async with asyncio.timeout(2 * _SLOW_READ_SECONDS):
                    await self.read()  # The listener may come from a server that is ahead.
                # An id from the future is of another database, such as the one before a restore.
                if last_seen and last_seen > self.last_id:
                    return 0
        return self.last_id if last_seen is None else last_seen

    def publish_unstored(self, unstored: AlarmEvent) -> None:
        """Tells listeners of an event that could not be stored, or not be read back, in time."""
        alarm = unstored.alarm
        event = Event(None, unstored.type, alarm.ward, alarm.model_dump_json())
        self._publish(event)
        earlier = self._unstored.pop(alarm.uid, None)
        if earlier and earlier.type == "alarm.raised" and event.type == "alarm.updated":
            event = event._replace(type=earlier.type)
        if alarm.end_reason is not EndReason.WITHDRAWN:
            self._unstored[alarm.uid] = event

    def forget_unstored(self) -> None:
        """Called once the database has caught up."""
        self._unstored.clear()

    def forget_recent(self) -> None:
        """Called after an erasure, so that even a listener that lags reads from the database."""
        self._recent.clear()
        self._recent_after = self.last_id

    def close(self) -> None:
        """Ends every listener's stream."""
        self._closed = True
        self._arrival.set()

    async def follow(self, last: int, idle_seconds: float) -> AsyncIterator[Sequence[Event]]:
        """Yields every event after `last`, in order, in lists. An idle time gives an empty one."""
        restores = self._restores
        seen = None
        while not self._closed and self._restores == restores:
            if seen is None or self._published - seen > len(self._recent):
                async for page in self._catch_up(last):
                    last = _newest(page, last)
                    yield page
                seen = self._published
                page = [*self._remembered(last), *self._unstored.values()]
            else:
                page = [event for event in self._after(seen) if event.id is None or event.id > last]
                seen = self._published
            last = _newest(page, last)
            yield page
            await self._wait(seen, idle_seconds)

    async def _catch_up(self, last: int) -> AsyncIterator[Sequence[Event]]:
        """Yields stored events until memory has the rest, and unstored ones while it must wait.

        The database is asked first even for what memory has, as that may have been erased since.
        """
        seen = None
        while last < self.last_id and not self._closed:
            target = self.last_id
            reading = asyncio.create_task(self._read_old(last))
            try:
                while not await _is_done_within(reading, _SLOW_READ_SECONDS):
                    if last >= self._recent_after or self._closed:
                        return
                    if seen is None:
                        news = list(self._unstored.values())
                    else:
                        news = [event for event in self._after(seen) if event.id is None]
                    seen = self._published
                    yield news
            finally:
                reading.cancel()
            page = reading.result()
            last = max((event.id or 0 for event in page), default=target)
            yield page

    async def _read_old(self, last: int) -> list[Event]:
        async with self._replaying:
            while True:
                try:
                    page = await self._replay.read(events.after, last)
                except UNAVAILABLE:
                    await asyncio.sleep(_REPLAY_RETRY_SECONDS)
                else:
                    await asyncio.sleep(_REPLAY_REST_SECONDS * len(page) / events.PAGE_SIZE)
                    return page

    def _follow_restore(self, newest: int) -> None:
        """Ends the streams, whose ids mean nothing now. Their listeners come back for a replay."""
        self._restores += 1
        self.start_after(newest)
        self._wake_listeners()

    def _remembered(self, last: int) -> list[Event]:
        """Returns the stored events in memory with an id above `last`."""
        if last >= self.last_id:
            return []
        return [event for event in self._recent if event.id and event.id > last]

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
        if len(self._recent) == _EVENTS_KEPT:
            self._recent_after = self._recent[0].id or self._recent_after
        self._recent.append(event)
        self._published += 1
        self._wake_listeners()

    def _wake_listeners(self) -> None:
        self._arrival.set()
        self._arrival = asyncio.Event()


def _newest(page: Sequence[Event], last: int) -> int:
    return max([last, *(event.id or 0 for event in page)])


async def _is_done_within(task: asyncio.Task[list[Event]], seconds: float) -> bool:
    done, _ = await asyncio.wait([task], timeout=seconds)
    return bool(done)
