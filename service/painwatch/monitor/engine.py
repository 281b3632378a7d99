"""Scores the newest frame of each bed, in batches, off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

from painmodels.runtime.batching import Job, Run, run_together
from painmodels.runtime.images import decode
from painwatch.monitor.bed import BedMonitor, Sighting
from painwatch.monitor.reading import Stamp

_MOST_A_BATCH = 8

Outcome = Sighting | Exception | None
"""None: a newer frame took its place."""


@dataclass(frozen=True, slots=True)
class Frame:
    monitor: BedMonitor
    data: bytes
    stamp: Stamp
    done: Callable[[Outcome], None]

    def job(self) -> Job[Sighting]:
        return (yield from self.monitor.look(decode(self.data), self.stamp))


class Engine:
    """Used from the event loop only. A bed has one frame being scored and one waiting, at most."""

    def __init__(self, run: Run, threads: int) -> None:
        self._run, self._idle = run, threads
        self._pool = ThreadPoolExecutor(threads, "score")
        # A replaced frame keeps its bed's place in this order, so beds take turns.
        self._waiting: dict[BedMonitor, Frame] = {}
        self._busy: set[BedMonitor] = set()
        self._scheduled = False

    def submit(self, frame: Frame) -> None:
        older = self._waiting.get(frame.monitor)
        self._waiting[frame.monitor] = frame
        if older:
            older.done(None)
        if self._idle and not self._scheduled:
            # Not at once: frames that arrived in the same turn of the loop then share a batch.
            self._scheduled = True
            asyncio.get_running_loop().call_soon(self._dispatch)

    async def close(self, patience: float = 2.0) -> None:
        """Finishes the frames in hand, since one of them may raise an alarm."""
        for _ in range(int(patience / 0.01)):
            if not self._busy and not self._waiting:
                break
            await asyncio.sleep(0.01)
        self._waiting.clear()
        self._pool.shutdown(wait=False)

    def _dispatch(self) -> None:
        self._scheduled = False
        while self._idle and (ready := [m for m in self._waiting if m not in self._busy]):
            share = min(-(-len(ready) // self._idle), _MOST_A_BATCH)
            batch = [self._waiting.pop(monitor) for monitor in islice(ready, share)]
            self._busy.update(frame.monitor for frame in batch)
            self._idle -= 1
            scoring = asyncio.get_running_loop().run_in_executor(
                self._pool, run_together, self._run, [frame.job() for frame in batch]
            )
            scoring.add_done_callback(partial(self._finish, batch))

    def _finish(
        self, batch: list[Frame], scoring: asyncio.Future[list[Sighting | Exception]]
    ) -> None:
        self._idle += 1
        self._busy.difference_update(frame.monitor for frame in batch)
        try:
            for frame, outcome in zip(batch, scoring.result(), strict=True):
                frame.done(outcome)
        finally:
            self._dispatch()
