"""The beds that this server watches: frames go in; answers, readings and alarms come out."""

import asyncio
import logging
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial

from painmodels.runtime.bundle import Manifest
from painmodels.runtime.images import BadImageError
from painwatch.alarms.changes import Cause, Change
from painwatch.alarms.technical import TechnicalRule
from painwatch.monitor.bed import BedMonitor
from painwatch.monitor.clock import FrameClock
from painwatch.monitor.engine import Engine, Frame, Outcome
from painwatch.monitor.reading import Reading
from painwatch.monitor.seconds import Second, Seconds
from painwatch.store.alarms import Alarm
from painwatch.store.beds import Bed
from painwatch.store.writer import Writer
from painwatch.times import iso, now

log = logging.getLogger(__name__)

FRESH = 3.0
"""Seconds for which a reading stands for the bed's present state."""

Answer = dict[str, object]


def error(frame: int | None, code: str, message: str) -> Answer:
    return {"type": "error", "frame": frame, "code": code, "message": message}


class LiveBed:
    def __init__(self, bed: Bed, manifest: Manifest, engine: Engine, writer: Writer) -> None:
        self.bed, self._engine, self._writer = bed, engine, writer
        self.monitor = BedMonitor(manifest, bed.options)
        self.monitor.rest(bed.resting.face if bed.resting else None)
        self.clock = FrameClock()
        self.hang_up: Callable[[], None] | None = None
        """Ends the stream of the camera that is connected, if one is."""
        self._technical = TechnicalRule()
        self._seconds = Seconds()
        self._arrived = self._read = -FRESH + time.monotonic()
        self._reading: Reading | None = None

    @property
    def streaming(self) -> bool:
        return time.monotonic() - self._arrived < FRESH

    @property
    def reading(self) -> Reading | None:
        return self._reading if time.monotonic() - self._read < FRESH else None

    def resume(self, going_on: list[Alarm]) -> None:
        """Takes up a bed that had a camera when the server last ran."""
        self._technical.resume(time.monotonic(), {a.cause for a in going_on} - {Cause.PAIN})
        for alarm in going_on:
            if alarm.level:
                self.monitor.pain.resume(alarm.level, alarm.vas, self.clock.at(time.monotonic()))

    def submit(
        self, data: bytes, number: int, taken: datetime | None, answer: Callable[[Answer], None]
    ) -> None:
        self._arrived = time.monotonic()
        self._technical.arrived(self._arrived)
        stamp = self.clock.stamp(number, taken, self._arrived, now())
        done = partial(self._done, number, taken, answer)
        self._engine.submit(Frame(self.monitor, data, stamp, done))

    def _done(
        self,
        number: int,
        taken: datetime | None,
        answer: Callable[[Answer], None],
        outcome: Outcome,
    ) -> None:
        if outcome is None:
            answer({"type": "skipped", "frame": number})
        elif isinstance(outcome, BadImageError):
            answer(error(number, outcome.code, str(outcome)))
        elif isinstance(outcome, Exception):
            log.error("Bed %s: frame %d was not scored", self.bed.name, number, exc_info=outcome)
            answer(error(number, "not_scored", "the server failed to score this frame"))
        else:
            self._reading, self._read = outcome.reading, time.monotonic()
            self._technical.read(self._read, outcome.reading.status)
            self._store(self.monitor.judge(outcome), self._seconds.add(outcome.reading))
            answer(outcome.reading.answer() | ({"time": iso(taken)} if taken else {}))

    def tick(self, closing: bool = False) -> None:
        monotonic, wall = time.monotonic(), now()
        changes = self._technical.wait(monotonic, wall)
        changes += self.monitor.pain.wait(self.clock.at(monotonic), wall)
        self._store(
            changes, self._seconds.close() if closing or monotonic - self._read > 1 else None
        )

    def _store(self, changes: list[Change], second: Second | None) -> None:
        for change in changes:
            self._writer.change(self.bed.name, change)
        if second:
            self._writer.reading(self.bed.name, second)


class Ward:
    def __init__(self, manifest: Manifest, engine: Engine, writer: Writer) -> None:
        self._manifest, self._engine, self._writer = manifest, engine, writer
        self.beds: dict[str, LiveBed] = {}

    def put(self, bed: Bed) -> LiveBed:
        if live := self.beds.get(bed.name):
            live.bed = bed
        else:
            live = self.beds[bed.name] = LiveBed(bed, self._manifest, self._engine, self._writer)
        return live

    async def keep_time(self) -> None:
        """Silence raises alarms too, so something must notice it."""
        while True:
            await asyncio.sleep(0.5)
            for live in self.beds.values():
                live.tick()

    async def close(self) -> None:
        await self._engine.close()
        for live in self.beds.values():
            live.tick(closing=True)
