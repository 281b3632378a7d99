"""Frames a second through a real server, beside the yardstick in the same run.

Only answers with a level count: each of those frames was decoded and went through the face net and
SAFEPA, and its action units through PainNet.
"""

import asyncio
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import cv2
import numpy as np
import typer
import yardstick
from websockets.asyncio.client import connect

from painmodels.data.camera import noisy
from painwatch.camera.client import stream_url
from painwatch.camera.video import Video
from painwatch.demo.ward import CLIPS

_HEADERS = {"Authorization": "Bearer benchmark", "Content-Type": "application/json"}
_WARM_UP = 3.0


def _footage(width: int, height: int) -> list[list[bytes]]:
    """The demo's patients, enlarged, with sensor noise so that the JPEGs have a real weight."""
    rng, clips = np.random.default_rng(0), []
    for path in sorted(CLIPS.glob("*.mp4")):
        frames = []
        for _, picture in islice(Video(str(path)), 96):
            square, side = cv2.resize(picture, (height, height)), (width - height) // 2
            wide = cv2.copyMakeBorder(square, 0, 0, side, side, cv2.BORDER_REPLICATE)
            wide[:1024, :1024] = noisy(wide[:1024, :1024], rng, 4)
            frames.append(cv2.imencode(".jpg", wide, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
        clips.append(frames)
    return clips


@contextmanager
def _server(device: str) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        settings = {
            "DATA_DIR": folder,
            "DATABASE_URL": "",
            "ADMIN_TOKEN": "benchmark",
            "DEVICE": device,
        }
        environment = os.environ | {f"PAINWATCH_{name}": value for name, value in settings.items()}
        command = [sys.executable, "-m", "painwatch", "serve", "--port", "0"]
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, text=True
        ) as server:
            assert server.stderr
            try:
                print(line := next(line for line in server.stderr if "http://" in line), end="")
                yield line.split()[3].rstrip(",")
            finally:
                server.terminate()


async def _camera(
    url: str, frames: list[bytes], start: float, end: float
) -> list[tuple[str, float]]:
    """Sends its next frame as soon as the last is answered, so that none is skipped."""
    answers = []
    async with connect(url, additional_headers=_HEADERS, compression=None, proxy=None) as socket:
        for frame in cycle(frames):
            if (sent := time.perf_counter()) > end:
                break
            await socket.send(frame)
            answer = json.loads(await socket.recv())
            if start <= (heard := time.perf_counter()) <= end:
                answers.append((answer.get("status", answer["type"]), heard - sent))
    return answers


async def _ward(
    server: str, clips: list[list[bytes]], beds: int, seconds: float
) -> list[tuple[str, float]]:
    start = time.perf_counter() + _WARM_UP
    cameras = (
        _camera(stream_url(server, str(bed)), clips[bed % len(clips)], start, start + seconds)
        for bed in range(beds)
    )
    return [answer for answers in await asyncio.gather(*cameras) for answer in answers]


def main(
    beds: int = 16, seconds: float = 20, width: int = 640, height: int = 480, device: str = "auto"
) -> None:
    baseline = yardstick.frames_a_second(seconds / 2)
    clips = _footage(width, height)
    with _server(device) as server:
        for bed in range(beds):
            urlopen(Request(f"{server}/v1/beds/{bed}", b"{}", _HEADERS, method="PUT")).close()
        answers = asyncio.run(_ward(server, clips, beds, seconds))
    counts = Counter(status for status, _ in answers)
    ours = counts["ok"] / seconds
    median, slow = np.percentile([latency for _, latency in answers], [50, 99]) * 1000
    weight = np.mean([len(frame) for frames in clips for frame in frames]) / 1000
    print(f"{beds} beds, {width}x{height} JPEG of {weight:.0f} kB, {seconds:g} s: {dict(counts)}")
    print(f"Yardstick  {baseline:7.1f} frames/s")
    print(f"Painwatch  {ours:7.1f} frames/s, {ours / baseline:.1f}x")
    print(f"Sent to answered: median {median:.1f} ms, 99th percentile {slow:.1f} ms")


if __name__ == "__main__":
    typer.run(main)
