"""What the networks' outputs mean."""

from enum import StrEnum
from functools import cached_property

import numpy as np

from painmodels.arrays import Array

ACTION_UNITS = (
    "AU1", "AU2", "AU4", "AU5", "AU6", "AU7", "AU9", "AU10", "AU12", "AU14",
    "AU15", "AU17", "AU18", "AU20", "AU24", "AU25", "AU26", "AU28", "AU43", "smirk",
)  # fmt: skip
"""PainNet's inputs in the paper's order, each from 0 (absent) to 1 (strongest)."""

UNIT = {name: index for index, name in enumerate(ACTION_UNITS)}


def pspi(units: Array) -> Array:
    """Prkachin and Solomon's 0-16 pain intensity, of one vector of action units or many."""
    au4, au6, au7, au9, au10, au43 = (units[..., UNIT[f"AU{n}"]] for n in (4, 6, 7, 9, 10, 43))
    total: Array = 5 * (au4 + np.maximum(au6, au7) + np.maximum(au9, au10)) + au43
    return total


class Level(StrEnum):
    NONE = "none"
    LOW = "low"
    MODERATE = "moderate"
    SEVERE = "severe"

    @cached_property
    def rank(self) -> int:
        """From 0 for none to 3 for severe."""
        return LEVELS.index(self)


LEVELS = tuple(Level)
