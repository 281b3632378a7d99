"""The choices that decide what is said about a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Self

from painmodels.crop import Box
from painmodels.people import Preference
from painmodels.region import Region


class Choice(StrEnum):
    """Which of several faces is scored. Left and right are the picture's."""

    LEFT = "left"
    RIGHT = "right"
    LARGEST = "largest"

    def preference(self, place: Box) -> float:
        """Returns a number that is highest for the chosen face."""
        match self:
            case Choice.LEFT:
                return -place.x
            case Choice.RIGHT:
                return place.x
            case Choice.LARGEST:
                return place.side


@dataclass(frozen=True)
class Options:
    """What holds for every source of a run."""

    aspect: Fraction | None = None
    """A video's true width over its height, if it does not declare that."""
    region: Region | None = None
    face: Choice | None = None
    landmarks: bool = False

    @classmethod
    def of(
        cls,
        aspect: Fraction | None,
        edges: Sequence[float | str] | None,
        face: str | None,
        landmarks: bool,
    ) -> Self:
        """Takes a user's words. Raises a ValueError that says what is wrong with them."""
        if face not in (None, *Choice):
            raise ValueError(f"face must be one of {', '.join(Choice)}, and is {face!r}")
        region = None if edges is None else Region.of_edges(edges)
        return cls(aspect, region, Choice(face) if face else None, landmarks)

    @property
    def preference(self) -> Preference | None:
        """How perception is to choose among faces. None leaves that to the bedside's rules."""
        return self.face.preference if self.face else None
