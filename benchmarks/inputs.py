"""Other pictures, and the commands that people wait for."""

import resource
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from painwatch.demo import CLIPS
from rig import PAINWATCH, Load, Rows, footage, percentile, served


def pictures(seconds: float) -> Rows:
    start = time.perf_counter()
    with served() as server:
        yield "`serve` until ready", f"{time.perf_counter() - start:.1f} s"
        load = Load(seconds / 4).run(server.url, footage(), beds=1)
        yield "One bed alone", f"{load.rate:.0f} frames/s; p99 {percentile(load.latencies)}"
        for name, clips in (
            ("1080p JPEG", footage(1920, 1080)),
            ("4K JPEG", footage(3840, 2160)),
            ("640x480 PNG", footage(kind=".png")),
        ):
            yield name, f"{Load(seconds / 4).run(server.url, clips).rate:.0f} frames/s"


def _film(path: Path, seconds: int, size: str) -> Path:
    """H.264 at 30 frames/s."""
    line = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i"]
    short = path.with_stem("short")
    encode = ["-t", "5", "-vf", f"scale={size},noise=alls=4:allf=t", "-r", "30", "-y", str(short)]
    subprocess.run([*line, str(CLIPS / "in-pain.mp4"), "-preset", "veryfast", *encode], check=True)
    subprocess.run(
        [*line, str(short), "-t", str(seconds), "-c", "copy", "-y", str(path)], check=True
    )
    return path


def _memory(pid: int) -> int:
    """Resident bytes of a process and its children; 0 if one of them has just ended."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (parent, *parent.children()))
    return 0


def _cost(*arguments: object) -> tuple[float, float, float]:
    """Seconds, processor seconds and peak megabytes of one command with its workers."""
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    line = [*PAINWATCH, *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, _memory(child.pid))
            time.sleep(0.02)
    assert child.returncode == 0, line
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    return time.perf_counter() - start, used, peak / 1e6


def hour(seconds: float) -> Rows:
    with TemporaryDirectory() as folder:
        _, used, peak = _cost("analyze", "--json", _film(Path(folder, "a.mp4"), 3600, "640:480"))
    yield "`analyze`, an hour of 640x480", f"{used:.0f} s of a core, {peak:.0f} MB"


def study(seconds: float) -> Rows:
    """`analyze --csv` on many short clips and on one long video."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        clips = folder / "clips"
        clips.mkdir()
        clip = _film(folder / "clip.mp4", 3, "640:480")
        for number in range(200):
            shutil.copy(clip, clips / f"{number:03}.mp4")
        long = _film(folder / "long.mp4", 300, "640:480")
        large = _film(folder / "large.mp4", 60, "1920:1080")
        runs: dict[str, tuple[object, ...]] = {
            "200 clips of 3 s, one process": (clips, "--jobs", 1),
            "200 clips of 3 s, all cores": (clips,),
            "5 minutes of 640x480": (long,),
            "1 minute of 1080p": (large,),
            "1 minute of 1080p with `--video`": (large, "--video", folder / "annotated.mp4"),
        }
        for title, arguments in runs.items():
            took, used, peak = _cost("analyze", *arguments, "--csv", folder / "frames.csv")
            yield (
                f"`analyze --csv`, {title}",
                f"{took:.0f} s, {used:.0f} s of a core, {peak:.0f} MB",
            )


def commands(seconds: float) -> Rows:
    with TemporaryDirectory() as folder, served() as server:
        path = Path(folder, "film.mp4")
        sizes = {"640x480": "640:480", "1080p": "1920:1080"}
        for name, size in sizes.items():
            took, _, peak = _cost("analyze", "--json", _film(path, 5, size))
            yield f"`analyze`, 5 s of {name}", f"{took:.1f} s, {peak:.0f} MB"
        server.client.put("/v1/beds/a", json={})
        for name, size in sizes.items():
            to = "--url", server.url, "--bed", "a", "--token", "benchmark"
            took, used, _ = _cost("camera", _film(path, int(seconds), size), *to)
            yield f"`camera`, {name} H.264", f"{used / took:.0%} of a core"
