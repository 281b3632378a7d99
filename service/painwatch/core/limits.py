"""A bed's alarm limits, and its other settings."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from painmodels.labels import Level
from painmodels.region import Region
from painwatch.core.grading import USUAL_SENSITIVITY
from painwatch.core.ward import Mode

_LEVELS = {level.value: level for level in Level}


class Limits(BaseModel):
    """When a bed alarms. An admin sets them for the bed, and a nurse adjusts them for a stay."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    lowest_level: Literal["low", "moderate", "severe"] = Field("low", description="That alarms")
    sensitivity: float = Field(
        USUAL_SENSITIVITY,
        ge=0,
        le=1,
        description="Higher catches more pain, and is wrong more often",
    )
    low_seconds: float = Field(1.5, ge=0.4, le=60, description="Of clear low pain before it counts")
    moderate_seconds: float = Field(0.5, ge=0.4, le=60)
    severe_seconds: float = Field(0.5, ge=0.4, le=60)
    quiet_seconds: float = Field(15, ge=1, le=600, description="Without pain, to end an episode")
    vas_threshold: float | None = Field(5, ge=1, le=10, description="Null turns the VAS rule off")
    vas_seconds: float = Field(30, ge=1, le=3600, description="At that VAS before it alarms")
    out_of_sight_seconds: float = Field(120, ge=10, le=1800)
    escalate_seconds: float = Field(120, ge=1, le=3600, description="Unanswered, for each step")
    remind_seconds: float = Field(
        900, ge=1, le=14_400, description="After acknowledgement, until lasting pain alarms again"
    )

    @property
    def lowest(self) -> Level:
        """`lowest_level` as a level."""
        return _LEVELS[self.lowest_level]

    @property
    def delays(self) -> tuple[float, float, float]:
        """The seconds for low, moderate and severe pain."""
        return self.low_seconds, self.moderate_seconds, self.severe_seconds

    def laxer_than_default(self) -> list[str]:
        """Names the limits at which the bed calls later or less often than by default."""
        return [
            name
            for name, field in Limits.model_fields.items()
            if _laxity(name, getattr(self, name)) > _laxity(name, field.default)
        ]


class BedOptions(Limits):
    """All that an admin sets for a bed, apart from its ward."""

    mode: Mode = Field("live", description="In `shadow` mode, alarms are stored and reach nobody")
    region: Region | None = None
    policy: Literal["sustained", "every_frame"] = Field(
        "sustained",
        description="`every_frame` is the SAFEPA paper's: an alarm for each frame in pain",
    )


def _laxity(name: str, limit: str | float | None) -> float:
    """Returns a number that grows as a limit is relaxed."""
    if limit is None:
        return math.inf
    if isinstance(limit, str):
        return Level(limit).rank
    if name == "sensitivity":
        return -limit
    return limit
