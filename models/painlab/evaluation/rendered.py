"""Measures on the stills of a data folder, of people who were never trained on."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from painlab.data import props
from painlab.data.shards import BACK, NOT_RENDERED, UNTOUCHED
from painlab.evaluation.bench import Bench, shards_in
from painlab.evaluation.looks import Looks, look_at, look_at_tiles, row_of
from painlab.evaluation.statistics import auc, macro_f1, mean_correlation, resampled, share
from painlab.evaluation.stay import PlayedStay
from painmodels.arrays import Array
from painmodels.bundle import Result
from painmodels.labels import UNIT, pspi
from painmodels.sessions import Sessions

WITH_BASELINE = "Rendered stills, after the person's resting face"
AGAINST_TEACHER = "Real faces, against the teacher"
CHIEF_UNITS = ("AU4", "AU7", "AU10", "AU12", "AU25", "AU43")
_ALONE = "Rendered stills, with no baseline"
_YAWS = {"under 30": (0, 30), "30 to 60": (30, 60), "60 to 75": (60, 75), "over 75": (75, 180)}
_REST_SECONDS = 12


def _levels_by_yaw(data: str, rows: Array, looks: Looks) -> Iterator[Result]:
    people = rows["person"]
    lowest, highest = rows["levels"].T
    yaw = np.abs(rows["yaw"])
    sets = {"": yaw >= 0} | {f", yaw {n}": (a <= yaw) & (yaw < b) for n, (a, b) in _YAWS.items()}
    for name, within in sets.items():
        known = within & (lowest == highest)
        yield from share(data, f"Scored{name}", looks.scored[within], people[within])
        columns = lowest[known], looks.level[known]
        yield from resampled(data, f"Level macro F1{name}", macro_f1, people[known], *columns)


def rendered_stills(bench: Bench, folder: Path) -> Iterator[Result]:
    shards = shards_in(folder)
    chosen = ~np.isin(shards.rows["kind"], NOT_RENDERED)
    rows = shards.rows[chosen]
    looks = look_at_tiles(bench, folder, chosen)
    yield from _levels_by_yaw(_ALONE, rows, looks)
    for kind in ("rest", "sleep", "smile", "laugh", "speech", "yawn"):
        these = rows["kind"] == kind
        given = looks.level[these] > 0
        yield from share(_ALONE, f"Given a level, {kind}", given, rows["person"][these])

    backs = look_at_tiles(bench, folder, shards.rows["kind"] == BACK)
    yield from share(_ALONE, "Backs of heads scored", backs.scored)
    rng = np.random.default_rng(0)
    hidden = []
    people = []
    for tile in (shards[index] for index in np.flatnonzero(chosen)[:1000]):
        picture, under = props.cover(tile.picture, tile.landmarks, rng)
        if under[props.UPPER_FACE].mean() > 0.7:
            hidden.append(picture)
            people.append(tile.person)
    scored = look_at(bench.sessions, hidden).scored
    yield from share(_ALONE, "Scored with eyes and brows covered", scored, np.array(people))


def _after_rest(folder: Path, sessions: Sessions, visit: Array) -> list[Array]:
    """Returns a row for each tile. The first is the resting face, which is declared if asked."""
    rest, *expressions = (shards_in(folder)[index].picture for index in visit)
    stay = PlayedStay(sessions, int(visit[0]))
    stay.hold(rest, _REST_SECONDS, rate=1)
    if stay.asks:
        stay.declare_resting_face()
    return [row_of(*stay.see(picture, stay.seconds + 0.2)) for picture in (rest, *expressions)]


def with_baseline(bench: Bench, folder: Path) -> Iterator[Result]:
    """Levels once the baseline has settled, and units as their rise over the resting face."""
    rows = shards_in(folder).rows
    is_rest = rows["kind"] == "baseline"
    visits = np.split(np.arange(len(rows)), np.flatnonzero(is_rest)[1:])
    seen = bench.each(partial(_after_rest, folder), visits, "Playing pairs", a_job=100)
    everything = Looks.of(row for visit in seen for row in visit)
    rises = everything.units - everything.units[is_rest][np.cumsum(is_rest) - 1]
    looks = Looks(*(column[~is_rest] for column in vars(everything).values()))
    rises = rises[~is_rest]
    rows = rows[~is_rest]
    people = rows["person"]
    yield from _levels_by_yaw(WITH_BASELINE, rows, looks)
    measure = "Mean action-unit correlation"
    yield from resampled(WITH_BASELINE, measure, mean_correlation, people, rows["units"], rises)
    yield from _chief_units(WITH_BASELINE, people, rows["units"], rises)

    slight = (rows["kind"] == "pain") & (pspi(rows["units"]) < 6) & (rows["levels"][:, 0] > 0)
    chosen = slight | (rows["kind"] == "rest")
    measure = "AUC, slight grimaces against rest"
    columns = slight[chosen], looks.score[chosen]
    yield from resampled(WITH_BASELINE, measure, auc, people[chosen], *columns)


def against_teacher(bench: Bench, folder: Path) -> Iterator[Result]:
    """On the untouched photos that the teacher can read."""
    rows = shards_in(folder).rows
    chosen = np.isin(rows["kind"], UNTOUCHED) & ~np.isnan(rows["units"][:, UNIT["AU4"]])
    looks = look_at_tiles(bench, folder, chosen)
    rows = rows[chosen]
    yield from _chief_units(AGAINST_TEACHER, rows["person"], rows["units"], looks.units)


def _chief_units(data: str, people: Array, truth: Array, given: Array) -> Iterator[Result]:
    for name in CHIEF_UNITS:
        columns = truth[:, [UNIT[name]]], given[:, [UNIT[name]]]
        yield from resampled(data, f"Correlation, {name}", mean_correlation, people, *columns)
