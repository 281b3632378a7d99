"""What is taken to be true of an untouched photo: its action units, and its possible levels."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from painlab.data.shards import FROWN, GRIMACE, LAUGHTER, PHOTO, TENSE
from painlab.synth.photos import Photo
from painlab.synth.teacher import Lesson
from painmodels.arrays import Array
from painmodels.labels import ACTION_UNITS, UNIT

# Unit: its blendshapes, their value at the unit's strongest, and a power. The teacher reads a
# relaxed eye as partly narrowed and partly shut, which the power takes back.
_FROM_BLENDSHAPES = {
    "AU1": ([3], 1.2, 1.5),
    "AU2": ([4, 5], 1.2, 1.5),
    "AU4": ([1, 2], 0.85, 1),
    "AU7": ([19, 20], 0.85, 2),
    "AU10": ([48, 49], 1.2, 1),
    "AU12": ([44, 45], 1.1, 1),
    "AU25": ([34, 35], 0.9, 1),
    "AU26": ([25], 0.7, 1),
    "AU43": ([9, 10], 0.75, 1.5),
}
TAUGHT = [UNIT[name] for name in _FROM_BLENDSHAPES]
"""The units that the teacher reads. It has no AU6 or AU9, and is unreliable on the others."""

# The gap between fully parted lips, as a share of the way from the brows to the upper lip.
_WIDEST_GAP = 0.35
_SMILING = 0.25
_FROWNING_SHARE = 0.03
_TENSE_SHARE = 0.17
_HARD_LAUGH = {"AU12": 0.5, "AU7": 0.45, "AU25": 0.3}


class Look(StrEnum):
    """All but the laugh have lowered brows, tightened eyes and a raised lip or wrinkled nose."""

    GRIMACE = "grimace"
    GRIMACE_TEETH = "grimace_teeth"
    SCREAM = "scream"
    LAUGH = "laugh"


@dataclass(frozen=True)
class Label:
    """A FairFace photo, model-labelled by its look alone. Most grimaces squint, shout or sing."""

    file: str
    expression: Look
    strong: bool
    held_out: bool


def _read_labels() -> Iterator[Label]:
    table = Path(__file__).with_name("expression_labels.csv")
    with table.open(newline="", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            strong = row["strong"] == "true"
            held_out = row["held_out"] == "true"
            yield Label(row["file"], Look(row["expression"]), strong, held_out)


LABELS = {label.file: label for label in _read_labels()}


@dataclass(frozen=True)
class Natural:
    """A photo with a face, and its labels."""

    photo: Photo
    landmarks: Array
    units: Array
    """NaN where the teacher does not know."""
    kind: str = PHOTO
    levels: tuple[int, int] = (0, 0)
    """The lowest and the highest that it may have."""


def taught_units(lesson: Lesson) -> Array:
    """Returns the teacher's blendshapes as action units, with NaN for those that it lacks."""
    units = np.full(len(ACTION_UNITS), np.nan, np.float32)
    for name, (shapes, strongest, power) in _FROM_BLENDSHAPES.items():
        units[UNIT[name]] = (lesson.blendshapes[shapes].mean() / strongest) ** power
    # Its blendshape sees only a lowered lip, but lips part in other ways too.
    points = lesson.landmarks
    gap = np.linalg.norm(points[62] - points[66]) / np.linalg.norm(points[27] - points[51])
    units[UNIT["AU25"]] = (units[UNIT["AU25"]] + gap / _WIDEST_GAP) / 2
    return units.clip(0, 1)


def labelled(lessons: Sequence[tuple[Photo, Lesson]]) -> list[Natural]:
    """Labels the photos, leaving out those whose model-given label is kept for measuring."""
    fronts = {
        (photo.person, photo.expression): taught_units(lesson)
        for photo, lesson in lessons
        if photo.view == "front"
    }
    naturals = []
    for photo, lesson in lessons:
        label = LABELS.get(photo.person)
        if label and label.held_out:
            continue
        units = taught_units(lesson)
        if photo.view.endswith("profile"):
            units = fronts.get((photo.person, photo.expression), units)
        naturals.append(_with_label(Natural(photo, lesson.landmarks, units), label))
    return _with_frowns(naturals)


def _with_label(natural: Natural, label: Label | None) -> Natural:
    if label is None:
        laughs = all(natural.units[UNIT[name]] > least for name, least in _HARD_LAUGH.items())
        return replace(natural, kind=LAUGHTER) if laughs else natural
    if label.expression is Look.LAUGH:
        return replace(natural, kind=LAUGHTER)
    return replace(natural, kind=GRIMACE, levels=(2, 3) if label.strong else (1, 2))


def _with_frowns(naturals: list[Natural]) -> list[Natural]:
    """Counts the hardest frowns as low pain, and leaves the next hardest undecided.

    They are ranked within each age and sex, as the teacher takes a heavy brow for a lowered one.
    """
    peers = defaultdict(list)
    for index, natural in enumerate(naturals):
        if natural.photo.groups and not np.isnan(natural.units[UNIT["AU4"]]):
            peers[natural.photo.groups[:2]].append(index)
    for members in peers.values():
        serious = [index for index in members if _is_serious(naturals[index])]
        serious.sort(key=lambda index: -_frown(naturals[index].units))
        wanted = round(_FROWNING_SHARE * len(members))
        for index in serious[: int(_TENSE_SHARE * len(members))]:
            if wanted and not _looks_down(naturals[index].landmarks):
                wanted -= 1
                naturals[index] = replace(naturals[index], kind=FROWN, levels=(1, 1))
            else:
                naturals[index] = replace(naturals[index], kind=TENSE, levels=(0, 1))
    return naturals


def _is_serious(natural: Natural) -> bool:
    return natural.kind == PHOTO and natural.units[UNIT["AU12"]] < _SMILING


def _looks_down(landmarks: Array) -> bool:
    """Whether the head is bowed, which the teacher takes for lowered brows and narrowed eyes."""
    *flat, away = landmarks[8] - landmarks[27]
    return bool(away > 0.42 * np.hypot(*flat))


def _frown(units: Array) -> float:
    """Lowered brows and narrowed eyes, and more so with the lips drawn from the teeth."""
    au4, au7, au10, au25 = units[[UNIT["AU4"], UNIT["AU7"], UNIT["AU10"], UNIT["AU25"]]]
    return float(au4 + 0.7 * au7 + 0.5 * au10 + 0.3 * min(au25, 0.5))
