"""Scores files with no server, through the server's own steps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from painmodels.arrays import Image
from painmodels.labels import Level
from painmodels.sessions import Sessions
from painwatch.camera.video import Video
from painwatch.core.reading import Reading
from painwatch.files import is_image, read_image
from painwatch.monitor.offline import OfflineBed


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

    def __init__(self, sessions: Sessions, source: str, aspect: Fraction | None = None) -> None:
        """`aspect` is a video's true width over its height, if it does not declare that."""
        self._bed = OfflineBed(sessions)
        self.summary = Summary(self._bed.episodes)
        self._frames: Iterator[tuple[float, Image]]
        self._seconds = 0.0
        path = Path(source)
        if is_image(path):
            self._frames = iter([(0.0, read_image(path))])
        else:
            video = Video(str(path.resolve()), aspect)
            self._frames = iter(video)
            self._seconds = video.seconds

    @property
    def share_done(self) -> float:
        """How much of the file has been scored, as far as its length is known."""
        if not self._seconds:
            return 0.0
        return min(self._bed.now.monotonic / self._seconds, 1.0)

    def __iter__(self) -> Iterator[Reading]:
        for seconds, frame in self._frames:
            reading, _ = self._bed.see(frame, seconds)
            self.summary.add(reading)
            yield reading
