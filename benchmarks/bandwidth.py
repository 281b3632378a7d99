"""What `painwatch camera` sends over good and poor links, and whether the alarms stay the same."""

import json
import math
import subprocess
import time
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cv2
import numpy as np
from websockets.frames import Frame, Opcode

from link import Link
from painwatch.camera.client import Camera, stream_url
from painwatch.camera.feed import Feed
from painwatch.camera.jpeg import prepare
from painwatch.camera.video import Video
from painwatch.demo import CLIPS
from painwatch.times import now
from rig import Load, Rows, Server, percentile, served, textured

_RATE = 10
_GRIMACES = 4
_CYCLE_SECONDS = 10
_SETTLED_SECONDS = 5
_WHOLE_FRAME_QUALITY = 85


class _Film(NamedTuple):
    name: str
    width: int
    height: int
    patient_pixels: int
    """The side of the demo's clip in the picture, which is twice that of the head."""


_FILMS = (
    _Film("640x480, head of 240 px", 640, 480, 480),
    _Film("640x480, head of 100 px", 640, 480, 200),
    _Film("1080p, head of 400 px", 1920, 1080, 800),
    _Film("1080p, head of 70 px", 1920, 1080, 140),
)


def _shoot(film: _Film, path: Path) -> Path:
    """Writes one cycle of rest and grimace, in a room with texture and a sensor's noise."""
    room = path.with_suffix(".png")
    cv2.imwrite(str(room), textured(film.width, film.height))
    filters = (
        f"[1]fps={_RATE},scale={film.patient_pixels}:-1[patient];"
        "[0][patient]overlay=(W-w)/2:(H-h)/2,noise=alls=6:allf=t"
    )
    line = ["ffmpeg", "-v", "error", "-y", "-r", str(_RATE), "-loop", "1", "-i", str(room)]
    line += ["-i", str(CLIPS / "in-pain.mp4"), "-filter_complex", filters]
    line += ["-t", str(_CYCLE_SECONDS), "-preset", "ultrafast", "-crf", "20", str(path)]
    subprocess.run(line, check=True)
    return path


def _whole_frames_mbits(path: Path) -> float:
    """What a camera sends that does not adapt."""
    options = [cv2.IMWRITE_JPEG_QUALITY, _WHOLE_FRAME_QUALITY]
    sizes = [len(cv2.imencode(".jpg", picture, options)[1]) for _, picture in Video(str(path))]
    return float(np.mean(sizes)) * _RATE * 8 / 1e6


def _stream(server: Server, bed: str, path: Path, link: Link) -> str:
    """Plays the film's cycles through the link, and sums up what came of it."""
    server.client.put(f"/v1/beds/{bed}", json={"quiet_seconds": 2}).raise_for_status()
    heard: list[tuple[float, float]] = []
    start = time.monotonic()
    seconds = _GRIMACES * _CYCLE_SECONDS

    def hear(answer: dict[str, Any]) -> None:
        at = time.monotonic() - start
        if answer.get("status") == "ok":
            heard.append((at, (now() - datetime.fromisoformat(answer["time"])).total_seconds()))
        if at > seconds:
            camera.stop()

    with link.opened() as url:
        camera = Camera(Feed(str(path), bed, loop=True), stream_url(url, bed), "benchmark", hear)
        camera.run()
    alarms = server.client.get("/v1/alarms", params={"bed": bed, "kind": "pain"}).json()["items"]
    episodes = sum(alarm["repeats"] + 1 for alarm in alarms)
    lags = [lag for at, lag in heard if _SETTLED_SECONDS < at <= seconds]
    return (
        f"{link.bytes_sent * 8 / seconds / 1e6:.2f} Mbit/s; "
        f"{len(lags) / (seconds - _SETTLED_SECONDS):.1f} frames/s scored; "
        f"p95 {percentile(lags, 95)}; {episodes} of {_GRIMACES} grimaces"
    )


def _settled_setting(server: Server, path: Path) -> dict[str, Any]:
    """Returns what the server has told a camera to send, some seconds into this film."""
    server.client.put("/v1/beds/told", json={}).raise_for_status()
    told: dict[str, Any] = {}

    def hear(answer: dict[str, Any]) -> None:
        told.update(answer.get("send", {}))

    Camera(Feed(str(path), "told"), stream_url(server.url, "told"), "benchmark", hear).run()
    return told


def small(seconds: float) -> Rows:
    """The camera's messages are made beforehand, as its own work is not the server's."""
    film = _FILMS[-1]
    size = json.dumps({"size": [film.width, film.height]}).encode()
    header = Frame(Opcode.TEXT, size).serialize(mask=True)
    with TemporaryDirectory() as folder, served() as server:
        path = _shoot(film, Path(folder, "film.mp4"))
        setting = _settled_setting(server, path)
        frames = [prepare(picture, setting) for _, picture in Video(str(path))]
        clip = [header + Frame(Opcode.BINARY, frame).serialize(mask=True) for frame in frames]
        rate = Load(seconds).run(server.url, [clip]).rate
    yield f"{film.name}, as `camera` sends it", f"{rate:.0f} frames/s"


def bandwidth(seconds: float) -> Rows:
    with TemporaryDirectory() as folder, served() as server:
        for number, film in enumerate(_FILMS):
            path = _shoot(film, Path(folder, f"{number}.mp4"))
            yield f"{film.name}: whole frames", f"{_whole_frames_mbits(path):.1f} Mbit/s"
            for name, bits_a_second, round_trip in (("good", math.inf, 0), ("poor", 2e6, 0.3)):
                link = Link(server.url, bits_a_second, round_trip)
                yield f"{film.name}: {name} link", _stream(server, f"{name}{number}", path, link)
