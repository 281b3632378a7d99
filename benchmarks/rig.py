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
from typing import Any, NamedTuple

import cv2
import httpx
import numpy as np
import psutil
import uvloop
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode

import launch
from painlab.data.camera import noisy
from painmodels.arrays import Image
from painwatch.camera.client import stream_url
from painwatch.camera.video import Video
from painwatch.demo import CLIPS, widened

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


def textured(width: int, height: int) -> Image:
    """A room without a face. As in photos, each finer scale of detail is weaker."""
    rng = np.random.default_rng(0)
    layers = [rng.normal(0, 60 / 1.5**n, (3 * 2**n, 4 * 2**n, 3)) for n in range(8)]
    texture = 128 + np.sum([cv2.resize(layer, (width, height)) for layer in layers], axis=0) / 2
    room: Image = texture.clip(0, 255).astype(np.uint8)
    return room


def patients(width: int = 640, height: int = 480) -> list[list[Image]]:
    """The demo's patients, enlarged."""
    clips = []
    for path in sorted(CLIPS.glob("*.mp4")):
        frames = islice(Video(str(path)), 96 if height <= 480 else 12)
        clips.append([widened(picture, width, height) for _, picture in frames])
    return clips


def wired(pictures: Sequence[Image], kind: str = ".jpg") -> list[bytes]:
    """WebSocket messages, with a sensor's noise so that the pictures have a real weight."""
    rng = np.random.default_rng(0)
    options = [cv2.IMWRITE_JPEG_QUALITY, 85] if kind == ".jpg" else []
    messages = []
    for picture in pictures:
        grainy = picture.copy()
        grainy[:1024, :1024] = noisy(picture[:1024, :1024], rng, 4)
        data = cv2.imencode(kind, grainy, options)[1].tobytes()
        messages.append(Frame(Opcode.BINARY, data).serialize(mask=True))
    return messages


@cache
def footage(width: int = 640, height: int = 480, kind: str = ".jpg") -> Footage:
    """The demo's patients, as cameras send them."""
    return [wired(clip, kind) for clip in patients(width, height)]


@dataclass(frozen=True)
class Server:
    url: str
    client: httpx.Client
    process: psutil.Process

    def peak_megabytes(self) -> float:
        """The most memory that it has held. Linux alone keeps that figure."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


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


class Answer(NamedTuple):
    """What came of one frame."""

    bed: int
    place: int
    """Its number in the bed's clip."""
    status: str | None
    """None if it was skipped, or an error."""
    sent: float
    heard: float


def _place(number: int, frames: int) -> int:
    """A clip plays to and fro, so that the head never jumps."""
    place = number % (2 * frames)
    return min(place, 2 * frames - 1 - place)


@dataclass
class Load:
    """Only scored frames count towards its rate: no skipped frame, and no error."""

    seconds: float
    settling: float = WARM_UP
    """Seconds before those, in which nothing is counted."""
    is_staggered: bool = False
    """Whether each bed starts at another place in its clip."""
    answers: list[Answer] = field(default_factory=list)
    written: int = 0
    """All the frames, with those that were sent while settling."""

    @property
    def latencies(self) -> list[float]:
        return [answer.heard - answer.sent for answer in self.answers if answer.status == "ok"]

    @property
    def by_bed(self) -> Counter[int]:
        return Counter(answer.bed for answer in self.answers if answer.status == "ok")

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
            first = bed * 37 if self.is_staggered else 0

            def send(due: float) -> None:
                number = next(numbers)
                self.written += 1
                socket.transport.write(frames[_place(number + first, len(frames))])
                if rate and due + 1 / rate < end:
                    later(due + 1 / rate)

            def later(due: float) -> None:
                times[next(planned)] = due
                asyncio.get_running_loop().call_later(due - time.perf_counter(), send, due)

            later(time.perf_counter() + (bed * 0.618 % 1 / rate if rate else 0))
            while times:
                answer, heard = json.loads(await socket.recv()), time.perf_counter()
                sent = times.pop(answer["frame"])
                if start <= heard <= end:
                    place = _place(answer["frame"] + first, len(frames))
                    self.answers.append(Answer(bed, place, answer.get("status"), sent, heard))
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
            start = time.perf_counter() + self.settling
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
