"""A ward at an everyday load: how soon alarms reach a receiver, and whether memory grows."""

import asyncio
import json
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from painwatch.times import now
from rig import WARM_UP, Load, Rows, footage, percentile, served

_BEDS, _RATE = 20, 10


def delivery(seconds: float) -> Rows:
    delays = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            event = json.loads(self.rfile.read(int(self.headers["content-length"])))
            # An event is stamped inside its transaction, so the commit itself counts too.
            delays.append((now() - datetime.fromisoformat(event["timestamp"])).total_seconds())
            self.send_response_only(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver, served() as server:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        server.client.post("/v1/webhooks", json={"url": f"http://127.0.0.1:{receiver.server_port}"})
        for bed in range(_BEDS):
            server.client.put(f"/v1/beds/{bed}", json={"quiet_seconds": 1})
        asleep, pain, *_ = footage()
        Load(3 * seconds).run(server.url, [pain[::3], asleep], _BEDS, _BEDS * _RATE)
        receiver.shutdown()
    yield "Commit to webhook, p99", f"{percentile(delays)} over {len(delays)} events"


def soak(seconds: float) -> Rows:
    """50 rounds, in each of which every camera connects anew. At the default length, 30 minutes."""
    sizes = []

    async def watch() -> None:
        await asyncio.sleep(WARM_UP + seconds)
        sizes.append(server.process.memory_info().rss / 1e6)

    with served() as server:
        for _ in range(50):
            Load(1.65 * seconds).run(server.url, footage(), _BEDS, _BEDS * _RATE / 2, [watch()])
    course = ", ".join(f"{size:.0f}" for size in sizes[9::10])
    yield "Memory after each 200 of 1,000 reconnects", f"{course} MB; at first {sizes[0]:.0f}"
