"""What is known about one frame."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from painmodels.labels import Level
from painwatch.times import iso


class Status(StrEnum):
    OK = "ok"
    NO_FACE = "no_face"
    COVERED = "covered"
    UNCLEAR = "unclear"
    DARK = "dark"
    FROZEN = "frozen"
    PAUSED = "paused"
    DISCHARGED = "discharged"


@dataclass(frozen=True, slots=True)
class Stamp:
    frame: int
    time: datetime
    """When it was taken, on a clock that is fit to store."""
    at: float
    """Seconds on a clock that never goes back, which every delay and window is measured on."""


@dataclass(frozen=True, slots=True)
class Reading:
    stamp: Stamp
    status: Status
    level: Level | None = None
    score: float | None = None
    vas: float | None = None

    def answer(self) -> dict[str, object]:
        return {
            "type": "reading",
            "frame": self.stamp.frame,
            "time": iso(self.stamp.time),
            "status": self.status,
            "level": self.level,
            "score": self.score,
            "vas": self.vas,
        }
