"""Measures, each with a 95% interval."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from painmodels.arrays import Array
from painmodels.bundle import Result

_RESAMPLES = 300
# Drawing from fewer would give an interval that looks certain.
_LEAST_PEOPLE = 3


def ranks(values: Array) -> Array:
    """Returns each value's rank from 1 up. Ties share their mean."""
    _, order, counts = np.unique(values, return_inverse=True, return_counts=True)
    found: Array = (counts.cumsum() - (counts - 1) / 2)[order]
    return found


def auc(truth: Array, score: Array) -> float:
    """Returns the chance that a true row has a higher score than a false one."""
    if truth.all() or not truth.any():
        return math.nan
    positives = int(truth.sum())
    above = ranks(score)[truth].sum() - positives * (positives + 1) / 2
    return float(above / (positives * (len(truth) - positives)))


def rank_correlation(truth: Array, given: Array) -> float:
    """Spearman's. It is NaN if either never varies."""
    return mean_correlation(ranks(truth)[:, None], ranks(given)[:, None])


def precision_recall_f1(truth: Array, given: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Returns each for every label, with 0 where it would divide by nothing."""
    is_true = truth[:, None] == labels
    is_given = given[:, None] == labels
    hits = (is_true & is_given).sum(0)
    true = is_true.sum(0)
    said = is_given.sum(0)
    return hits / said.clip(1), hits / true.clip(1), 2 * hits / (true + said).clip(1)


def macro_f1(truth: Array, given: Array) -> float:
    """Over the levels that occur. A face that was not scored is a miss for its level."""
    return float(precision_recall_f1(truth, given, np.unique(truth))[2].mean())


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
    spread = NormalDist().inv_cdf(0.975) ** 2 / count
    half = math.sqrt(spread * value * (1 - value) + spread**2 / 4)
    ends = [(value + spread / 2 + side * half) / (1 + spread) for side in (-1, 1)]
    return _result(data, measure, value, np.clip(ends, 0, 1).tolist(), count)


def rate(data: str, measure: str, people: Array, events: Array, exposure: float) -> list[Result]:
    """With the wider of Poisson's interval and a bootstrap over people, in whom events cluster."""
    # Only here, so that measuring against labels needs no training extra.
    from scipy import stats

    total = int(events.sum())
    low = stats.chi2.ppf(0.025, 2 * total) / 2 if total else 0.0
    high = stats.chi2.ppf(0.975, 2 * total + 2) / 2
    for result in resampled(data, measure, np.mean, people, events * len(events)):
        if result.interval:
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
    if len(rows) < _LEAST_PEOPLE:
        return [Result(data=data, measure=measure, value=round(value, 4), count=len(people))]
    values = [value]
    for _ in range(_RESAMPLES):
        chosen = np.concatenate([rows[index] for index in rng.integers(len(rows), size=len(rows))])
        values.append(statistic(*(column[chosen] for column in columns)))
    return _result(
        data, measure, value, np.nanpercentile(values, [2.5, 97.5]).tolist(), len(people)
    )
