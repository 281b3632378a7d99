"""A bed on a running server: frames go in; answers, readings and alarms come out."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal

from pydantic import BaseModel

from painmodels.bundle import Manifest
from painmodels.images import BadImageError
from painmodels.labels import Level
from painwatch import metrics
from painwatch.core.alarm import Alarm
from painwatch.core.changes import Cause, Change
from painwatch.core.reading import Reading, Stamp, Status
from painwatch.core.technical import TechnicalRule
from painwatch.monitor.bed import BedMonitor
from painwatch.monitor.clock import FrameClock
from painwatch.monitor.engine import Engine, Frame, Outcome
from painwatch.monitor.levels import RestingFace
from painwatch.monitor.seconds import Second, Seconds
from painwatch.store.beds import Bed
from painwatch.store.stays import Stay
from painwatch.store.writer import Writer
from painwatch.times import Time, iso, now, wall

log = logging.getLogger(__name__)

FRESH = 3.0
"""Seconds for which a reading stands for the bed's present state."""

Answer = dict[str, object]


def error(frame: int | None, code: str, message: str) -> Answer:
    return {"type": "error", "frame": frame, "code": code, "message": message}


class View(BaseModel):
    """What a bed's server sees now."""

    status: Status | Literal["no_camera", "not_scored"] = "no_camera"
    level: Level | None = None
    score: float | None = None
    vas: float | None = None
    frame: int | None = None
    time: Time | None = None


@dataclass(frozen=True)
class Workers:
    server: str
    manifest: Manifest
    engine: Engine
    writer: Writer


@dataclass
class _Watch:
    """All that this server knows of a stay, from when it took the bed or a pause ended."""

    stay: Stay
    monitor: BedMonitor
    technical: TechnicalRule
    seconds: Seconds


class LiveBed:
    def __init__(self, bed: Bed, workers: Workers) -> None:
        self.bed, self._workers = bed, workers
        self.hang_up: Callable[[str], None] | None = None
        """Ends the stream of the camera that is connected, if one is."""
        self._clock = FrameClock()
        self._watch: _Watch | None = None
        self._inherited: Sequence[Alarm] = ()
        self._arrived = self._read = self._failed = time.monotonic() - 3600
        self._reading: Reading | None = None

    @property
    def owned(self) -> bool:
        return self.bed.owner == self._workers.server

    @property
    def streaming(self) -> bool:
        return time.monotonic() - self._arrived < FRESH

    def view(self) -> View:
        if not (seen := self._reading) or time.monotonic() - self._read >= FRESH:
            return View(status="not_scored" if self.streaming else "no_camera")
        values = {"level": seen.level, "score": seen.score, "vas": seen.vas}
        return View(status=seen.status, frame=seen.stamp.frame, time=seen.stamp.time, **values)

    def face_now(self) -> RestingFace | None:
        watch = self._watch
        return watch.monitor.face_now(self._clock.at(time.monotonic())) if watch else None

    def aim(self) -> None:
        if self._watch:
            self._watch.monitor.aim()

    def rest(self) -> None:
        """Starts again from the declared resting face, or from the population's."""
        if self._watch:
            self._watch.monitor.rest(self.bed.resting.face if self.bed.resting else None)

    def update(self, bed: Bed, going_on: Sequence[Alarm]) -> None:
        """Takes the bed as it is stored now, with the alarms whose episodes are not over."""
        before, self.bed, self._inherited = self.bed, bed, going_on
        if self.hang_up and not self.owned:
            self.hang_up("another server took over this bed")
        if watch := self._watching():
            watch.stay = bed.stay or watch.stay
            self._configure(watch)
            if bed.options.region != before.options.region:
                watch.monitor.aim()
            if bed.resting != before.resting:
                self.rest()
        self._inherited = ()

    def submit(
        self, data: bytes, number: int, taken: datetime | None, answer: Callable[[Answer], None]
    ) -> None:
        self._arrived = time.monotonic()
        if taken:
            wall.witness(taken)
        stamp = self._clock.stamp(number, taken, self._arrived, now())
        if watch := self._watching():
            watch.technical.arrived(self._arrived)
            done = partial(self._done, watch, stamp, taken, answer)
            self._workers.engine.submit(Frame(watch.monitor, data, stamp, done))
        else:
            answer(self._unwatched(stamp, taken))

    def tick(self, closing: bool = False) -> None:
        if watch := self._watching():
            monotonic, time_now = time.monotonic(), now()
            changes = watch.technical.wait(monotonic, time_now)
            changes += watch.monitor.pain.wait(self._clock.at(monotonic), time_now)
            silent = closing or monotonic - self._read > 1
            self._store(watch, changes, watch.seconds.close() if silent else None)

    def _watching(self) -> _Watch | None:
        """Begins and ends a watch as stays, pauses and the bed's owner come and go."""
        bed, watch = self.bed, self._watch
        stay = bed.stay if self.owned and bed.watched(now()) else None
        if watch and (stay is None or stay.id != watch.stay.id):
            self._store(watch, [], watch.seconds.close())
            self._watch = self._reading = None
        if stay and not self._watch:
            monitor = BedMonitor(self._workers.manifest, bed.options)
            self._watch = watch = _Watch(stay, monitor, TechnicalRule(), Seconds())
            self.rest()
            self._configure(watch)
            watch.technical.resume(time.monotonic(), {alarm.cause for alarm in self._inherited})
            for alarm in self._inherited:
                if alarm.level:
                    monitor.pain.resume(alarm.level, alarm.vas, self._clock.at(time.monotonic()))
        return self._watch

    def _configure(self, watch: _Watch) -> None:
        watch.monitor.pain.options = self.bed.options
        watch.technical.delays[Cause.OUT_OF_SIGHT] = self.bed.options.out_of_sight_seconds

    def _unwatched(self, stamp: Stamp, taken: datetime | None) -> Answer:
        if not self.owned:
            return _skipped(stamp)
        status = Status.PAUSED if self.bed.occupied else Status.DISCHARGED
        return Reading(stamp, status).answer() | ({"time": iso(taken)} if taken else {})

    def _done(
        self,
        watch: _Watch,
        stamp: Stamp,
        taken: datetime | None,
        answer: Callable[[Answer], None],
        outcome: Outcome,
    ) -> None:
        if watch is not self._watch:
            answer(self._unwatched(stamp, taken) if not self._watch else _skipped(stamp))
        elif outcome is None:
            watch.technical.skipped()
            answer(_skipped(stamp))
        elif isinstance(outcome, BadImageError):
            answer(error(stamp.frame, outcome.code, str(outcome)))
        elif isinstance(outcome, Exception):
            if time.monotonic() - self._failed > 60:  # Or each frame would add to a full disk.
                self._failed = time.monotonic()
                log.error("Bed %s: frames are not scored", self.bed.name, exc_info=outcome)
            answer(error(stamp.frame, "not_scored", "the server failed to score this frame"))
        else:
            self._reading, self._read = (reading := outcome.reading), time.monotonic()
            watch.technical.read(self._read, reading.status)
            self._store(watch, watch.monitor.judge(outcome), watch.seconds.add(reading))
            if reading.level:
                metrics.SCORED.inc()
            answer(reading.answer() | ({"time": iso(taken)} if taken else {}))

    def _store(self, watch: _Watch, changes: list[Change], second: Second | None) -> None:
        for change in changes:
            self._workers.writer.change(watch.stay, change)
        if second:
            self._workers.writer.reading(watch.stay, second)


def _skipped(stamp: Stamp) -> Answer:
    metrics.SKIPPED.inc()
    return {"type": "skipped", "frame": stamp.frame}
