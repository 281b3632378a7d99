"""Measures, each with a 95% interval."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats
from sklearn.metrics import f1_score

from painmodels.arrays import Array
from painmodels.bundle import Result

_RESAMPLES = 300


def auc(truth: Array, score: Array) -> float:
    if truth.all() or not truth.any():
        return math.nan
    positives, negatives = int(truth.sum()), int((~truth).sum())
    above = stats.rankdata(score)[truth].sum() - positives * (positives + 1) / 2
    return float(above / (positives * negatives))


def macro_f1(truth: Array, given: Array) -> float:
    """Over the levels that occur. A face that was not scored is a miss for its level."""
    return float(f1_score(truth, given, labels=np.unique(truth), average="macro", zero_division=0))


def icc(*raters: Array) -> float:
    """Shrout and Fleiss's ICC(3,1), as is usual for pain estimates."""
    ratings = np.column_stack(raters).astype(float)
    targets, count = ratings.shape
    means = ratings.mean(1, keepdims=True)
    between = count * means.var(ddof=1)
    residual = ((ratings - means - ratings.mean(0) + means.mean()) ** 2).sum()
    residual /= (targets - 1) * (count - 1)
    total = between + (count - 1) * residual
    return float((between - residual) / total) if total else math.nan


def mean_correlation(truth: Array, given: Array) -> float:
    """Pearson's r of each column, where both are known, averaged over the columns."""
    each = []
    for one, other in zip(truth.T, given.T, strict=True):
        known = ~np.isnan(one + other)
        if known.sum() > 1 and np.ptp(one[known]) and np.ptp(other[known]):
            each.append(np.corrcoef(one[known], other[known])[0, 1])
    return float(np.mean(each)) if each else math.nan


def _result(
    data: str, measure: str, value: float, ends: Sequence[float], count: int
) -> list[Result]:
    """Nothing, where the data is too little to give a figure."""
    if math.isnan(value):
        return []
    interval = (round(ends[0], 4), round(ends[1], 4))
    return [
        Result(data=data, measure=measure, value=round(value, 4), interval=interval, count=count)
    ]


def share(data: str, measure: str, flags: Sequence[bool] | Array) -> list[Result]:
    """With Wilson's interval."""
    if not len(flags):
        return []
    test = stats.binomtest(int(np.sum(flags)), len(flags))
    return _result(data, measure, test.statistic, test.proportion_ci(method="wilson"), len(flags))


def rate(data: str, measure: str, events: int, exposure: float, count: int) -> list[Result]:
    """With the exact Poisson interval."""
    low = stats.chi2.ppf(0.025, 2 * events) / 2 if events else 0.0
    high = stats.chi2.ppf(0.975, 2 * events + 2) / 2
    return _result(data, measure, events / exposure, (low / exposure, high / exposure), count)


def resampled(
    data: str, measure: str, statistic: Callable[..., float], people: Array, *columns: Array
) -> list[Result]:
    """With a bootstrap over people, since one person's pictures are not independent."""
    if len(people) < 2 or math.isnan(value := statistic(*columns)):
        return []
    rng = np.random.default_rng(0)
    rows = [np.flatnonzero(people == person) for person in np.unique(people)]
    values = [value]
    for _ in range(_RESAMPLES):
        chosen = np.concatenate([rows[index] for index in rng.integers(len(rows), size=len(rows))])
        values.append(statistic(*(column[chosen] for column in columns)))
    return _result(
        data, measure, value, np.nanpercentile(values, [2.5, 97.5]).tolist(), len(people)
    )
