import asyncio
import threading

from painmodels.bundle import Network
from painwatch.analysis import stamp_at
from painwatch.monitor.bed import BedMonitor
from painwatch.monitor.engine import Engine, Frame
from support import calm, jpeg


def test_the_newest_frame_of_each_bed_wins_and_beds_share_a_batch(sessions):
    free, batches, outcomes = threading.Event(), [], {}

    def run(network, rows):
        free.wait()
        batches.extend([len(rows)] * (network is Network.SAFEPA))
        return sessions.run(network, rows)

    async def flood():
        engine = Engine(run, threads=1)
        monitors = [BedMonitor(sessions.manifest) for _ in range(3)]
        for number in range(5):
            for bed, monitor in enumerate(monitors):

                def done(outcome, key=(bed, number)):
                    outcomes[key] = outcome and outcome.reading.status

                engine.submit(Frame(monitor, jpeg(calm()), stamp_at(number, number / 10), done))
            await asyncio.sleep(0)
        free.set()
        await engine.close(patience=30)

    asyncio.run(flood())
    assert outcomes == {
        (bed, n): "ok" if n in (0, 4) else None for bed in range(3) for n in range(5)
    }
    assert batches == [3, 3]
