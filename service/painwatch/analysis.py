"""Scores files with no server, through the same per-bed code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from painmodels.arrays import Image
from painmodels.batching import run_alone
from painmodels.images import check_bytes, decode
from painmodels.labels import Level
from painmodels.sessions import Sessions
from painwatch.camera.video import Video
from painwatch.core.changes import Raised
from painwatch.core.reading import Reading, Stamp
from painwatch.monitor.bed import BedMonitor

IMAGES = {".jpg", ".jpeg", ".jfif", ".png", ".webp"}
VIDEOS = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"}


def stamp_at(frame: int, at: float) -> Stamp:
    """A file does not say when it was taken, so its times count from the start of 1970."""
    return Stamp(frame, datetime.fromtimestamp(at, UTC), at)


def sources(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files to score, each starting with its path as given, and those that are passed over."""
    found: list[str] = []
    others: list[str] = []
    for given in paths:
        if not Path(given).is_dir():
            found.append(given)
            continue
        for path in sorted(Path(given).rglob("*")):
            inside = path.relative_to(given)
            if path.is_file() and not any(part.startswith(".") for part in inside.parts):
                media = path.suffix.lower() in IMAGES | VIDEOS
                (found if media else others).append(
                    f"{given.removesuffix('/')}/{inside.as_posix()}"
                )
    return found, others


@dataclass
class Summary:
    frames: int = 0
    scored: int = 0
    level: Level | None = None
    vas: float | None = None
    unseen: dict[str, int] = field(default_factory=dict)
    alarms: list[float] = field(default_factory=list)
    """Seconds from the start."""


class Analysis:
    """One image or video."""

    def __init__(self, sessions: Sessions, source: str) -> None:
        self._sessions, self.summary = sessions, Summary()
        self._frames: Iterator[tuple[float, Image]]
        path = Path(source)
        size = path.stat().st_size
        if path.suffix.lower() in IMAGES:
            check_bytes(size)
            self._frames, self.length = iter([(0.0, decode(path.read_bytes()))]), 1
        else:
            video = Video(str(path.resolve()))
            self._frames, self.length = iter(video), video.length

    def __iter__(self) -> Iterator[Reading]:
        monitor, summary = BedMonitor(self._sessions.manifest), self.summary
        for number, (at, picture) in enumerate(self._frames):
            sighting = run_alone(self._sessions.run, monitor.look(picture, stamp_at(number, at)))
            summary.alarms += [at for change in monitor.judge(sighting) if type(change) is Raised]
            reading = sighting.reading
            summary.frames += 1
            if reading.level is None:
                summary.unseen[reading.status] = summary.unseen.get(reading.status, 0) + 1
            else:
                summary.scored += 1
                summary.level = max(
                    reading.level, summary.level or Level.NONE, key=lambda v: v.rank
                )
            if reading.vas is not None:
                summary.vas = max(reading.vas, summary.vas or 0.0)
            yield reading
