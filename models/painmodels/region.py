"""The part of a picture in which the patient's face may be."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from painmodels.crop import Box
from painmodels.picture import Picture


class Region(BaseModel):
    """Where the patient's face may be, in fractions of the picture from its top left."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    left: float = Field(0, ge=0, le=1)
    top: float = Field(0, ge=0, le=1)
    right: float = Field(1, ge=0, le=1)
    bottom: float = Field(1, ge=0, le=1)

    @classmethod
    def of_edges(cls, edges: Sequence[float | str]) -> Self:
        """Takes left, top, right and bottom. Raises a ValueError that says what they must be."""
        try:
            left, top, right, bottom = map(float, edges)
            return cls(left=left, top=top, right=right, bottom=bottom)
        except (TypeError, ValueError):
            raise ValueError(
                "a region is left, top, right, bottom in fractions of the picture, "
                "such as 0,0,0.5,1 for its left half"
            ) from None

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("left must be less than right, and top less than bottom")
        return self

    def holds(self, box: Box, picture: Picture) -> bool:
        """Whether the centre of `box` is inside."""
        x = box.x / picture.shape[1]
        y = box.y / picture.shape[0]
        return bool(self.left <= x <= self.right and self.top <= y <= self.bottom)
