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


def share(
    data: str, measure: str, flags: Sequence[bool] | Array, people: Array | None = None
) -> list[Result]:
    """With Wilson's interval. If several flags are of one person, it is that of the `people`."""
    if not len(flags):
        return []
    value = float(np.mean(flags))
    count = len(flags) if people is None else len(set(people))
    spread = stats.norm.ppf(0.975) ** 2 / count
    half = math.sqrt(spread * value * (1 - value) + spread**2 / 4)
    ends = [(value + spread / 2 + side * half) / (1 + spread) for side in (-1, 1)]
    return _result(data, measure, value, np.clip(ends, 0, 1).tolist(), count)


def rate(data: str, measure: str, people: Array, events: Array, exposure: float) -> list[Result]:
    """With the wider of Poisson's interval and a bootstrap over people, in whom events cluster."""
    total = int(events.sum())
    low = stats.chi2.ppf(0.025, 2 * total) / 2 if total else 0.0
    high = stats.chi2.ppf(0.975, 2 * total + 2) / 2
    for result in resampled(data, measure, np.mean, people, events * len(events)):
        assert result.interval
        low = min(low, result.interval[0])
        high = max(high, result.interval[1])
    ends = (low / exposure, high / exposure)
    return _result(data, measure, total / exposure, ends, len(set(people)))


def resampled(
    data: str, measure: str, statistic: Callable[..., float], people: Array, *columns: Array
) -> list[Result]:
    """With a bootstrap over people, since one person's pictures are not independent."""
    if len(people) < 2 or math.isnan(value := statistic(*columns)):
        return []
    rng = np.random.default_rng(0)
    order = np.argsort(people, kind="stable")
    rows = np.split(order, np.unique(people[order], return_index=True)[1][1:])
    values = [value]
    for _ in range(_RESAMPLES):
        chosen = np.concatenate([rows[index] for index in rng.integers(len(rows), size=len(rows))])
        values.append(statistic(*(column[chosen] for column in columns)))
    return _result(
        data, measure, value, np.nanpercentile(values, [2.5, 97.5]).tolist(), len(people)
    )
