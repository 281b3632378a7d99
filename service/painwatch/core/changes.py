"""What the rules ask the store to do. A bed has one episode of pain, and one of each fault."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

from painmodels.labels import Level

Kind = Literal["pain", "technical"]


class Cause(StrEnum):
    PAIN = "pain"
    HIGH_VAS = "high_vas"
    CAMERA_LOST = "camera_lost"
    UNSCORED = "frames_not_scored"
    OVERLOADED = "overloaded"
    FROZEN = "frozen"
    OUT_OF_SIGHT = "face_out_of_sight"
    UNDELIVERED = "delivery_failing"

    @property
    def kind(self) -> Kind:
        return "pain" if self in (Cause.PAIN, Cause.HIGH_VAS) else "technical"

    @property
    def episode(self) -> "Cause":
        """Both causes of pain belong to one episode."""
        return Cause.PAIN if self.kind == "pain" else self


@dataclass(frozen=True, slots=True)
class Evidence:
    picture: bytes
    signs: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Raised:
    cause: Cause
    time: datetime
    frame: int | None = None
    level: Level | None = None
    vas: float | None = None
    evidence: Evidence | None = None
    detail: str | None = None
    uid: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Made before it is stored, so that writing it again cannot double it."""


class Continued(Raised):
    """The episode goes on, or is worse. It carries all that a new alarm needs, as it may be one."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Ended:
    cause: Cause
    time: datetime


Change = Raised | Ended
