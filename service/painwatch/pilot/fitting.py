"""Fits a ward's own score and VAS to its nurses' scores, and tries them on patients left out."""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import BaseModel, Field

from painmodels.arrays import Array
from painwatch.core.fit import CUES, HIGHEST_VAS, Fit, Line
from painwatch.core.replay import Numbers
from painwatch.pilot import resampling
from painwatch.pilot.resampling import Indexes
from painwatch.pilot.scores import Paired

LEAST_PATIENTS = 10
LEAST_SCORES = 20
"""With pain, and as many without."""
LEAST_GAIN = 0.05
"""The share of the squared error that a fit must take away."""

_FOLDS = 10
_NEWTON_STEPS = 25
# The bundle's own score and VAS are held back less than single action units, and the offset not.
_PENALTIES = np.array([1.0, 1.0, *[10.0] * (len(CUES) - 2), 1e-6])
# A cue that hardly varied in this ward must not get a weight that is huge elsewhere.
_LEAST_SPREAD = 0.05


class Trial(BaseModel):
    """Root mean squared errors against the nurses' scores, on patients left out of the fit."""

    fitted: float
    bundle: float = Field(description="Of the bundle's own estimate")
    constant: float = Field(description="Of always giving the other patients' mean")
    wins: bool = Field(description="Whether the fit is clearly better than both")


class FitOffer(BaseModel):
    """Whether a ward's own score or VAS would be better."""

    patients: int
    scores: int
    score: Trial | None = Field(description="Against pain or no pain, as 1 or 0")
    vas: Trial | None = Field(description="Against the score, stretched to 0 to 10")
    fit: Fit | None = Field(description="What is offered: only those of the two that win")
    why: str


def offer(lessons: Sequence[tuple[Paired, Array]], bundle: str) -> FitOffer:
    """Fits both, and offers those that win."""
    paired = [score for score, _ in lessons]
    patients, count = resampling.numbered([score.patient for score in paired])
    in_pain = np.array([score.in_pain for score in paired], np.float64)
    counts = {"patients": count, "scores": len(paired)}
    if count < LEAST_PATIENTS or min(in_pain.sum(), (1 - in_pain).sum()) < LEAST_SCORES:
        why = (
            f"Too little data. A fit takes {LEAST_SCORES} scores with pain and {LEAST_SCORES} "
            f"without, from {LEAST_PATIENTS} patients. There are {in_pain.sum():.0f} and "
            f"{(1 - in_pain).sum():.0f}, from {count}."
        )
        return FitOffer(**counts, score=None, vas=None, fit=None, why=why)

    cues = np.array([each for _, each in lessons], np.float64)
    out_of_ten = np.array([score.scale.out_of_ten(score.score) for score in paired])
    score = _trial(cues, in_pain, patients, cues[:, CUES.index("score")], _logistic, _chance)
    vas = _trial(cues, out_of_ten, patients, cues[:, CUES.index("vas")], _linear, _on_scale)
    if not (score.wins or vas.wins):
        why = "On patients left out, a fit was not clearly better than the bundle and a constant."
        return FitOffer(**counts, score=score, vas=vas, fit=None, why=why)
    fit = Fit(
        bundle=bundle,
        score=_line(cues, in_pain, _logistic) if score.wins else None,
        vas=_line(cues, out_of_ten, _linear) if vas.wins else None,
    )
    winners = " and ".join(name for name, trial in (("score", score), ("VAS", vas)) if trial.wins)
    why = f"On patients left out, the fitted {winners} agreed clearly better with the nurses."
    return FitOffer(**counts, score=score, vas=vas, fit=fit, why=why)


_Solver = Callable[[Numbers, Numbers], Numbers]


def _trial(
    cues: Numbers,
    wanted: Numbers,
    patients: Indexes,
    own: Numbers,
    solve: _Solver,
    show: Callable[[Numbers], Numbers],
) -> Trial:
    """Predicts each tenth of the patients from the others. `own` is the bundle's estimate."""
    fitted = np.zeros_like(wanted)
    constant = np.zeros_like(wanted)
    for fold in range(_FOLDS):
        left_out = patients % _FOLDS == fold
        line = _line(cues[~left_out], wanted[~left_out], solve)
        fitted[left_out] = show(line.at(cues[left_out]))
        constant[left_out] = wanted[~left_out].mean()
    errors = [
        resampling.by_patient(patients, (each - wanted) ** 2) for each in (fitted, own, constant)
    ]
    roots = [round(float(np.sqrt(each.sum() / len(wanted))), 4) for each in errors]
    wins = all(_is_clearly_less(errors[0], rival) for rival in errors[1:])
    return Trial(fitted=roots[0], bundle=roots[1], constant=roots[2], wins=wins)


def _is_clearly_less(errors: Numbers, rival: Numbers) -> bool:
    if errors.sum() >= (1 - LEAST_GAIN) * rival.sum():
        return False
    return resampling.interval(resampling.ratios(errors, rival)).high < 1


def _line(cues: Numbers, wanted: Numbers, solve: _Solver) -> Line:
    """Solves on standardised cues, so that one penalty suits them all."""
    centre = cues.mean(axis=0)
    spread = np.maximum(cues.std(axis=0), _LEAST_SPREAD)
    design = np.column_stack([(cues - centre) / spread, np.ones(len(cues))])
    solution = solve(design, wanted)
    weights = solution[:-1] / spread
    return Line(weights=weights.tolist(), offset=float(solution[-1] - weights @ centre))


def _linear(design: Numbers, wanted: Numbers) -> Numbers:
    """Ridge regression."""
    return np.linalg.solve(design.T @ design + np.diag(_PENALTIES), design.T @ wanted)


def _logistic(design: Numbers, wanted: Numbers) -> Numbers:
    """Penalised logistic regression, by Newton's method."""
    solution = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = _chance(design @ solution)
        slope = design.T @ (wanted - chance) - _PENALTIES * solution
        curvature = (design.T * (chance * (1 - chance))) @ design + np.diag(_PENALTIES)
        solution = solution + np.linalg.solve(curvature, slope)
    return solution


def _chance(odds: Numbers) -> Numbers:
    return 0.5 + np.tanh(odds / 2) / 2


def _on_scale(vas: Numbers) -> Numbers:
    return vas.clip(0, HIGHEST_VAS)
