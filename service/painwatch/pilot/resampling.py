"""Gives intervals by drawing patients anew, since one patient's scores are not independent."""

import math
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from painwatch.core.replay import Numbers

Indexes = NDArray[np.intp]

LEAST_PATIENTS = 5
DRAWS = 1000
TAIL = 0.025
"""The share of the draws that lies beyond each end of an interval."""


class Interval(BaseModel):
    """A 95% interval."""

    low: float
    high: float


def draws(patients: int) -> Iterator[Numbers]:
    """Yields how often each patient is drawn. The same data always gives the same intervals."""
    random = np.random.default_rng(0)
    for _ in range(DRAWS):
        drawn = random.integers(patients, size=patients)
        yield np.bincount(drawn, minlength=patients).astype(np.float64)


def numbered(patients: list[int]) -> tuple[Indexes, int]:
    """Returns each row's patient as a number from 0 up, and how many patients there are."""
    distinct, indexes = np.unique(patients, return_inverse=True)
    return indexes, len(distinct)


def by_patient(patients: Indexes, rows: ArrayLike) -> Numbers:
    """Returns the sum of each patient's rows."""
    values = np.array(rows, np.float64)
    sums = np.zeros((patients.max() + 1, *values.shape[1:]))
    np.add.at(sums, patients, values)
    return sums


def interval(drawn: Numbers) -> Interval:
    """Returns the interval of a figure's values over the draws. NaN is a draw without one."""
    low, high = np.nanquantile(drawn, [TAIL, 1 - TAIL]).round(4).tolist()
    return Interval(low=low, high=high)


def share_interval(drawn: Numbers, patients: int) -> Interval:
    """Like `interval`. Draws cannot vary a share of 0 or 1, so that gets the exact binomial one."""
    found = interval(drawn)
    certain = round(TAIL ** (1 / patients), 4)
    if found.low == 1:
        return Interval(low=certain, high=1)
    if found.high == 0:
        return Interval(low=0, high=round(1 - certain, 4))
    return found


def critical_value(patients: int, tail: float) -> float:
    """Returns by how many of the draws' standard deviations chance reaches that seldom.

    Few patients vary less than their population, so this is Student's t, by Fisher's expansion.
    """
    z = NormalDist().inv_cdf(1 - tail)
    freedom = patients - 1
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return t * math.sqrt(patients / freedom)


def ratios(above: Numbers, below: Numbers) -> Numbers:
    """Returns the ratio of two sums over patients, for each draw."""
    sums = np.array([(times @ above, times @ below) for times in draws(len(below))])
    drawn = np.full(DRAWS, np.nan)
    np.divide(sums[:, 0], sums[:, 1], out=drawn, where=sums[:, 1] > 0)
    return drawn
