"""Runs the newest task of each bed on worker threads, in batches that share network calls."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from painmodels.arrays import Array
from painmodels.batching import Job, Run, run_together
from painmodels.bundle import EVERY_NETWORK, AnyNetwork
from painmodels.observation import Observation
from painwatch import metrics

log = logging.getLogger(__name__)

HUNG_AFTER_SECONDS = 10.0
_MOST_HUNG_THREADS = 16
_NETWORK_SECONDS = {network: metrics.STAGES.labels(network) for network in EVERY_NETWORK}
_BATCH_SIZES = {network: metrics.BATCHES.labels(network) for network in EVERY_NETWORK}

Outcome = Observation | Exception | None
"""None means that a newer task took its place."""


class Task(NamedTuple):
    """One frame's work."""

    bed: Hashable
    """Tasks with the same `bed` never run at once, and only the newest of them waits."""
    job: Job[Observation]
    done: Callable[[Outcome], None]
    arrived: float


@dataclass(eq=False, slots=True)
class _Batch:
    tasks: list[Task]
    started: float = field(default_factory=time.monotonic)
    hung: bool = False


class Workers:
    """Used from the event loop only. The threads are the whole budget for scoring."""

    def __init__(self, run: Run, threads: int, largest_batch: int = 8) -> None:
        self._run = run
        self._threads = threads
        self._largest_batch = largest_batch
        self._loop = asyncio.get_running_loop()
        self._queue: SimpleQueue[_Batch | None] = SimpleQueue()
        # A replaced task keeps its bed's place in this order, so beds take turns.
        self._waiting: dict[Hashable, Task] = {}
        self._busy: set[Hashable] = set()
        self._running: set[_Batch] = set()
        self._hung_threads = 0
        self._dispatch_is_scheduled = False
        for _ in range(threads):
            self._add_thread()

    @property
    def stuck(self) -> bool:
        """Whether so many calls have hung that only a restart helps."""
        return self._hung_threads >= _MOST_HUNG_THREADS

    def schedule(self, task: Task) -> None:
        """Queues a task, in the place of its bed's older one if that still waits."""
        older = self._waiting.get(task.bed)
        self._waiting[task.bed] = task
        if older:
            older.done(None)
        if len(self._running) < self._threads and not self._dispatch_is_scheduled:
            # Not at once, so that frames which arrive in one turn of the loop share a batch.
            self._dispatch_is_scheduled = True
            self._loop.call_soon(self._dispatch)

    def replace_hung_threads(self) -> None:
        """Fails the batches that have hung. A thread cannot be stopped, so it is left behind."""
        for batch in list(self._running):
            if time.monotonic() - batch.started <= HUNG_AFTER_SECONDS:
                continue
            log.error("Scoring has hung for %.0f s; going on with a new thread", HUNG_AFTER_SECONDS)
            batch.hung = True
            self._hung_threads += 1
            self._add_thread()
            self._deliver(batch, [TimeoutError("scoring hung")] * len(batch.tasks))
        self._dispatch()

    async def close(self, timeout_seconds: float = 1.0) -> None:
        """Finishes the tasks in hand, since one of them may raise an alarm."""
        for _ in range(int(timeout_seconds / 0.01)):
            if not self._busy and not self._waiting:
                break
            await asyncio.sleep(0.01)
        self._waiting.clear()
        for _ in range(self._threads):
            self._queue.put(None)

    def _dispatch(self) -> None:
        """Shares the beds that are ready among the idle threads."""
        self._dispatch_is_scheduled = False
        while len(self._running) < self._threads and not self.stuck:
            ready = [bed for bed in self._waiting if bed not in self._busy]
            if not ready:
                return
            idle_threads = self._threads - len(self._running)
            size = min(math.ceil(len(ready) / idle_threads), self._largest_batch)
            batch = _Batch([self._waiting.pop(bed) for bed in ready[:size]])
            self._busy.update(ready[:size])
            self._running.add(batch)
            self._queue.put(batch)

    def _add_thread(self) -> None:
        threading.Thread(target=self._work, name="score", daemon=True).start()

    def _work(self) -> None:
        while self._run_batch(self._queue.get()):
            pass

    def _run_batch(self, batch: _Batch | None) -> bool:
        """Runs on a worker thread, and says whether that thread is to go on."""
        if batch is None:
            return False
        for task in batch.tasks:
            metrics.WAITING.observe(time.monotonic() - task.arrived)
        jobs = [task.job for task in batch.tasks]
        outcomes = run_together(partial(self._run_network, batch), jobs)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._finish, batch, outcomes)
        return not batch.hung

    def _run_network(self, batch: _Batch, network: AnyNetwork, rows: Array) -> Sequence[Array]:
        started = time.monotonic()
        outputs = self._run(network, rows)
        if batch.hung:
            raise TimeoutError  # Its beds have gone on, and must not be set back.
        _NETWORK_SECONDS[network].observe(time.monotonic() - started)
        _BATCH_SIZES[network].observe(len(rows))
        return outputs

    def _finish(self, batch: _Batch, outcomes: Sequence[Outcome]) -> None:
        if batch.hung:
            self._hung_threads -= 1
        else:
            self._deliver(batch, outcomes)

    def _deliver(self, batch: _Batch, outcomes: Sequence[Outcome]) -> None:
        self._running.remove(batch)
        self._busy.difference_update(task.bed for task in batch.tasks)
        # First, so that no thread stands idle while the outcomes are judged.
        self._dispatch()
        for task, outcome in zip(batch.tasks, outcomes, strict=True):
            task.done(outcome)
