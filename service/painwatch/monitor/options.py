"""What can be set for one bed."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from painmodels.runtime.arrays import Image
from painmodels.runtime.crop import Box


class Region(BaseModel):
    """Where the patient's face may be, in fractions of the picture from its top left."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    left: float = Field(0, ge=0, le=1)
    top: float = Field(0, ge=0, le=1)
    right: float = Field(1, ge=0, le=1)
    bottom: float = Field(1, ge=0, le=1)

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("left must be less than right, and top less than bottom")
        return self

    def holds(self, box: Box, picture: Image) -> bool:
        x, y = box.x / picture.shape[1], box.y / picture.shape[0]
        return bool(self.left <= x <= self.right and self.top <= y <= self.bottom)


class BedOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    region: Region | None = None
    policy: Literal["sustained", "every_frame"] = Field(
        "sustained",
        description="`every_frame` is the SAFEPA paper's: an alarm for each frame in pain",
    )
    lowest_level: Literal["low", "moderate", "severe"] = Field("low", description="That alarms")
    low_seconds: float = Field(1.5, ge=0.4, le=60, description="Of low pain before it counts")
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
