"""Shows open alarms and takes nurses' answers to them, with or without the database."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from painwatch.core import actions
from painwatch.core.alarm import Alarm
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Bed
from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.live import LiveBed
from painwatch.monitor.outage import Outage
from painwatch.monitor.ward import Ward
from painwatch.store import alarms, care
from painwatch.store.alarms import Reference, Search
from painwatch.store.credentials import Credential
from painwatch.store.database import UNAVAILABLE
from painwatch.store.store import Store

_LIST_SECONDS = 0.5
_ANSWER_SECONDS = 2.0


class Answers:
    """Goes to the database, and to this server's own copy when that is down or slow."""

    def __init__(
        self,
        ward: Ward,
        outage: Outage,
        store: Store,
        health: DatabaseHealth,
        keep_on_disk: Callable[[], Awaitable[None]],
    ) -> None:
        self._ward = ward
        self._outage = outage
        self._store = store
        self._health = health
        self._keep_on_disk = keep_on_disk

    async def open_alarms(
        self, viewer: Credential, asked: Search, limit: int
    ) -> tuple[list[Alarm], bool]:
        """Returns the newest that match, and whether the database gave them. Memory gives all."""
        if not self._health.down:
            try:
                store = self._store.within(_LIST_SECONDS)
                return await store.read(alarms.search, viewer, asked, None, limit), True
            except UNAVAILABLE:
                pass
        found = [
            alarm
            for live in self._ward.beds.values()
            for alarm in live.marked_alarms()
            if viewer.sees(alarm.ward) and asked.matches(alarm)
        ]
        return sorted(found, key=lambda alarm: alarm.time, reverse=True), False

    async def acknowledge(self, by: Credential, which: Reference, entry: Assessment) -> Alarm:
        """Answers an alarm, and enters what the nurse found."""
        return await self._answer(
            by,
            which,
            lambda store: store.write(care.acknowledge, by, which, entry),
            lambda uid: actions.acknowledgement(entry, uid),
        )

    async def silence(
        self, by: Credential, which: Reference, time: datetime, seconds: float
    ) -> Alarm:
        """Stops an unanswered alarm's sound for a while."""
        return await self._answer(
            by,
            which,
            lambda store: store.write(care.silence, by, which, time, seconds),
            lambda uid: actions.Silence(time, by.name, uid, seconds),
        )

    async def _answer(
        self,
        by: Credential,
        which: Reference,
        write: Callable[[Store], Awaitable[tuple[Alarm, Bed]]],
        action_for: Callable[[str], actions.Answer],
    ) -> Alarm:
        known = self._find(by, which)
        if known is None:
            return await self._store_answer(write(self._store))
        if known[1].id is not None and not self._health.down:
            try:
                return await self._store_answer(write(self._store.within(_ANSWER_SECONDS)))
            except UNAVAILABLE:
                # The write may yet succeed. The same answer a second time changes nothing.
                known = self._find(by, which)
                if known is None:
                    raise
        live, alarm = known
        alarm = self._outage.answer(live, action_for(alarm.uid))
        await self._keep_on_disk()
        return alarm

    async def _store_answer(self, writing: Awaitable[tuple[Alarm, Bed]]) -> Alarm:
        alarm, bed = await writing
        self._ward.load([bed])
        return alarm

    def _find(self, viewer: Credential, which: Reference) -> tuple[LiveBed, Alarm] | None:
        for live in self._ward.beds.values():
            for alarm in live.bed.alarms:
                if which in (alarm.id, alarm.uid) and viewer.sees(alarm.ward):
                    return live, alarm
        return None
