"""What is said about one frame."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from painmodels.arrays import Array
from painmodels.labels import Level
from painmodels.observation import Status
from painwatch.times import iso

FRESH_SECONDS = 3.0
"""How long a reading stands for the bed's present state."""


class Unwatched(StrEnum):
    """Why a bed has no readings at all."""

    NO_CAMERA = "no_camera"
    NOT_SCORED = "not_scored"
    SERVER_DOWN = "server_down"
    PAUSED = "paused"
    DISCHARGED = "discharged"


class Stamp(NamedTuple):
    """A frame's number, and when it was taken."""

    frame: int
    time: datetime
    """On a clock that is fit to store."""
    seconds: float
    """On the bed's own clock, which never goes back. Pain delays and the VAS window use it."""


class Reading(NamedTuple):
    """A frame's result. Level, score and VAS are None unless the status is `ok`."""

    stamp: Stamp
    status: Status | Unwatched
    level: Level | None = None
    score: float | None = None
    vas: float | None = None

    def answer(self) -> dict[str, object]:
        """Returns it as a camera is told it."""
        return {
            "type": "reading",
            "frame": self.stamp.frame,
            "time": iso(self.stamp.time),
            "status": self.status,
            "level": self.level,
            "score": self.score,
            "vas": self.vas,
        }


class Features(NamedTuple):
    """What the networks gave for a face, before the baseline is taken into account."""

    odds: list[float]
    """The log odds of at least low, at least moderate, and severe pain."""
    units: Array
    embedding: Array | None
    yaw: float = 0.0
    """Degrees from a frontal view."""
