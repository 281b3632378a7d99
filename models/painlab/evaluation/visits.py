"""Measures whose face is scored when rooms hold other faces, on people who were held out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from painlab.data.shards import UNTOUCHED, Shards, read_tables
from painlab.evaluation.bench import Bench, shards_in
from painlab.evaluation.plots import PLOTS, Cast, Plot
from painlab.evaluation.rooms import Key, Room, Wears
from painlab.evaluation.statistics import resampled, share
from painmodels.arrays import Array
from painmodels.bundle import Result
from painmodels.crop import Box
from painmodels.sessions import Sessions
from painwatch.monitor.offline import OfflineBed

RENDERED = "Rooms with rendered heads"
REAL = "Rooms with the London set's heads"

_RATE = 5
_ROLLS = (0.0, 1.5, 0.4, -1.3)
_SAME_HEAD = 0.4
# The eyes of a head that is this near to one in front of it, in their mean size, may be hidden.
_HIDDEN_WITHIN_HEADS = 0.95


@dataclass(frozen=True)
class Scene:
    """One plot with one cast, which is given as rows of the tiles in `folder`."""

    plot: str
    folder: Path
    patient: tuple[int, ...]
    other: tuple[int, ...]
    seed: int


class Outcome(NamedTuple):
    wrong_seconds: float
    """In which another face was scored, from when the patient was first in view."""
    abstained_seconds: float
    """In which the patient's face was in full view, and no face was scored."""
    asked: bool


def _box(key: Key) -> Box:
    return Box(key.x, key.y, key.side)


def _is_in_full_view(plot: Plot, patient: Key) -> bool:
    in_front = filter(None, (figure.key_at(patient.at) for figure in plot.in_front))
    is_hidden = any(_box(key).distance(_box(patient)) < _HIDDEN_WITHIN_HEADS for key in in_front)
    return not is_hidden and patient.wears is not Wears.FLANNEL


def _is_on_patient(plot: Plot, box: Box, at: float) -> bool:
    """Whether a box fits the patient's head, and does so better than any head in front."""

    def miss(key: Key) -> float:
        return box.distance(_box(key)) + abs(float(np.log(box.side / key.side)))

    patient = plot.patient.key_at(at)
    if patient is None or box.distance(_box(patient)) > _SAME_HEAD:
        return False
    in_front = filter(None, (figure.key_at(at) for figure in plot.in_front))
    return all(miss(patient) < miss(key) for key in in_front)


def play(sessions: Sessions, scene: Scene) -> Outcome:
    """Plays one scene as a stay."""
    shards = shards_in(scene.folder)
    people = ([shards[row] for row in rows] for rows in (scene.patient, scene.other))
    plot = PLOTS[scene.plot](Cast(next(people), next(people), _ROLLS[scene.seed % len(_ROLLS)]))
    figures = (*plot.behind, plot.patient, *plot.in_front)
    room = Room(scene.seed)
    bed = OfflineBed(sessions)
    wrong_frames = 0
    abstained_frames = 0
    asked = False
    for at in (np.arange(plot.seconds * _RATE) / _RATE).tolist():
        _, seen = bed.see(room.picture(figures, at, at >= plot.infrared_from), at)
        patient = plot.patient.key_at(at)
        if seen.box and at >= plot.patient.keys[0].at:
            wrong_frames += not _is_on_patient(plot, seen.box, at)
        elif patient:
            abstained_frames += _is_in_full_view(plot, patient)
        asked |= bed.state.has_face_in_question
    return Outcome(wrong_frames / _RATE, abstained_frames / _RATE, asked)


def _rows_by_person(shards: Shards, chosen: Array) -> list[tuple[int, ...]]:
    rows = defaultdict(list)
    for row in np.flatnonzero(chosen).tolist():
        rows[shards.rows["person"][row]].append(row)
    return [tuple(own) for own in rows.values()]


def _casts(held_out: Path) -> Iterator[tuple[str, Path, list[tuple[int, ...]]]]:
    """Yields each sort of head that the folder has, with where it is and its people's rows."""
    if read_tables(held_out / "turns"):
        turns = shards_in(held_out / "turns")
        yield RENDERED, held_out / "turns", _rows_by_person(turns, np.ones(len(turns), bool))
    photos = shards_in(held_out)
    is_london = np.char.startswith(photos.rows["person"], "london/")
    is_untouched = np.isin(photos.rows["kind"], UNTOUCHED)
    yield REAL, held_out, _rows_by_person(photos, is_london & is_untouched)


def scenes(held_out: Path) -> Iterator[tuple[str, Scene]]:
    """Yields every plot for every person, whose visitor is the person before them."""
    for data, folder, people in _casts(held_out):
        if len(people) < 2:
            continue
        for (seed, rows), plot in product(enumerate(people), PLOTS):
            yield data, Scene(plot, folder, rows, people[seed - 1], seed)


def whose_face(bench: Bench, held_out: Path) -> Iterator[Result]:
    """Plays the scenes, and measures each plot's mean seconds on the wrong face and on none."""
    planned = list(scenes(held_out))
    outcomes = bench.each(play, [scene for _, scene in planned], "Playing rooms", a_job=11)
    grouped = defaultdict(list)
    for (data, scene), outcome in zip(planned, outcomes, strict=True):
        grouped[data, scene.plot].append(outcome)
    for (data, plot), own in grouped.items():
        wrong, abstained, asked = np.array(own).T
        people = np.arange(len(own))
        yield from resampled(data, f"Seconds on the wrong face, {plot}", np.mean, people, wrong)
        yield from resampled(data, f"Seconds abstained, {plot}", np.mean, people, abstained)
        yield from share(data, f"A nurse is asked, {plot}", asked)
