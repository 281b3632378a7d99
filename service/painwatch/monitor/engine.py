"""Scores the newest frame of each bed, in batches, off the event loop."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import SimpleQueue

from painmodels.arrays import Array
from painmodels.batching import Job, Run, run_together
from painmodels.bundle import Network
from painmodels.images import decode
from painwatch import metrics
from painwatch.core.reading import Stamp
from painwatch.monitor.bed import BedMonitor, Sighting

log = logging.getLogger(__name__)

PATIENCE = 10.0
"""Seconds after which a batch counts as hung."""
_MOST_HUNG = 16
_WAIT, _DECODE = (metrics.STAGES.labels(stage) for stage in ("wait", "decode"))
_CALLS = {n: (metrics.STAGES.labels(n), metrics.BATCHES.labels(n)) for n in Network}

Outcome = Sighting | Exception | None
"""None: a newer frame took its place."""


@dataclass(frozen=True, slots=True)
class Frame:
    monitor: BedMonitor
    data: bytes
    stamp: Stamp
    done: Callable[[Outcome], None]
    arrived: float = field(default_factory=time.monotonic)

    def job(self) -> Job[Sighting]:
        _WAIT.observe((start := time.monotonic()) - self.arrived)
        picture = decode(self.data, enough=(enough := self.monitor.enough_pixels))
        _DECODE.observe(time.monotonic() - start)
        sighting = yield from self.monitor.look(picture, self.stamp)
        side = max(picture.shape)
        if 0 < enough <= side and not 0 < self.monitor.enough_pixels <= 1.5 * side:
            # The large head has gone, and a small one may not show in a reduced picture.
            return (yield from self.monitor.look(decode(self.data), self.stamp))
        return sighting


@dataclass(eq=False, slots=True)
class _Batch:
    frames: list[Frame]
    started: float = field(default_factory=time.monotonic)
    hung: bool = False


class Engine:
    """Used from the event loop only. A bed has one frame being scored and one waiting, at most."""

    def __init__(self, run: Run, threads: int, most_a_batch: int = 8) -> None:
        self._run, self._threads, self._most = run, threads, most_a_batch
        self._loop = asyncio.get_running_loop()
        self._queue: SimpleQueue[_Batch | None] = SimpleQueue()
        # A replaced frame keeps its bed's place in this order, so beds take turns.
        self._waiting: dict[BedMonitor, Frame] = {}
        self._busy: set[BedMonitor] = set()
        self._running: set[_Batch] = set()
        self._hung = 0
        self._scheduled = False
        for _ in range(threads):
            self._add_thread()

    @property
    def stuck(self) -> bool:
        """So many calls have hung that only a restart helps."""
        return self._hung >= _MOST_HUNG

    def submit(self, frame: Frame) -> None:
        older = self._waiting.get(frame.monitor)
        self._waiting[frame.monitor] = frame
        if older:
            older.done(None)
        if len(self._running) < self._threads and not self._scheduled:
            # Not at once: frames that arrived in the same turn of the loop then share a batch.
            self._scheduled = True
            self._loop.call_soon(self._dispatch)

    def give_up_on_hung(self) -> None:
        """A thread cannot be stopped, so it is left behind and another takes its place."""
        for batch in [b for b in self._running if time.monotonic() - b.started > PATIENCE]:
            log.error("Scoring has hung for %.0f s; going on with a new thread", PATIENCE)
            batch.hung, self._hung = True, self._hung + 1
            self._add_thread()
            self._answer(batch, [TimeoutError("scoring hung")] * len(batch.frames))
        self._dispatch()

    async def close(self, patience: float = 1.0) -> None:
        """Finishes the frames in hand, since one of them may raise an alarm."""
        for _ in range(int(patience / 0.01)):
            if not self._busy and not self._waiting:
                break
            await asyncio.sleep(0.01)
        self._waiting.clear()
        for _ in range(self._threads):
            self._queue.put(None)

    def _dispatch(self) -> None:
        self._scheduled = False
        while (idle := self._threads - len(self._running)) and not self.stuck:
            if not (ready := [monitor for monitor in self._waiting if monitor not in self._busy]):
                return
            share = min(-(-len(ready) // idle), self._most)
            batch = _Batch([self._waiting.pop(monitor) for monitor in islice(ready, share)])
            self._busy.update(frame.monitor for frame in batch.frames)
            self._running.add(batch)
            self._queue.put(batch)

    def _add_thread(self) -> None:
        threading.Thread(target=self._work, name="score", daemon=True).start()

    def _work(self) -> None:
        while (batch := self._queue.get()) and self._score(batch):
            del batch  # Or an idle thread would hold patients' frames.

    def _score(self, batch: _Batch) -> bool:
        def run(network: Network, rows: Array) -> Sequence[Array]:
            start, (seconds, sizes) = time.monotonic(), _CALLS[network]
            outputs = self._run(network, rows)
            if batch.hung:
                raise TimeoutError  # Its beds have gone on, and must not be set back.
            seconds.observe(time.monotonic() - start)
            sizes.observe(len(rows))
            return outputs

        outcomes = run_together(run, [frame.job() for frame in batch.frames])
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._finish, batch, outcomes)
        return not batch.hung

    def _finish(self, batch: _Batch, outcomes: Sequence[Outcome]) -> None:
        if batch.hung:
            self._hung -= 1
        else:
            self._answer(batch, outcomes)

    def _answer(self, batch: _Batch, outcomes: Sequence[Outcome]) -> None:
        self._running.remove(batch)
        self._busy.difference_update(frame.monitor for frame in batch.frames)
        try:
            for frame, outcome in zip(batch.frames, outcomes, strict=True):
                frame.done(outcome)
        finally:
            self._dispatch()
