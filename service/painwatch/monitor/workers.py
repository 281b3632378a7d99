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
from painmodels.batching import Done, Job, Run, run_timed
from painmodels.bundle import EVERY_NETWORK, AnyNetwork
from painmodels.observation import Observation
from painwatch import metrics
from painwatch.monitor.shares import HEAVY_SECONDS, Shares

log = logging.getLogger(__name__)

HUNG_AFTER_SECONDS = 10.0
STUCK_AFTER_SECONDS = 45.0
"""Long enough for nurses to have been told that frames are not scored."""
MOST_WAITING_BYTES = 128 * 2**20
_LEAST_FAILURES_TO_BE_STUCK = 3
_MOST_HUNG_THREADS = 16
# A frame below this size is taken even when those that wait are over their limit.
_SMALL_FRAME_BYTES = 2**20
_NETWORK_SECONDS = {network: metrics.STAGES.labels(network) for network in EVERY_NETWORK}
_BATCH_SIZES = {network: metrics.BATCHES.labels(network) for network in EVERY_NETWORK}

Outcome = Observation | Exception | None
"""None means that it was passed over, as a newer task took its place or there was no room."""


class Task(NamedTuple):
    """One frame's work."""

    bed: Hashable
    """Tasks with the same `bed` never run at once, and only the newest of them waits."""
    job: Job[Observation]
    done: Callable[[Outcome], None]
    arrived: float
    size: int = 0
    """The frame's bytes."""


@dataclass(eq=False, slots=True)
class _Batch:
    tasks: list[Task]
    is_heavy: bool
    started: float = field(default_factory=time.monotonic)
    calling: AnyNetwork | None = None
    hung: bool = False


class _Failures(NamedTuple):
    """A network's calls that have thrown or hung since its last good one."""

    first_at: float
    last_at: float
    times: int


