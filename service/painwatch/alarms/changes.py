"""What the rules ask the store to do. A bed has at most one episode going on for each cause."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from painmodels.runtime.labels import Level


class Cause(StrEnum):
    PAIN = "pain"
    CAMERA_LOST = "camera_lost"
    UNSCORED = "frames_not_scored"
    FROZEN = "frozen"
    OUT_OF_SIGHT = "face_out_of_sight"


@dataclass(frozen=True, slots=True)
class Raised:
    cause: Cause
    time: datetime
    frame: int | None = None
    level: Level | None = None
    vas: float | None = None
    picture: bytes | None = None


class Worsened(Raised):
    """Carries all that a new alarm needs, since it becomes one if the first was acknowledged."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Ended:
    cause: Cause
    time: datetime


Change = Raised | Ended
