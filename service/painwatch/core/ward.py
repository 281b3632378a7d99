"""What holds for every bed of a ward."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from painwatch.core.assessment import Scale
from painwatch.core.fit import Fit
from painwatch.times import Zone

Mode = Literal["live", "shadow"]

_TimeOfDay = Annotated[str, StringConstraints(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]
_Shifts = Annotated[list[_TimeOfDay], AfterValidator(lambda starts: sorted(set(starts)))]


class WardSettings(BaseModel):
    """What an admin sets for a ward."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: Mode = Field("live", description="Given to all its beds, and to each bed that joins it")
    time_zone: Zone | None = Field(None, description="Of its reports and shifts")
    shifts: _Shifts = Field(
        ["07:00", "15:00", "23:00"], min_length=1, max_length=6, description="When each begins"
    )
    scale: Scale = Field(Scale.NRS, description="The bedside scale that is offered first")
    blind: bool = Field(False, strict=True, description="Hides estimates until a nurse has scored")
    require_admission: bool = Field(
        False, strict=True, description="No frame of a bed is analysed until a patient is admitted"
    )
    store_pictures: bool = Field(True, strict=True, description="False also deletes those it has")


class WardRules(WardSettings):
    """A ward's settings, and what tuning has added to them."""

    tuned_limits: dict[str, Any] = Field({}, description="Given to each bed that joins the ward")
    fit: Fit | None = None
