"""Measures on pictures and videos that were not rendered here."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from painlab.data.camera import compressed, grey, noisy
from painlab.evaluation.looks import look_at
from painlab.evaluation.statistics import auc, resampled, share
from painlab.synth.photos import fairface, portraits
from painmodels.arrays import Image
from painmodels.bundle import Result
from painmodels.crop import Box, crop
from painmodels.images import decode
from painmodels.sessions import Sessions
from painwatch.analysis import Analysis, sources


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


def _labelled(folder: Path, *labels: str) -> list[tuple[str, str]]:
    found = [
        (name, f)
        for name in labels
        if (folder / name).is_dir()
        for f in sources([str(folder / name)])[0]
    ]
    if not found:
        raise FileNotFoundError(f"{folder} must hold files in the folders {', '.join(labels)}")
    return found


def labelled_faces(sessions: Sessions, folder: Path) -> Iterator[Result]:
    files = _labelled(folder, "pain", "no_pain")
    pain = np.array([label == "pain" for label, _ in files])
    people = np.array([Path(file).stem.rsplit("_", 1)[0] for _, file in files])

    def pictures() -> Iterator[Image]:
        return (decode(Path(file).read_bytes()) for _, file in files)

    data, rng = "Labelled stills", np.random.default_rng(0)
    plain = look_at(sessions, pictures())
    yield from share(data, "Pain faces given a level", plain.level[pain] > 0)
    yield from share(data, "Other faces given a level", plain.level[~pain] > 0)
    yield from resampled(data, "AUC", auc, people, pain, plain.score)
    changes: dict[str, Callable[[Image, float], Image]] = {
        "at any rotation": lambda picture, _: _turned(picture, rng.uniform(0, 2 * np.pi)),
        "grey": lambda picture, _: grey(picture),
        "dark and noisy": lambda picture, _: noisy(picture, rng, 5, gain=0.2),
        "48 px in 640x480": _in_wide_shot,
        "JPEG quality 10": lambda picture, _: compressed(picture, 10),
    }
    for name, change in changes.items():
        changed = look_at(sessions, map(change, pictures(), plain.side))
        yield from share(data, f"Scored, {name}", changed.scored)
        yield from resampled(data, f"AUC, {name}", auc, people, pain, changed.score)


def labelled_videos(sessions: Sessions, folder: Path) -> Iterator[Result]:
    summaries = []
    for label, file in _labelled(folder, "pain", "no_pain", "no_face"):
        analysis = Analysis(sessions, file)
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
    empty = [n < s.scored for label, s in summaries if label == "no_face" for n in range(s.frames)]
    yield from share(data, "Frames without a face that were scored", empty)


def held_out_portraits(sessions: Sessions, folder: Path) -> Iterator[Result]:
    looks = look_at(sessions, (photo.read() for photo in portraits(folder) if photo.held_out))
    yield from share("Held-out portraits", "Scored", looks.scored)
    yield from share("Held-out portraits", "Given a level", looks.level > 0)


def fairface_adults(sessions: Sessions, folder: Path) -> Iterator[Result]:
    photos = list(fairface(folder, "val"))
    looks, data = (
        look_at(sessions, (photo.read() for photo in photos)),
        "FairFace validation adults",
    )
    groups = np.array([photo.groups for photo in photos])
    members = {"all": np.ones(len(photos), bool)}
    members |= {str(name): column == name for column in groups.T for name in np.unique(column)}
    for name, chosen in members.items():
        yield from share(data, f"Scored, {name}", looks.scored[chosen])
        yield from share(data, f"Given a level, {name}", looks.level[chosen & looks.scored] > 0)
