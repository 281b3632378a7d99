"""Does a ward's talking to the database: heartbeats, others' changes, and taking beds."""

import asyncio
from contextlib import suppress

from painwatch.monitor.health import DatabaseHealth
from painwatch.monitor.live import LiveBed
from painwatch.monitor.outage import Outage
from painwatch.monitor.ward import Ward
from painwatch.store import ownership, servers
from painwatch.store.credentials import Credential
from painwatch.store.database import UNAVAILABLE
from painwatch.store.errors import NoSuchBedError
from painwatch.store.ownership import BedTakenError
from painwatch.store.store import Store

_CLAIM_RETRY_SECONDS = 0.2
_SLOW_SECONDS = 0.5


class NoStayError(Exception):
    """A bed's first stay cannot begin, as the database is down."""


class Coordinator:
    """Keeps one server's `Ward` in step with the database, and so with the other servers."""

    def __init__(self, ward: Ward, outage: Outage, store: Store, health: DatabaseHealth) -> None:
        self._ward = ward
        self._outage = outage
        self._store = store
        self._health = health

    async def heartbeat(self, store: Store, listening: list[list[str] | None]) -> None:
        """Stores this server's report, and notes whether the database took it in time."""
        report = self._ward.report(listening).model_dump_json()
        store = store.within(servers.DEAD_AFTER_SECONDS)
        try:
            await store.write_unlocked(servers.beat, self._ward.server, report)
        except UNAVAILABLE:
            self._health.heartbeat_failed()
            raise
        self._health.heartbeat_stored()

    async def refresh(self, seconds: float | None = None) -> None:
        """Reads what other servers have changed and reported."""
        store = self._store.within(seconds) if seconds else self._store
        update = await store.snapshot(ownership.read_update, self._ward.versions())
        self._ward.apply_update(update)

    async def adopt_orphans(self) -> None:
        """Takes the beds that no living server watches."""
        claims = self._ward.claims_for_orphans()
        if claims and self._health.settled:
            self._ward.load(await self._store.write(ownership.adopt, claims))

    async def bed(self, viewer: Credential, name: str) -> LiveBed:
        """Returns a bed that `viewer` may see."""
        if name not in self._ward.beds and not self._health.down:
            # Another server may have made it a moment ago.
            await self.refresh(servers.DEAD_AFTER_SECONDS)
        live = self._ward.beds.get(name)
        if live is None or not viewer.sees(live.bed.ward):
            raise NoSuchBedError(name)
        return live

    async def claim_for_camera(self, live: LiveBed) -> None:
        """Makes this server the owner of a bed whose camera has come, even without the database."""
        self._ward.doubt(live.bed.name)
        if live.owned and not live.bed.awaits_first_stay:
            return
        if not self._health.down:
            with suppress(*UNAVAILABLE):
                await self._claim(live.bed.name, self._store_for_claim(live))
                return
        if live.bed.awaits_first_stay:
            raise NoStayError
        self._outage.claim(live)

    def _store_for_claim(self, live: LiveBed) -> Store:
        """A camera hardly waits for the database, unless it may be its bed's first or second."""
        if live.bed.awaits_first_stay:
            return self._store
        if any(live.bed.name in report.connected for report in self._ward.peers.values()):
            return self._store.within(servers.DEAD_AFTER_SECONDS)
        return self._store.within(_SLOW_SECONDS)

    async def _claim(self, name: str, store: Store) -> None:
        """A server that seems to have a camera may just have died, so wait for its next beat."""
        first_heartbeat = None
        while True:
            try:
                claim = self._ward.new_claim()
                bed = await store.write(ownership.claim_for_camera, name, claim)
            except BedTakenError as taken:
                if first_heartbeat not in (None, taken.heartbeat):
                    raise
                first_heartbeat = taken.heartbeat
                await asyncio.sleep(_CLAIM_RETRY_SECONDS)
            else:
                self._ward.load([bed])
                return
