"""Reads each event from the database once, however many listen."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from sqlalchemy.exc import SQLAlchemyError

from painwatch.core.alarm import Alarm
from painwatch.core.changes import Change, Ended
from painwatch.store import alarms, events
from painwatch.store.beds import Bed
from painwatch.store.events import Event
from painwatch.store.store import Store

_KEPT = 2000
_POLL_COUNTS_FOR = 30.0

Wards = tuple[str, ...] | None


class Hub:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.last = 0
        """The id of the newest stored event that has been read."""
        self.closed = False
        self._recent: deque[Event] = deque(maxlen=_KEPT)
        self._count = 0
        self._news = asyncio.Event()
        self._reading = asyncio.Lock()
        self._listeners: Counter[Wards] = Counter()
        self._polled: dict[Wards, float] = {}
        self._episodes: dict[tuple[str, str], Alarm] = {}
        """Each bed's episodes that go on, to know without the database what a change means."""
        self._unstored: dict[str, Event] = {}

    async def start(self) -> None:
        self.last = await self._store.read(events.last)
        for alarm in await self._store.read(alarms.going_on):
            self._remember(alarm)

    async def read(self) -> None:
        async with self._reading:
            while found := await self._store.read(lambda db: events.after(db, self.last)):
                for event in found:
                    self._remember(alarm := Alarm.model_validate_json(event.data))
                    self._unstored.pop(alarm.uid, None)
                    self._publish(event)
                self.last = found[-1].id or self.last
                if len(found) < events.PAGE:
                    return

    def tell_unstored(self, bed: Bed, change: Change, draft: Alarm | None) -> Alarm | None:
        """Tells listeners what the store will make of a change. Returns it if it is a new alarm."""
        key = bed.name, change.cause.episode
        known = self._episodes.get(key)
        if isinstance(change, Ended) or draft is None:
            self._episodes.pop(key, None)
            return None
        if known and not known.is_outgrown_by(change, bed.options.remind_seconds):
            if not (worse := known.worsening(change)):
                return None
            alarm, kind = known.model_copy(update={**worse, "stored": False}), "alarm.updated"
        else:
            alarm, kind = draft, "alarm.raised"
        self._remember(alarm)
        self._publish(event := Event(None, kind, alarm.ward, alarm.model_dump_json()))
        if alarm is not draft:
            return None
        self._unstored[alarm.uid] = event
        return alarm

    def all_stored(self) -> None:
        self._unstored.clear()

    def forget(self) -> None:
        """After an erasure, even a listener that lags reads from the database."""
        self._recent.clear()

    def close(self) -> None:
        self.closed = True
        self._news.set()

    async def follow(self, last: int, patience: float) -> AsyncIterator[Sequence[Event]]:
        """Every event after `last`, in order, in lots. A lot is empty after `patience` seconds."""
        while not self.closed:
            # What comes while the database is being read is taken from memory afterwards.
            seen, reached, unstored = self._count, self.last, list(self._unstored.values())
            while last < reached and not self.closed:
                try:
                    found = await self._stored_after(last)
                except SQLAlchemyError:
                    yield unstored
                    seen, reached, unstored = await self._wait_for_unstored(seen)
                    continue
                last = (found[-1].id or last) if found else reached
                yield found
            yield unstored
            while not self.closed and (behind := self._count - seen) <= len(self._recent):
                if behind:
                    seen, lot = self._count, list(islice(reversed(self._recent), behind))[::-1]
                    lot = [event for event in lot if event.id is None or event.id > last]
                    last = max([last, *(event.id or 0 for event in lot)])
                    yield lot
                elif not await self._woken(patience):
                    yield []

    async def _stored_after(self, last: int) -> list[Event]:
        return await self._store.read(lambda db: events.after(db, last))

    async def _wait_for_unstored(self, seen: int) -> tuple[int, int, list[Event]]:
        """A listener that cannot catch up must still hear of new alarms."""
        if self._count == seen:
            await self._woken(1)
        lot = list(islice(reversed(self._recent), self._count - seen))[::-1]
        return self._count, self.last, [event for event in lot if event.id is None]

    async def _woken(self, patience: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                return await self._news.wait()
        return False

    @contextmanager
    def listener(self, wards: Sequence[str] | None) -> Iterator[None]:
        key = None if wards is None else tuple(wards)
        self._listeners[key] += 1
        try:
            yield
        finally:
            self._listeners -= Counter([key])

    def polled(self, wards: Sequence[str] | None) -> None:
        self._polled[None if wards is None else tuple(wards)] = time.monotonic()

    def listening(self) -> list[list[str] | None]:
        since = time.monotonic() - _POLL_COUNTS_FOR
        self._polled = {wards: at for wards, at in self._polled.items() if at > since}
        return [
            None if wards is None else list(wards) for wards in {*self._listeners, *self._polled}
        ]

    def _remember(self, alarm: Alarm) -> None:
        key = alarm.bed, alarm.cause.episode
        if alarm.ended_at is None:
            self._episodes[key] = alarm
        elif key in self._episodes and self._episodes[key].uid == alarm.uid:
            del self._episodes[key]

    def _publish(self, event: Event) -> None:
        self._recent.append(event)
        self._count += 1
        self._news.set()
        self._news = asyncio.Event()
