"""Says how well Painwatch agrees with the nurses' scores."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from painwatch.core.assessment import Scale
from painwatch.core.replay import Numbers
from painwatch.pilot import resampling
from painwatch.pilot.resampling import LEAST_PATIENTS, Indexes, Interval
from painwatch.pilot.scores import Paired

LEAST_SCORES = 10
_ROC_THRESHOLDS = np.arange(0, 10.2, 0.1).round(1)

Judged = tuple[Paired, bool]
"""A score, and whether an episode was going on in its window."""


class Figure(Interval):
    """A figure with its 95% interval."""

    value: float


class AtScore(BaseModel):
    """The mean VAS of the windows in which nurses gave one score."""

    score: int
    count: int
    lower_quartile: float
    median: float
    upper_quartile: float


class Agreement(BaseModel):
    """The scores of one scale that are blind, or those that are not."""

    scale: Scale
    blind: bool
    cut_off: int = Field(description="The lowest score that is taken as pain")
    patients: int
    scores: int = Field(description="Those that have an estimate. The figures are of these")
    in_pain: int
    unseen: int = Field(description="Scores without one: the face was hardly seen, or it expired")
    unseen_in_pain: int
    sensitivity: Figure | None = Field(description="Of pain, the share that had an episode")
    specificity: Figure | None = Field(description="Of no pain, the share that had none")
    auc: Figure | None = Field(description="Of the mean VAS")
    rank_correlation: Figure | None = Field(description="Spearman's, of the mean VAS")
    too_little: str | None = Field(description="Why some figures are null")
    roc: list[tuple[float, float]] = Field(description="1 - specificity, and sensitivity")
    by_score: list[AtScore]


def by_scale(judged: Sequence[Judged]) -> list[Agreement]:
    """Returns the agreement for each scale that was used, with its blind scores apart and first."""
    groups = defaultdict(list)
    for score, alarmed in judged:
        groups[score.scale, score.blind].append((score, alarmed))
    keys = [(scale, blind) for scale in Scale for blind in (True, False)]
    return [_agreement(*key, groups[key]) for key in keys if key in groups]


def _agreement(scale: Scale, blind: bool, judged: Sequence[Judged]) -> Agreement:
    seen = [(score, alarmed) for score, alarmed in judged if score.vas is not None]
    unseen = [score for score, _ in judged if score.vas is None]
    table = _Table(seen)
    sensitivity, specificity, auc, rank_correlation = table.figures()
    return Agreement(
        scale=scale,
        blind=blind,
        cut_off=scale.cut_off,
        patients=table.patient_count,
        scores=len(seen),
        in_pain=int(table.in_pain.sum()),
        unseen=len(unseen),
        unseen_in_pain=sum(score.in_pain for score in unseen),
        sensitivity=sensitivity,
        specificity=specificity,
        auc=auc,
        rank_correlation=rank_correlation,
        too_little=table.what_is_missing(),
        roc=table.roc() if auc else [],
        by_score=table.by_score(),
    )


class _Table:
    """Scores that have an estimate, as columns."""

    def __init__(self, judged: Sequence[Judged]) -> None:
        patients = [score.patient for score, _ in judged]
        self.patients, self.patient_count = resampling.numbered(patients)
        self.in_pain = np.array([score.in_pain for score, _ in judged], bool)
        self._alarmed = np.array([alarmed for _, alarmed in judged], bool)
        self._scores = np.array([score.score for score, _ in judged], np.intp)
        self._vas = np.array([score.vas for score, _ in judged], np.float64)
        self._vas_order = np.unique(self._vas, return_inverse=True)[1]

    def what_is_missing(self) -> str | None:
        """Says which kinds of score there are too few of."""
        kinds = {"with pain": self.in_pain, "without pain": ~self.in_pain}
        missing = [
            f"{rows.sum()} {name} from {self._patients_in(rows)}"
            for name, rows in kinds.items()
            if not self._is_enough(rows)
        ]
        if not missing:
            return None
        return (
            f"Too little data. It takes {LEAST_SCORES} scores of a kind from {LEAST_PATIENTS} "
            f"patients, and there are {' and '.join(missing)}."
        )

    def figures(self) -> list[Figure | None]:
        """Returns sensitivity, specificity, AUC and rank correlation, where the data is enough."""
        has_pain = self._is_enough(self.in_pain)
        has_calm = self._is_enough(~self.in_pain)
        if not (has_pain or has_calm):
            return [None] * 4
        values = self._measure(np.ones(len(self.patients)))
        draws = resampling.draws(self.patient_count)
        drawn = np.array([self._measure(times[self.patients]) for times in draws])

        def figure(index: int, is_enough: bool, patients: int | None = None) -> Figure | None:
            if not is_enough or math.isnan(values[index]):
                return None
            interval = resampling.interval(drawn[:, index])
            if patients:
                interval = resampling.share_interval(drawn[:, index], patients)
            return Figure(value=round(values[index], 4), **vars(interval))

        patients_in_pain = self._patients_in(self.in_pain)
        calm_patients = self._patients_in(~self.in_pain)
        return [
            figure(0, has_pain, patients_in_pain),
            figure(1, has_calm, calm_patients),
            figure(2, has_pain and has_calm, min(patients_in_pain, calm_patients)),
            figure(3, has_pain and has_calm),
        ]

    def roc(self) -> list[tuple[float, float]]:
        """Returns the curve's points at each tenth of the VAS, from the highest threshold down."""
        points = []
        for threshold in _ROC_THRESHOLDS[::-1]:
            is_above = self._vas >= threshold
            shares = (is_above[~self.in_pain].mean(), is_above[self.in_pain].mean())
            points.append((round(float(shares[0]), 4), round(float(shares[1]), 4)))
        return list(dict.fromkeys(points))

    def by_score(self) -> list[AtScore]:
        """Returns how the VAS is spread at each score that was given."""
        found = []
        for score in np.unique(self._scores).tolist():
            vas = self._vas[self._scores == score]
            low, middle, high = np.quantile(vas, [0.25, 0.5, 0.75]).round(2).tolist()
            quartiles = {"lower_quartile": low, "median": middle, "upper_quartile": high}
            found.append(AtScore(score=score, count=len(vas), **quartiles))
        return found

    def _patients_in(self, rows: np.ndarray) -> int:
        return len(np.unique(self.patients[rows]))

    def _is_enough(self, rows: np.ndarray) -> bool:
        return rows.sum() >= LEAST_SCORES and self._patients_in(rows) >= LEAST_PATIENTS

    def _measure(self, weights: Numbers) -> list[float]:
        """Returns the four figures when each score counts so many times, or NaN for none."""
        pain = weights * self.in_pain
        calm = weights - pain
        calm_below = _weight_below(self._vas_order, calm)
        vas_ranks = _weight_below(self._vas_order, weights) - weights.sum() / 2
        score_ranks = _weight_below(self._scores, weights) - weights.sum() / 2
        spread = math.sqrt((weights @ vas_ranks**2) * (weights @ score_ranks**2))
        return [
            _ratio(pain @ self._alarmed, pain.sum()),
            _ratio(calm @ ~self._alarmed, calm.sum()),
            _ratio(pain @ calm_below, pain.sum() * calm.sum()),
            _ratio(weights @ (vas_ranks * score_ranks), spread),
        ]


def _weight_below(order: Indexes, weights: Numbers) -> Numbers:
    """Returns for each row the weight of those that rank below it, and half that of its ties."""
    totals = np.bincount(order, weights)
    below: Numbers = (totals.cumsum() - totals / 2)[order]
    return below


def _ratio(above: float | np.floating, below: float | np.floating) -> float:
    return float(above / below) if below else math.nan
