"""Measures on pictures and videos that were not rendered here."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from painlab.data.camera import compressed, grey, noisy
from painlab.evaluation.bench import Bench
from painlab.evaluation.looks import look_at, look_at_photos
from painlab.evaluation.statistics import auc, resampled, share
from painlab.synth.natural import LABELS, Look
from painlab.synth.photos import OVER_60, fairface, portraits
from painmodels.arrays import Array, Image
from painmodels.bundle import Result
from painmodels.crop import Box, crop
from painwatch.analysis import Analysis
from painwatch.files import read_image, sources

STILLS = "Held-out natural stills, with no baseline"
GRIMACES = "Model-labelled grimaces given a level"
OLDER = "Photos of people over 60 given a level"


def _turned(picture: Image, angle: float) -> Image:
    rows, columns = picture.shape[:2]
    side = int(np.hypot(rows, columns))
    return crop(picture, Box(columns / 2, rows / 2, side, angle), side, cv2.BORDER_CONSTANT)


def _in_wide_shot(picture: Image, head: float) -> Image:
    shrink = 48 / (head if np.isfinite(head) else min(picture.shape[:2]) / 2)
    small = cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)[
        :400, :500
    ]
    shot = np.full((480, 640, 3), 140, np.uint8)
    shot[60 : 60 + small.shape[0], 100 : 100 + small.shape[1]] = small
    return compressed(shot, 85)


def labelled_files(folder: Path, *labels: str) -> list[tuple[str, str]]:
    found = [
        (name, f)
        for name in labels
        if (folder / name).is_dir()
        for f in sources([str(folder / name)])[0]
    ]
    if not found:
        raise FileNotFoundError(f"{folder} must hold files in the folders {', '.join(labels)}")
    return found


def labelled_faces(bench: Bench, folder: Path) -> Iterator[Result]:
    files = labelled_files(folder, "pain", "no_pain")
    pain = np.array([label == "pain" for label, _ in files])
    people = np.array([Path(file).stem.rsplit("_", 1)[0] for _, file in files])

    def pictures() -> Iterator[Image]:
        return (read_image(Path(file)) for _, file in files)

    data, rng = "Labelled stills", np.random.default_rng(0)
    plain = look_at(bench.sessions, pictures())
    yield from share(data, "Pain faces given a level", plain.level[pain] > 0, people[pain])
    yield from share(data, "Other faces given a level", plain.level[~pain] > 0, people[~pain])
    yield from resampled(data, "AUC", auc, people, pain, plain.score)
    changes: dict[str, Callable[[Image, float], Image]] = {
        "at any rotation": lambda picture, _: _turned(picture, rng.uniform(0, 2 * np.pi)),
        "grey": lambda picture, _: grey(picture),
        "dark and noisy": lambda picture, _: noisy(picture, rng, 5, gain=0.2),
        "48 px in 640x480": _in_wide_shot,
        "JPEG quality 10": lambda picture, _: compressed(picture, 10),
    }
    for name, change in changes.items():
        changed = look_at(bench.sessions, map(change, pictures(), plain.side))
        yield from share(data, f"Scored, {name}", changed.scored, people)
        yield from resampled(data, f"AUC, {name}", auc, people, pain, changed.score)


def labelled_videos(bench: Bench, folder: Path) -> Iterator[Result]:
    summaries = []
    for label, file in labelled_files(folder, "pain", "no_pain", "no_face"):
        analysis = Analysis(bench.sessions, file)
        for _ in analysis:
            pass
        summaries.append((label, analysis.summary))
    data = "Labelled videos"
    pain = [len(s.alarms) == 1 and (s.vas or 0) >= 3 for label, s in summaries if label == "pain"]
    yield from share(data, "Pain videos with one alarm and VAS 3 or more", pain)
    yield from share(
        data, "Other videos with an alarm", [bool(s.alarms) for k, s in summaries if k != "pain"]
    )
    half = [2 * s.scored >= s.frames for label, s in summaries if label != "no_face"]
    yield from share(data, "Videos of a face with half their frames scored", half)
    empty = [s.scored > 0 for label, s in summaries if label == "no_face"]
    yield from share(data, "Videos without a face with any frame scored", empty)


def held_out_portraits(bench: Bench, folder: Path) -> Iterator[Result]:
    looks = look_at_photos(bench, [photo for photo in portraits(folder) if photo.held_out])
    yield from share(STILLS, "Portraits scored", looks.scored)
    yield from share(STILLS, "Portraits given a level", looks.level > 0)


def group_members(groups: Sequence[tuple[str, ...]]) -> dict[str, Array]:
    """Says who is in each age, sex and ethnic group. A person whose are not known is in `all`."""
    members = {
        "all": np.ones(len(groups), bool),
        "over 60": np.array([bool(own) and own[0].lower() in OVER_60 for own in groups]),
    }
    named = sorted({(place, name) for own in groups for place, name in enumerate(own)})
    return members | {name: np.array([name in own for own in groups]) for _, name in named}


def fairface_adults(bench: Bench, folder: Path) -> Iterator[Result]:
    """FairFace's validation adults, and the model-labelled photos that were held out."""
    adults = list(fairface(folder, "val"))
    held_out = {file for file, label in LABELS.items() if label.held_out}
    labelled = [
        photo for photo in (*fairface(folder, "train"), *adults) if photo.person in held_out
    ]
    laughs = np.array([LABELS[photo.person].expression is Look.LAUGH for photo in labelled], bool)
    given = look_at_photos(bench, labelled).level > 0
    yield from share(STILLS, GRIMACES, given[~laughs])
    yield from share(STILLS, "Model-labelled hard laughs given a level", given[laughs])

    others = [photo for photo in adults if photo.person not in held_out]
    looks = look_at_photos(bench, others)
    members = group_members([photo.groups for photo in others])
    yield from share(STILLS, OLDER, looks.level[members["over 60"] & looks.scored] > 0)
    data = "FairFace validation adults"
    for name, chosen in members.items():
        yield from share(data, f"Scored, {name}", looks.scored[chosen])
        yield from share(data, f"Given a level, {name}", looks.level[chosen & looks.scored] > 0)
