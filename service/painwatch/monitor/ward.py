"""Every bed, kept in step with the database, and which of them this server watches."""

import asyncio
from collections.abc import Callable

from pydantic import BaseModel
from sqlalchemy import Connection

from painwatch.core.alarm import Alarm
from painwatch.monitor.levels import RestingFace
from painwatch.monitor.live import LiveBed, View, Workers
from painwatch.store import alarms, beds, servers, stays
from painwatch.store.beds import Bed
from painwatch.store.store import Store
from painwatch.store.tables import beds as table

Loaded = tuple[list[Bed], list[Alarm]]


class Report(BaseModel):
    """What a server tells the others with each heartbeat."""

    views: dict[str, View] = {}
    faces: dict[str, RestingFace] = {}
    connected: list[str] = []
    """The beds whose cameras are connected and sending."""
    listening: list[list[str] | None] = []
    """The wards of each of its listeners; None is every ward."""


class NoSuchBedError(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"there is no bed {name!r}; an admin creates it with PUT")


class BedTakenError(Exception):
    def __init__(self, beat: float = 0) -> None:
        self.beat = beat


class Ward:
    def __init__(self, workers: Workers, store: Store) -> None:
        self._workers, self._store, self._me = workers, store, workers.server
        self.beds: dict[str, LiveBed] = {}
        self.peers: dict[str, Report] = {}
        self._changing = asyncio.Lock()
        self._unrecorded: set[str] = set()
        """Beds that were taken while the database was down."""

    def view(self, live: LiveBed) -> View:
        peer = self.peers.get(live.bed.owner or "")
        return live.view() if live.owned or not peer else peer.views.get(live.bed.name, View())

    def face_now(self, live: LiveBed) -> RestingFace | None:
        peer = self.peers.get(live.bed.owner or "")
        return peer.faces.get(live.bed.name) if peer else live.face_now()

    def report(self, listening: list[list[str] | None]) -> str:
        own = {name: live for name, live in self.beds.items() if live.owned and live.streaming}
        faces = {n: face for n, live in own.items() if self.peers and (face := live.face_now())}
        views = {name: live.view() for name, live in own.items()}
        connected = [name for name, live in own.items() if live.hang_up]
        report = Report(views=views, faces=faces, connected=connected, listening=listening)
        return report.model_dump_json()

    async def change(
        self, name: str, change: Callable[[Connection, Bed], Bed], create: bool = False
    ) -> LiveBed:
        """Stores first, so that what this server acts on is what any other would find."""

        def run(connection: Connection) -> Loaded:
            if not (stored := beds.named(connection, name)) and not create:
                raise NoSuchBedError(name)
            if (bed := change(connection, stored or Bed(name=name))) != stored:
                bed = beds.save(connection, bed)
            return [bed], alarms.going_on(connection, [name])

        async with self._changing:
            self._put(await self._store.write(run))
        return self.beds[name]

    async def claim(self, name: str) -> LiveBed:
        """For a camera. A server that seems to have the bed may just have died: wait and see."""
        first = None
        while True:
            try:
                return await self.change(name, self._take)
            except BedTakenError as taken:
                if (first := first or taken.beat) != taken.beat:
                    raise
            await asyncio.sleep(0.2)

    def claim_unrecorded(self, live: LiveBed) -> None:
        if not live.owned:
            self._unrecorded.add(live.bed.name)
            live.update(live.bed.but(owner=self._me), ())

    def _take(self, connection: Connection, bed: Bed) -> Bed:
        peer = servers.alive(connection).get(bed.owner or "") if bed.owner != self._me else None
        if peer and bed.name in Report.model_validate_json(peer.report).connected:
            raise BedTakenError(peer.seen)
        stay = bed.stay or stays.begin(connection, bed.name, bed.ward, None)
        return bed.but(owner=self._me, stay=stay)

    async def refresh(self, adopt: bool = False) -> None:
        """Reads what others changed. With `adopt`, also takes the beds that no server watches."""
        for name in list(self._unrecorded):
            self._unrecorded.remove(name)
            await self.change(name, lambda _, bed: bed.but(owner=self._me))
        async with self._changing:
            known = {name: live.bed.version for name, live in self.beds.items()}
            alive, names, loaded = await self._store.read(lambda db: self._news(db, known))
            self.peers = {
                id: Report.model_validate_json(peer.report)
                for id, peer in alive.items()
                if id != self._me
            }
            self._put(loaded)
            for name in set(known) - set(names):
                (live := self.beds.pop(name)).update(live.bed.but(owner=None), ())
            orphans = [
                name
                for name, live in self.beds.items()
                if live.bed.occupied and not live.owned and live.bed.owner not in alive
            ]
            if adopt and orphans:
                self._put(await self._store.write(lambda db: self._adopt(db, orphans)))

    def _news(
        self, connection: Connection, known: dict[str, int]
    ) -> tuple[dict[str, servers.Peer], dict[str, int], Loaded]:
        versions = beds.versions(connection)
        loaded: Loaded = [], []
        if changed := [name for name, version in versions.items() if known.get(name) != version]:
            loaded = beds.find(connection, table.c.name.in_(changed)), alarms.going_on(connection)
        return servers.alive(connection), versions, loaded

    def _adopt(self, connection: Connection, names: list[str]) -> Loaded:
        alive = servers.alive(connection)
        orphans = [
            b for b in beds.find(connection, table.c.name.in_(names)) if b.owner not in alive
        ]
        taken = [beds.save(connection, bed.but(owner=self._me)) for bed in orphans]
        return taken, alarms.going_on(connection)

    def _put(self, loaded: Loaded) -> None:
        for bed in loaded[0]:
            if bed.name not in self.beds:
                self.beds[bed.name] = LiveBed(bed, self._workers)
            self.beds[bed.name].update(bed, [each for each in loaded[1] if each.bed == bed.name])

    def tick(self, closing: bool = False) -> None:
        """Silence raises alarms too, so something must notice it."""
        for live in self.beds.values():
            live.tick(closing)
