"""What an evaluation found, as its JSON report holds it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, PrivateAttr

from painlab.evaluation.statistics import (
    auc,
    icc,
    macro_f1,
    precision_recall_f1,
    rank_correlation,
    resampled,
)
from painmodels.arrays import Array
from painmodels.bundle import Result

_MEASURES = ("ICC", "MAE", "RMSE")
_CURVE_POINTS = 200


def _mae(truth: Array, given: Array) -> float:
    return float(np.abs(truth - given).mean())


def _rmse(truth: Array, given: Array) -> float:
    return math.sqrt(np.square(truth - given).mean())


def errors(truth: Array, given: Array) -> dict[str, float]:
    agreement = icc(truth, given) if len(truth) > 1 else math.nan
    return dict(zip(_MEASURES, (agreement, _mae(truth, given), _rmse(truth, given)), strict=True))


def _mean_of(folds: Sequence[dict[str, float]]) -> dict[str, float]:
    """A fold whose ratings are all the same has no ICC."""
    known = {name: [f[name] for f in folds if not math.isnan(f[name])] for name in _MEASURES}
    return {name: float(np.mean(each)) if each else math.nan for name, each in known.items()}


class Curve(BaseModel):
    auc: float
    false_positive: list[float]
    true_positive: list[float]

    @classmethod
    def of(cls, truth: Array, score: Array) -> "Curve":
        # From the highest score down, with nothing called at first.
        step = np.unique(-score, return_inverse=True)[1] + 1
        wrong = np.bincount(step, ~truth).cumsum() / (~truth).sum()
        right = np.bincount(step, truth).cumsum() / truth.sum()
        kept = np.unique(np.linspace(0, len(wrong) - 1, _CURVE_POINTS).astype(int))
        x, y = (axis[kept].round(4).tolist() for axis in (wrong, right))
        return cls(auc=auc(truth, score), false_positive=x, true_positive=y)


class Classes(BaseModel):
    names: list[str]
    confusion: list[list[int]] = Field(description="True by given; the last column is not scored")
    precision: list[float]
    recall: list[float]
    f1: list[float]
    roc: dict[str, Curve]
    _pairs: tuple[Array, Array] = PrivateAttr()

    @classmethod
    def of(cls, names: Sequence[str], truth: Array, given: Array, scores: Array) -> "Classes":
        """`given` is -1 where not scored. `scores` has a column a class, or one for any pain."""
        labels = list(range(len(names)))
        precision, recall, f1 = precision_recall_f1(truth, given, np.array(labels))
        confusion = np.zeros((len(names), len(names) + 1), int)
        np.add.at(confusion, (truth, given), 1)
        sides = {name: truth == label for label, name in enumerate(names)}
        sides = sides if scores.shape[1] > 1 else {"any pain": truth > 0}
        found = cls(
            names=list(names),
            confusion=confusion.tolist(),
            precision=precision,
            recall=recall,
            f1=f1,
            roc={
                name: Curve.of(side, score)
                for (name, side), score in zip(sides.items(), scores.T, strict=True)
                if 0 < side.sum() < len(side)
            },
        )
        found._pairs = truth, given
        return found

    def results(self, data: str, people: Array) -> list[Result]:
        truth, given = self._pairs
        usual = np.full_like(truth, np.bincount(truth).argmax())
        return [
            *resampled(data, "Accuracy", np.mean, people, truth == given),
            *resampled(data, "Accuracy of the majority class", np.mean, people, truth == usual),
            *resampled(data, "Macro F1", macro_f1, people, truth, given),
            *resampled(data, "Macro F1 of the majority class", macro_f1, people, truth, usual),
            *resampled(data, "Not scored", np.mean, people, given < 0),
        ]


class Ratings(BaseModel):
    scale: str
    truth: list[float]
    given: list[float]
    error_by_intensity: dict[int, float]
    folds: list[dict[str, float]] = []

    @classmethod
    def of(cls, scale: str, truth: Array, given: Array) -> "Ratings":
        scores = np.rint(truth)
        each = {int(s): _mae(truth[scores == s], given[scores == s]) for s in np.unique(scores)}
        return cls(scale=scale.upper(), truth=truth, given=given, error_by_intensity=each)

    def results(self, data: str, people: Array) -> list[Result]:
        truth, given = np.array(self.truth), np.array(self.given)
        usual = np.full_like(truth, np.bincount(np.rint(truth).astype(int)).argmax())
        means = {f"{name}, mean of the folds": v for name, v in _mean_of(self.folds).items()}
        means["MAE, mean of the intensities"] = float(np.mean([*self.error_by_intensity.values()]))
        return [
            *resampled(data, f"{self.scale} ICC", icc, people, truth, given),
            *resampled(
                data, f"{self.scale} rank correlation", rank_correlation, people, truth, given
            ),
            *resampled(data, f"{self.scale} MAE", _mae, people, truth, given),
            *resampled(data, f"{self.scale} RMSE", _rmse, people, truth, given),
            *resampled(data, f"{self.scale} MAE of the majority score", _mae, people, truth, usual),
            *(
                Result(
                    data=data, measure=f"{self.scale} {name}", value=round(v, 4), count=len(truth)
                )
                for name, v in means.items()
                if not math.isnan(v)
            ),
        ]


class Ablation(BaseModel):
    name: str
    mean: dict[str, float]
    spread: dict[str, float]

    @classmethod
    def of(cls, name: str, runs: Sequence[Sequence[dict[str, float]]]) -> "Ablation":
        seeds = [_mean_of(folds) for folds in runs]
        freedom = int(len(seeds) > 1)
        spread = {m: float(np.std([each[m] for each in seeds], ddof=freedom)) for m in _MEASURES}
        return cls(name=name, mean=_mean_of(seeds), spread=spread)

    def cells(self) -> list[str]:
        return [self.name, *(f"{self.mean[m]:.2f} ± {self.spread[m]:.2f}" for m in _MEASURES)]


class Prediction(BaseModel):
    """A recording's labels, and the highest estimates that a bundle gave it."""

    file: str
    subject: str
    start: float | None
    end: float | None
    share_seen: float
    true_level: str | None
    level: str | None
    score: float | None
    true_vas: float | None
    vas: float | None


class Report(BaseModel):
    title: str
    data: str = ""
    choices: dict[str, Any] = {}
    notes: list[str] = []
    results: list[Result] = []
    published: dict[str, float] = Field({}, description="The paper's figures, never ours")
    classes: Classes | None = None
    ratings: Ratings | None = None
    predictions: list[Prediction] = []
    ablations: list[Ablation] = []
    folds: list[list[str]] = Field([], description="The subjects that each fold tested")
    problems: dict[str, str] = {}
    reconstructions: Any = Field(None, exclude=True)

    def add(self, measure: str, value: float, count: int) -> None:
        self.results.append(
            Result(data=self.data, measure=measure, value=round(value, 4), count=count)
        )
