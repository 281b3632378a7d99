"""Every bed as one server knows it, kept in line with the stored records. It does no I/O."""

import math
import uuid
from collections.abc import Iterable
from dataclasses import replace

from painmodels.bundle import Manifest
from painwatch.core.actions import Claim
from painwatch.core.bed import Bed, Checkpoint
from painwatch.core.reading import Unwatched
from painwatch.core.resting import RestingFace
from painwatch.core.state import Tick, Watcher
from painwatch.core.step import step
from painwatch.monitor.clock import Clock
from painwatch.monitor.live import LiveBed
from painwatch.store import ownership
from painwatch.store.ownership import Report, Update, View
from painwatch.store.recorder import Recorder
from painwatch.store.servers import DEAD_AFTER_SECONDS

# Hundreds of beds in one tick would hold up frames and requests.
_IDLE_BEDS_A_TICK = 50
_MOST_TURNS = 4


class Ward:
    """Holds a `LiveBed` for every bed of every ward, whichever server owns it."""

    def __init__(self, server: str, manifest: Manifest, recorder: Recorder, clock: Clock) -> None:
        self.server = server
        self.beds: dict[str, LiveBed] = {}
        self.peers: dict[str, Report] = {}
        """The other living servers' reports, by their ids."""
        self._manifest = manifest
        self._watcher = Watcher(server, manifest.id, tuple(manifest.window.resting_units))
        self._recorder = recorder
        self._clock = clock
        self._ticked_at = clock().monotonic
        self._ticks = 0
        self._doubted: set[str] = set()

    def tick(self, closing: bool = False) -> None:
        """Advances the timers of this server's beds, so that a silent camera still alarms."""
        monotonic = self._clock().monotonic
        if monotonic - self._ticked_at >= DEAD_AFTER_SECONDS:
            self._doubted.update(self.beds)
        self._ticked_at = monotonic
        failures = []
        for live in self._due_for_tick(monotonic, closing):
            try:
                self._tick(live, closing)
            except Exception as failure:
                failures.append(failure)  # One bed's trouble must not stop the others' timers.
        if failures:
            raise ExceptionGroup("the timers of some beds did not advance", failures)

    def _due_for_tick(self, monotonic: float, closing: bool) -> list[LiveBed]:
        """Returns this server's beds. Of many without a camera, only a share has its turn."""
        due = []
        idle = []
        for live in self.beds.values():
            if live.owned and (closing or live.is_streaming(monotonic)):
                due.append(live)
            elif live.owned:
                idle.append(live)
        self._ticks += 1
        turns = min(math.ceil(len(idle) / _IDLE_BEDS_A_TICK), _MOST_TURNS) or 1
        return due + idle[self._ticks % turns :: turns]

    def _tick(self, live: LiveBed, closing: bool = False) -> None:
        now = self._clock()
        before = live.state.watch
        tick = Tick(now, live.clock.seconds(now.monotonic), live.traffic.unread, closing)
        live.traffic.unread = False
        live.state, events = step(live.state, tick)
        self._recorder.record(events, now.monotonic)
        live.follow_watch(before)
        for event in events:
            if isinstance(event, Checkpoint):
                live.checkpoint = event

    def versions(self) -> dict[str, int]:
        """Returns the stored version of each bed, as far as this server knows."""
        return {name: live.stored.version for name, live in self.beds.items()}

    def apply_update(self, update: Update) -> None:
        """Takes in what other servers have changed and reported."""
        self.peers = {id: report for id, report in update.reports.items() if id != self.server}
        self._doubted.clear()
        for name in update.restored:
            if name in self.beds:
                self.beds[name].stored = Bed(name)
        self.load(update.changed)
        for name in update.deleted:
            live = self.beds.pop(name, None)
            if live:
                self.reconcile(live, Bed(name))

    def load(self, records: Iterable[Bed]) -> None:
        """Takes in stored records, and brings each bed's watch in line with its record."""
        for bed in records:
            live = self.beds.get(bed.name)
            if live is None:
                live = LiveBed(bed, self._watcher, self._manifest, self._clock().monotonic)
                self.beds[bed.name] = live
            if bed.version >= live.stored.version:
                live.stored = bed
            self.reconcile(live, self._with_unstored(live))

    def _with_unstored(self, live: LiveBed) -> Bed:
        """Returns the stored record, plus what this server has decided and not yet stored."""
        bed = live.stored
        ahead = live.bed
        if self._recorder.is_claiming(bed.name):
            bed = replace(bed, owner=ahead.owner)
        same_watch = bed.claim == ahead.claim and bed.stay_id == ahead.stay_id
        if same_watch and self._recorder.is_ahead(bed.name):
            bed = replace(bed, alarms=ahead.alarms, episode=ahead.episode, gap=ahead.gap)
            if ahead.baseline_revision > bed.baseline_revision:
                bed = replace(bed, resting=ahead.resting, corrections=ahead.corrections)
                bed = replace(bed, baseline_revision=ahead.baseline_revision)
        return bed

    def reconcile(self, live: LiveBed, bed: Bed) -> None:
        """Has this server act on another record of a bed."""
        live.state = replace(live.state, bed=bed)
        self._tick(live)
        if live.hang_up and not live.owned:
            live.hang_up("another server took over this bed")

    def new_claim(self) -> Claim:
        """Returns a claim for this server, made now."""
        return Claim(self._clock().time, self.server, uuid.uuid4().hex)

    def claims_for_orphans(self) -> dict[str, Claim]:
        """Returns a claim for each bed that needs an owner and has none that is alive."""
        alive = {self.server, *self.peers}
        orphans = [
            name for name, live in self.beds.items() if ownership.needs_owner(live.bed, alive)
        ]
        return {name: self.new_claim() for name in orphans}

    def doubt(self, name: str) -> None:
        """Notes that another server may have watched a bed since its record was last read."""
        self._doubted.add(name)

    def take_doubted(self) -> list[LiveBed]:
        """Returns, once, those of this server's beds that are in such doubt."""
        doubted = [self.beds[name] for name in sorted(self._doubted) if name in self.beds]
        self._doubted.clear()
        return [live for live in doubted if live.owned]

    def view(self, live: LiveBed) -> View:
        """Returns what the bed's owner sees now, whichever server that is."""
        now = self._clock()
        bed = live.bed
        if not bed.occupied and not bed.awaits_first_stay:
            return View(status=Unwatched.DISCHARGED)
        if bed.is_paused(now.time):
            return View(status=Unwatched.PAUSED)
        report = self._owners_report(bed)
        if report:
            return report.views.get(bed.name) or View()
        return live.view(now.monotonic)

    def resting_face(self, live: LiveBed) -> RestingFace | None:
        """Returns the face that the bed's owner has seen in the last few seconds."""
        report = self._owners_report(live.bed)
        if report:
            return report.faces.get(live.bed.name)
        return live.resting_face(self._clock().monotonic)

    def _owners_report(self, bed: Bed) -> Report | None:
        return self.peers.get(bed.owner.server) if bed.owner else None

    def streaming(self) -> list[LiveBed]:
        """Returns this server's beds whose cameras are sending."""
        monotonic = self._clock().monotonic
        return [live for live in self.beds.values() if live.owned and live.is_streaming(monotonic)]

    def report(self, listening: list[list[str] | None]) -> Report:
        """Returns what this server tells the others with its heartbeat."""
        monotonic = self._clock().monotonic
        report = Report(listening=listening)
        for live in self.streaming():
            name = live.bed.name
            report.views[name] = live.view(monotonic)
            if live.hang_up:
                report.connected.append(name)
            face = live.resting_face(monotonic) if self.peers else None
            if face:
                report.faces[name] = face
        return report
