import asyncio
import threading
from functools import partial

import numpy as np

from painmodels.batching import Ask
from painmodels.bundle import Network
from painwatch.monitor.workers import Task, Workers


def test_the_newest_frame_of_each_bed_wins_and_beds_share_a_batch():
    free = threading.Event()
    batches = []
    outcomes = {}

    def run(network, rows):
        free.wait()
        batches.append(len(rows))
        return [rows]

    def job():
        yield Ask(Network.SAFEPA, np.zeros((1, 1)))
        return "scored"

    async def flood():
        workers = Workers(run, threads=1)
        for number in range(5):
            for bed in range(3):
                done = partial(outcomes.__setitem__, (bed, number))
                workers.schedule(Task(bed, job(), done, 0))
            await asyncio.sleep(0)
        free.set()
        await workers.close(timeout_seconds=30)

    asyncio.run(flood())
    scored = {frame for frame, outcome in outcomes.items() if outcome}
    assert scored == {(bed, number) for bed in range(3) for number in (0, 4)}
    assert (len(outcomes), batches) == (15, [3, 3])