class Workers:
    """Used from the event loop only. The threads are the whole budget for scoring."""

    def __init__(self, run: Run, threads: int, largest_batch: int = 8) -> None:
        self._run = run
        self._most_of_a_kind = threads
        # Even with a budget of one, a light frame does not wait for a heavy one.
        self._threads = max(threads, 2)
        self._largest_batch = largest_batch
        self._loop = asyncio.get_running_loop()
        self._queue: SimpleQueue[_Batch | None] = SimpleQueue()
        self._shares = Shares()
        self._waiting: dict[Hashable, Task] = {}
        self._waiting_bytes = 0
        self._busy: set[Hashable] = set()
        self._running: set[_Batch] = set()
        self._hung_threads = 0
        self._failures: dict[AnyNetwork, _Failures] = {}
        self._dispatch_is_scheduled = False
        for _ in range(self._threads):
            self._add_thread()

    @property
    def stuck(self) -> bool:
        """Whether only a restart helps: a network has not run for long, or many threads hang."""
        return self._hung_threads >= _MOST_HUNG_THREADS or any(
            each.times >= _LEAST_FAILURES_TO_BE_STUCK
            and each.last_at - each.first_at >= STUCK_AFTER_SECONDS
            for each in self._failures.copy().values()
        )

    def schedule(self, task: Task) -> None:
        """Queues a task, in the place of its bed's older one if that still waits."""
        if task.bed in self._waiting:
            self._take(task.bed).done(None)
        if task.size > _SMALL_FRAME_BYTES and self._waiting_bytes + task.size > MOST_WAITING_BYTES:
            task.done(None)
            return
        self._put(task)
        if len(self._running) < self._threads and not self._dispatch_is_scheduled:
            # Not at once, so that frames which arrive in one turn of the loop share a batch.
            self._dispatch_is_scheduled = True
            self._loop.call_soon(self._dispatch)

    def replace_hung_threads(self) -> None:
        """Fails the batches that have hung. A thread cannot be stopped, so it is left behind."""
        self._shares.forget_idle(time.monotonic())
        for batch in list(self._running):
            if time.monotonic() - batch.started <= HUNG_AFTER_SECONDS:
                continue
            log.error("Scoring has hung for %.0f s; going on with a new thread", HUNG_AFTER_SECONDS)
            batch.hung = True
            self._hung_threads += 1
            if batch.calling:
                self._note_failure(batch.calling, batch.started)
            self._add_thread()
            self._deliver(batch, [Done(TimeoutError("scoring hung"), 0.0)] * len(batch.tasks))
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

    def _put(self, task: Task) -> None:
        self._waiting[task.bed] = task
        self._waiting_bytes += task.size

    def _take(self, bed: Hashable) -> Task:
        task = self._waiting.pop(bed)
        self._waiting_bytes -= task.size
        return task

    def _dispatch(self) -> None:
        """Shares the beds that are ready among the idle threads."""
        self._dispatch_is_scheduled = False
        while len(self._running) < self._threads and self._hung_threads < _MOST_HUNG_THREADS:
            beds = self._next_beds()
            if not beds:
                return
            batch = _Batch([self._take(bed) for bed in beds], self._shares.is_heavy(beds[0]))
            self._busy.update(beds)
            self._running.add(batch)
            self._queue.put(batch)

    def _next_beds(self) -> list[Hashable]:
        """Returns one heavy bed, or several light ones."""
        shares = self._shares
        ready = shares.in_order([bed for bed in self._waiting if bed not in self._busy])
        if ready and shares.is_heavy(ready[0]) and self._has_thread_for_heavy():
            return ready[:1]
        if sum(not batch.is_heavy for batch in self._running) >= self._most_of_a_kind:
            return []
        light = [bed for bed in ready if not shares.is_heavy(bed)]
        idle_threads = min(self._threads - len(self._running), self._most_of_a_kind)
        return light[: min(math.ceil(len(light) / idle_threads), self._largest_batch)]

    def _has_thread_for_heavy(self) -> bool:
        heavy = sum(batch.is_heavy for batch in self._running)
        if self._shares.has_light_beds(time.monotonic()):
            return heavy < self._threads - 1
        return heavy < self._most_of_a_kind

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
        results = run_timed(partial(self._run_network, batch), jobs, HEAVY_SECONDS)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._finish, batch, results)
        return not batch.hung

    def _run_network(self, batch: _Batch, network: AnyNetwork, rows: Array) -> Sequence[Array]:
        started = time.monotonic()
        batch.calling = network
        try:
            outputs = self._run(network, rows)
        except Exception:
            self._note_failure(network, started)
            raise
        finally:
            batch.calling = None
        self._failures.pop(network, None)
        if batch.hung:
            raise TimeoutError  # Its beds have gone on, and must not be set back.
        _NETWORK_SECONDS[network].observe(time.monotonic() - started)
        _BATCH_SIZES[network].observe(len(rows))
        return outputs

    def _note_failure(self, network: AnyNetwork, started: float) -> None:
        earlier = self._failures.get(network, _Failures(started, started, 0))
        self._failures[network] = _Failures(earlier.first_at, time.monotonic(), earlier.times + 1)

    def _finish(self, batch: _Batch, results: Sequence[Done[Observation]]) -> None:
        if batch.hung:
            self._hung_threads -= 1
        else:
            self._deliver(batch, results)

    def _deliver(self, batch: _Batch, results: Sequence[Done[Observation]]) -> None:
        """Hands over a batch's results. The tasks for which it had no time wait again."""
        self._running.remove(batch)
        self._busy.difference_update(task.bed for task in batch.tasks)
        monotonic = time.monotonic()
        outcomes: list[tuple[Task, Outcome]] = []
        for task, result in zip(batch.tasks, results, strict=False):
            self._shares.charge(task.bed, result.seconds, monotonic)
            outcomes.append((task, result.value))
        for task in batch.tasks[len(results) :]:
            if task.bed in self._waiting:
                outcomes.append((task, None))
            else:
                self._put(task)
        # First, so that no thread stands idle while the outcomes are judged.
        self._dispatch()
        for task, outcome in outcomes:
            task.done(outcome)
