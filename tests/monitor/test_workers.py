import asyncio
import threading
import time
from collections import Counter
from functools import partial

import numpy as np

from painmodels.batching import Ask
from painmodels.bundle import Network
from painwatch.monitor.shares import HEAVY_SECONDS, Shares
from painwatch.monitor.workers import MOST_WAITING_BYTES, Task, Workers


class Rig:
    """Workers whose one network waits until it is `free`."""

    def __init__(self, threads):
        self.free = threading.Event()
        self.free.set()
        self.batches = []
        self.outcomes = {}
        self.workers = Workers(self._run, threads)

    def _run(self, network, rows):
        self.free.wait()
        self.batches.append(len(rows))
        return [rows]

    def send(self, bed, number, decode=lambda: None, size=0):
        def job():
            decode()
            yield Ask(Network.SAFEPA, np.zeros((1, 1)))
            return "scored"

        done = partial(self.outcomes.__setitem__, (bed, number))
        self.workers.schedule(Task(bed, job(), done, 0, size))

    async def until_done(self, *frames):
        async with asyncio.timeout(30):
            while not all(frame in self.outcomes for frame in frames):  # noqa: ASYNC110
                await asyncio.sleep(0.001)

    async def get_to_know(self, *beds):
        for bed in beds:
            self.send(bed, "first")
            await self.until_done((bed, "first"))
        self.batches.clear()
        self.outcomes.clear()


def test_the_newest_frame_of_each_bed_wins_and_beds_share_a_batch():
    async def flood():
        rig = Rig(threads=1)
        await rig.get_to_know(0, 1, 2)
        rig.free.clear()
        for number in range(5):
            for bed in range(3):
                rig.send(bed, number)
            await asyncio.sleep(0)
        rig.free.set()
        await rig.workers.close(timeout_seconds=30)
        return rig

    rig = asyncio.run(flood())
    scored = {frame for frame, outcome in rig.outcomes.items() if outcome}
    assert scored == {(bed, number) for bed in range(3) for number in (0, 4)}
    assert (len(rig.outcomes), rig.batches) == (15, [3, 3])


def test_frames_that_take_long_leave_a_thread_to_the_others():
    async def ward():
        rig = Rig(threads=2)
        decoded = threading.Event()
        await rig.get_to_know("light")
        for bed in range(16):
            rig.send(bed, 0, decoded.wait)
        for number in range(20):
            rig.send("light", number)
            await rig.until_done(("light", number))
        assert list(rig.outcomes.values()) == ["scored"] * 20
        decoded.set()
        await rig.workers.close(timeout_seconds=30)
        assert list(rig.outcomes.values()) == ["scored"] * 36

    asyncio.run(ward())


def test_beds_whose_pictures_suddenly_grow_are_not_all_decoded_at_once():
    async def ward():
        rig = Rig(threads=1)
        await rig.get_to_know(*range(4))
        for bed in range(4):
            rig.send(bed, 0, partial(time.sleep, 2 * HEAVY_SECONDS))
        await rig.workers.close(timeout_seconds=30)
        assert (rig.batches, list(rig.outcomes.values())) == ([1] * 4, ["scored"] * 4)

    asyncio.run(ward())


def test_large_frames_wait_only_up_to_a_limit_and_small_ones_always():
    async def ward():
        rig = Rig(threads=1)
        for bed in range(20):
            rig.send(bed, 0, size=MOST_WAITING_BYTES // 8)
        rig.send("small", 0, size=50_000)
        await rig.workers.close(timeout_seconds=30)
        scored = {bed for (bed, _), outcome in rig.outcomes.items() if outcome}
        assert (scored, len(rig.outcomes)) == ({*range(8), "small"}, 21)

    asyncio.run(ward())


def test_beds_share_time_and_not_turns():
    shares = Shares()
    costs = {"quick": 0.005, "slow": 0.05, "slower": 0.3}
    used = Counter()
    while used.total() < 60:
        bed = shares.in_order(list(costs))[0]
        used[bed] += costs[bed]
        shares.charge(bed, costs[bed], 10**6 + used.total())
    assert all(17 < seconds < 23 for seconds in used.values()), used
