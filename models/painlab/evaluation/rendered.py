"""Measures on rendered stills of people who were never trained on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from painlab.data import props
from painlab.data.shards import BACK, NOT_RENDERED, Shards
from painlab.evaluation.looks import look_at
from painlab.evaluation.statistics import auc, macro_f1, mean_correlation, resampled, share
from painlab.synth.expressions import pspi
from painmodels.bundle import Result
from painmodels.sessions import Sessions

_DATA = "Rendered stills"
_YAWS = {"under 30": (0, 30), "30 to 60": (30, 60), "60 to 75": (60, 75), "over 75": (75, 180)}


def rendered_stills(sessions: Sessions, folder: Path) -> Iterator[Result]:
    shards = Shards(folder)
    chosen = np.flatnonzero(~np.isin(shards.rows["kind"], NOT_RENDERED))
    rows, looks = shards.rows[chosen], look_at(sessions, (shards[i].picture for i in chosen))
    people, level, yaw = rows["person"], rows["level"], np.abs(rows["yaw"])

    sets = {"": yaw >= 0} | {f", yaw {n}": (a <= yaw) & (yaw < b) for n, (a, b) in _YAWS.items()}
    for name, within in sets.items():
        known = within & (level >= 0)
        yield from share(_DATA, f"Scored{name}", looks.scored[within])
        yield from resampled(
            _DATA,
            f"Level macro F1{name}",
            macro_f1,
            people[known],
            level[known],
            looks.level[known],
        )
    yield from resampled(
        _DATA, "Mean action-unit correlation", mean_correlation, people, rows["units"], looks.units
    )
    for kind in ("rest", "sleep", "smile", "laugh", "speech", "yawn"):
        yield from share(_DATA, f"Given a level, {kind}", looks.level[rows["kind"] == kind] > 0)

    backs = (shards[i].picture for i in np.flatnonzero(shards.rows["kind"] == BACK))
    yield from share(_DATA, "Backs of heads scored", look_at(sessions, backs).scored)
    rng, hidden = np.random.default_rng(0), []
    for tile in (shards[i] for i in chosen[:1000]):
        picture, under = props.cover(tile.picture, tile.landmarks, rng)
        hidden += [picture] if under[props.UPPER_FACE].mean() > 0.7 else []
    yield from share(_DATA, "Scored with eyes and brows covered", look_at(sessions, hidden).scored)


def slight_grimaces(sessions: Sessions, folder: Path) -> Iterator[Result]:
    """Both sides are the same faces in the same pose, through the same renderer."""
    shards = Shards(folder)
    kind, strength = shards.rows["kind"], pspi(shards.rows["units"])
    chosen = np.flatnonzero(
        (kind == "rest") | ((kind == "pain") & (strength >= 2) & (strength < 6))
    )
    looks = look_at(sessions, (shards[i].picture for i in chosen))
    people, pain = shards.rows["person"][chosen], kind[chosen] == "pain"
    yield from resampled(_DATA, "AUC, slight grimaces against rest", auc, people, pain, looks.score)
