"""Scores files with no server, through the server's own steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from painmodels.arrays import Image
from painmodels.images import check_bytes
from painmodels.labels import Level
from painmodels.sessions import Sessions
from painwatch.camera.video import Video
from painwatch.core.reading import Reading
from painwatch.monitor.offline import OfflineBed

IMAGES = {".jpg", ".jpeg", ".jfif", ".png", ".webp"}
VIDEOS = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"}


def sources(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Returns the files to score and those passed over. Each starts with its path as given."""
    found: list[str] = []
    others: list[str] = []
    for given in paths:
        if not Path(given).is_dir():
            found.append(given)
            continue
        for path in sorted(Path(given).rglob("*")):
            inside = path.relative_to(given)
            if not path.is_file() or any(part.startswith(".") for part in inside.parts):
                continue
            name = f"{given.removesuffix('/')}/{inside.as_posix()}"
            if path.suffix.lower() in IMAGES | VIDEOS:
                found.append(name)
            else:
                others.append(name)
    return found, others


@dataclass
class Summary:
    """What a file has shown so far."""

    alarms: list[float]
    """The seconds from the start at which each episode alarmed."""
    frames: int = 0
    scored: int = 0
    level: Level | None = None
    """The highest; so is `vas`."""
    vas: float | None = None
    unseen: Counter[str] = field(default_factory=Counter)
    """The frames that were not scored, by their status."""

    def add(self, reading: Reading) -> None:
        """Counts one frame."""
        self.frames += 1
        if reading.level is None:
            self.unseen[reading.status] += 1
            return
        self.scored += 1
        if self.level is None or reading.level.rank > self.level.rank:
            self.level = reading.level
        if reading.vas is not None:
            self.vas = max(reading.vas, self.vas or 0.0)


class Analysis:
    """One image or video. Iterating scores it, and fills in its `summary`."""

    def __init__(self, sessions: Sessions, source: str) -> None:
        self._bed = OfflineBed(sessions)
        self.summary = Summary(self._bed.episodes)
        self._frames: Iterator[tuple[float, bytes | Image]]
        path = Path(source)
        size = path.stat().st_size
        if path.suffix.lower() in IMAGES:
            check_bytes(size)
            self._frames = iter([(0.0, path.read_bytes())])
            self.length = 1
        else:
            video = Video(str(path.resolve()))
            self._frames = iter(video)
            self.length = video.length

    def __iter__(self) -> Iterator[Reading]:
        for seconds, frame in self._frames:
            reading, _ = self._bed.see(frame, seconds)
            self.summary.add(reading)
            yield reading
