"""Picks the setting that a ward's data clearly speaks for, if there is one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from painwatch.core.replay import Numbers
from painwatch.pilot import resampling
from painwatch.pilot.replaying import Counts, Replayed
from painwatch.pilot.resampling import LEAST_PATIENTS

LEAST_CONFIRMED = 30
LEAST_KEPT = 0.98
"""Of the confirmed pain that was caught, a suggestion catches at least this share."""
QUIETER = 0.8
"""A setting that only saves alarms must leave no more than this share of them."""

# Settings that differ by less than this in sensitivity plus specificity are as good as each other.
_AS_GOOD = 0.02
_CONFIRMED = Counts._fields.index("confirmed_pain")
_IN_PAIN = Counts._fields.index("scores_in_pain")
_CALM = Counts._fields.index("calm_scores")


class Suggestion(NamedTuple):
    """A setting's index, or None, and the reason."""

    point: int | None
    why: str


def choose(replayed: Sequence[Replayed]) -> Suggestion:
    """Holds each setting against the first, which changes nothing."""
    patients, count = resampling.numbered([each.patient for each in replayed])
    moments = resampling.by_patient(patients, [each.moments for each in replayed])
    alarmed = resampling.by_patient(patients, [each.alarmed for each in replayed])
    alarms = np.sum([each.alarms for each in replayed], axis=0)
    confirmed = int(moments[:, _CONFIRMED].sum())
    in_pain = np.count_nonzero(moments[:, _CONFIRMED])
    if confirmed < LEAST_CONFIRMED or in_pain < LEAST_PATIENTS:
        why = (
            f"Too little data to suggest a setting. That takes {LEAST_CONFIRMED} moments of "
            f"confirmed pain from {LEAST_PATIENTS} patients, and there are {confirmed} from "
            f"{in_pain}."
        )
        return Suggestion(None, why)

    caught = alarmed[:, :, _CONFIRMED].sum(axis=0)
    youden = _youden(moments, alarmed, np.ones(count))
    gains = youden - youden[0]
    safe = [index for index in range(1, len(alarms)) if caught[index] >= LEAST_KEPT * caught[0]]
    drawn = np.array([_youden(moments, alarmed, times) for times in resampling.draws(count)])
    # The more settings are tried, the likelier it is that one of them wins by chance.
    errors = resampling.critical_value(count, resampling.TAIL / len(alarms))
    beats_chance = youden > errors * drawn.std(axis=0)
    beats_first = gains > np.maximum(errors * (drawn - drawn[:, :1]).std(axis=0), _AS_GOOD)

    better = [index for index in safe if beats_chance[index] and beats_first[index]]
    if better:
        as_good = [index for index in better if gains[index] >= gains[better].max() - _AS_GOOD]
        why = "It agrees clearly better with the nurses' scores, and catches no less pain."
        return Suggestion(min(as_good, key=lambda index: alarms[index]), why)
    quieter = [i for i in safe if alarms[i] <= QUIETER * alarms[0] and gains[i] >= -_AS_GOOD]
    if quieter and caught[0] >= LEAST_CONFIRMED:
        why = "It catches as much confirmed pain with clearly fewer alarms."
        return Suggestion(min(quieter, key=lambda index: alarms[index]), why)
    return Suggestion(None, "No other setting is clearly better on this data.")


def _youden(moments: Numbers, alarmed: Numbers, times: Numbers) -> Numbers:
    """Returns each setting's sensitivity plus specificity less 1, over these patients.

    Only bedside scores count. Verdicts exist just for what alarmed, and would favour the present.
    """
    totals = times @ moments
    if not (totals[_IN_PAIN] and totals[_CALM]):
        return np.zeros(alarmed.shape[1])
    counts = np.tensordot(times, alarmed, 1)
    youden: Numbers = counts[:, _IN_PAIN] / totals[_IN_PAIN] - counts[:, _CALM] / totals[_CALM]
    return youden
