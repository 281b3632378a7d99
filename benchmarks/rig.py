"""A real server, and cameras that cost the machine as little as they can."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import httpx
import numpy as np
import psutil
import uvloop
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode

import launch
from painlab.data.camera import noisy
from painwatch.camera.client import stream_url
from painwatch.camera.video import Video
from painwatch.demo import CLIPS

BUILD = Path(__file__).parents[1] / "build"
HEADERS = {"Authorization": "Bearer benchmark"}
PAINWATCH = launch.PAINWATCH
WARM_UP = 3.0
_SHUTDOWN_SECONDS = 60

Rows = Iterator[tuple[str, str]]
"""Each measure, and its result."""
Footage = Sequence[Sequence[bytes]]


def percentile(seconds: Sequence[float], share: float = 99) -> str:
    return f"{np.percentile(seconds, share) * 1000:.0f} ms"


@cache
def footage(
    width: int = 640, height: int = 480, kind: str = ".jpg", empty: bool = False
) -> Footage:
    """The demo's patients, enlarged, with sensor noise so that the pictures have a real weight."""
    rng, clips = np.random.default_rng(0), []
    options = [cv2.IMWRITE_JPEG_QUALITY, 85] if kind == ".jpg" else []
    for path in sorted(CLIPS.glob("*.mp4")):
        frames = []
        for _, picture in islice(Video(str(path)), 96 if height <= 480 else 12):
            if empty:  # Ever changing, so that the detector must search each frame.
                picture = rng.integers(60, 200, (6, 6, 3), np.uint8)
            square, side = cv2.resize(picture, (height, height)), (width - height) // 2
            wide = cv2.copyMakeBorder(square, 0, 0, side, side, cv2.BORDER_REPLICATE)
            wide[:1024, :1024] = noisy(wide[:1024, :1024], rng, 4)
            data = cv2.imencode(kind, wide, options)[1].tobytes()
            frames.append(Frame(Opcode.BINARY, data).serialize(mask=True))
        clips.append(frames)
    return clips


@dataclass(frozen=True)
class Server:
    url: str
    client: httpx.Client
    process: psutil.Process


def admin(url: str) -> httpx.Client:
    return httpx.Client(base_url=url, headers=HEADERS, trust_env=False, timeout=60)


@contextmanager
def served(**settings: object) -> Iterator[Server]:
    """On a database of its own, whatever the environment says."""
    with TemporaryDirectory() as folder:
        own = {"data_dir": folder, "database_url": "", "admin_token": "benchmark", **settings}
        log = Path(folder, "log")
        with (
            launch.server_process(log, own, grace_seconds=_SHUTDOWN_SECONDS) as (process, url),
            admin(url) as client,
        ):
            yield Server(url, client, psutil.Process(process.pid))


@dataclass
class Load:
    """Only readings with the wanted status count: no skipped frame, and no error."""

    seconds: float
    status: str = "ok"
    latencies: list[float] = field(default_factory=list)
    by_bed: Counter[int] = field(default_factory=Counter)
    sent: int = 0

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    async def camera(
        self, url: str, bed: int, frames: Sequence[bytes], start: float, rate: float
    ) -> None:
        """With no `rate`, it sends each frame when the last is answered, and none is skipped."""
        end, times = start + self.seconds, dict[int, float]()
        options: dict[str, Any] = {"compression": None, "proxy": None, "close_timeout": 1}
        async with connect(
            stream_url(url, str(bed)), additional_headers=HEADERS, **options
        ) as socket:
            numbers, planned = count(), count()

            def send(due: float) -> None:
                number = next(numbers)
                self.sent += due >= start
                # To and fro, so that the head never jumps.
                place = number % (2 * len(frames))
                socket.transport.write(frames[min(place, 2 * len(frames) - 1 - place)])
                if rate and due + 1 / rate < end:
                    later(due + 1 / rate)

            def later(due: float) -> None:
                times[next(planned)] = due
                asyncio.get_running_loop().call_later(due - time.perf_counter(), send, due)

            later(time.perf_counter() + (bed * 0.618 % 1 / rate if rate else 0))
            while times:
                answer, heard = json.loads(await socket.recv()), time.perf_counter()
                sent = times.pop(answer["frame"])
                if start <= heard <= end and answer.get("status") == self.status:
                    self.latencies.append(heard - sent)
                    self.by_bed[bed] += 1
                if not rate and heard < end:
                    times[next(planned)] = heard
                    send(heard)

    def run(
        self,
        url: str,
        clips: Footage,
        beds: int = 16,
        rate: float = 0,
        beside: Sequence[Coroutine[Any, Any, None]] = (),
    ) -> "Load":
        """`rate` is the frames a second of all beds together."""

        async def ward() -> None:
            others = [asyncio.create_task(each) for each in beside]
            start = time.perf_counter() + WARM_UP
            await asyncio.gather(
                *(
                    self.camera(url, n, clips[n % len(clips)], start, rate / beds)
                    for n in range(beds)
                )
            )
            for task in others:
                if task.done():
                    task.result()

        with admin(url) as client:
            for bed in range(beds):
                client.put(f"/v1/beds/{bed}", json={}).raise_for_status()
        uvloop.run(ward())
        return self


async def request(url: str, path: str, token: str, every: float, times: list[float]) -> None:
    """A dashboard on one connection. An event stream has no length, and is read for ever."""
    reader, writer = await asyncio.open_connection(httpx.URL(url).host, httpx.URL(url).port)
    try:
        await asyncio.sleep(every * np.random.default_rng().random())
        while True:
            start = time.perf_counter()
            writer.write(
                f"GET {path} HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {token}\r\n\r\n".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            if not (length := head.partition(b"content-length:")[2]):
                while await reader.read(2**16):
                    pass
            await reader.readexactly(int(length.split()[0]))
            times.append(took := time.perf_counter() - start)
            await asyncio.sleep(every - took)
    finally:
        writer.close()
