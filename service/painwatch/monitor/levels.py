"""From SAFEPA's four probabilities to a level, allowing for a face that frowns at rest."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np
from pydantic import BaseModel

from painmodels.arrays import Array
from painmodels.labels import LEVELS, Level

Odds = list[float]
"""Log odds of at least low, at least moderate, and severe pain."""

_CLEARLY_NOT = -3.0


def odds_of(probabilities: Sequence[float]) -> Odds:
    return [
        math.log((sum(probabilities[rank:]) + 1e-9) / (sum(probabilities[:rank]) + 1e-9))
        for rank in range(1, len(LEVELS))
    ]


class RestingFace(BaseModel):
    odds: Odds
    units: list[float]

    @classmethod
    def of(cls, frames: Sequence[tuple[Odds, Array]]) -> "RestingFace":
        return cls(
            odds=[median(each) for each in zip(*(odds for odds, _ in frames), strict=True)],
            units=np.median([units for _, units in frames], axis=0).tolist(),
        )


def grade(odds: Odds, resting: RestingFace | None = None) -> tuple[Level, float]:
    """The median level, and the probability of any pain.

    Each step of the scale moves only as far as the resting face needs, so the steps above it stay
    as sensitive as they were.
    """
    if resting:
        odds = [
            now - max(rest - _CLEARLY_NOT, 0) for now, rest in zip(odds, resting.odds, strict=True)
        ]
    rank = max((rank for rank, value in enumerate(odds, 1) if value > 0), default=0)
    return LEVELS[rank], 1 / (1 + math.exp(-max(odds)))
