"""Has every photo looked at once, and keeps what was seen in a file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from painlab.synth.photos import Photo
from painlab.synth.teacher import BLENDSHAPES, Lesson, Teacher
from painlab.workers import spread
from painmodels.arrays import Image
from painmodels.batching import run_alone
from painmodels.bundle import Bundle
from painmodels.crop import LANDMARKS
from painmodels.faces import find_faces
from painmodels.picture import Picture
from painmodels.sessions import Sessions

_PHOTOS_A_JOB = 1000
_NO_FACE = Lesson(np.full((LANDMARKS, 3), np.nan), np.full(BLENDSHAPES, np.nan))


def lessons(
    photos: Sequence[Photo], teacher: Path, bundle: Bundle, cache: Path
) -> list[tuple[Photo, Lesson]]:
    """Returns the photos that show a face, each with its landmarks and blendshapes.

    The teacher cannot read a profile. There `bundle` finds the landmarks, and their depth and the
    blendshapes are NaN.
    """
    known = _read(cache)
    new = [photo for photo in photos if str(photo.path) not in known]
    jobs = [new[start : start + _PHOTOS_A_JOB] for start in range(0, len(new), _PHOTOS_A_JOB)]
    for found in spread(partial(_look_at, teacher, bundle), jobs, "Labelling photos"):
        known |= found
        _write(cache, known)
    pairs = [(photo, known[str(photo.path)]) for photo in photos]
    return [(photo, lesson) for photo, lesson in pairs if np.isfinite(lesson.landmarks[0, 0])]


def _look_at(folder: Path, bundle: Bundle, photos: Sequence[Photo]) -> dict[str, Lesson]:
    teacher = Teacher(folder)
    sessions = Sessions(bundle, "cpu")
    found = {}
    for photo in photos:
        picture = photo.read()
        lesson = None
        if not photo.view.endswith("profile"):
            lesson = teacher.look(picture)
        found[str(photo.path)] = lesson or _side_view(sessions, picture)
    return found


def _side_view(sessions: Sessions, picture: Image) -> Lesson:
    search = find_faces(Picture.of(picture), sessions.manifest.crop_size, turns=(0,))
    faces = run_alone(sessions.run, search)
    if len(faces) != 1 or faces[0].hidden:
        return _NO_FACE
    landmarks = np.column_stack([faces[0].landmarks, np.full(LANDMARKS, np.nan)])
    return Lesson(landmarks, _NO_FACE.blendshapes)


def _read(cache: Path) -> dict[str, Lesson]:
    if not cache.exists():
        return {}
    with np.load(cache) as stored:
        found = map(Lesson, stored["landmarks"], stored["blendshapes"])
        return dict(zip(stored["paths"], found, strict=True))


def _write(cache: Path, known: dict[str, Lesson]) -> None:
    landmarks = np.array([lesson.landmarks for lesson in known.values()], np.float32)
    blendshapes = np.array([lesson.blendshapes for lesson in known.values()], np.float32)
    cache.parent.mkdir(parents=True, exist_ok=True)
    unfinished = cache.with_suffix(".part")
    with unfinished.open("wb") as file:
        np.savez(file, paths=list(known), landmarks=landmarks, blendshapes=blendshapes)
    unfinished.replace(cache)
