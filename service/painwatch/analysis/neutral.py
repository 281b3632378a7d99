"""Measures a person's resting face in neutral clips or pictures, to serve as their baseline."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path

from painmodels.sessions import Sessions
from painwatch.analysis.errors import SourceError, reading_from
from painwatch.analysis.footage import Footage
from painwatch.analysis.options import Options
from painwatch.analysis.recording import Analysis
from painwatch.core.reading import Features
from painwatch.core.resting import RestingFace
from painwatch.files import is_media

NO_BASELINE = "no_baseline"
"""The code of an error about a baseline."""

_MOST_FRAMES = 1800


def beside(files: Sequence[str], pattern: str) -> list[tuple[str, ...]]:
    """Returns for each file the images and videos in its folder whose names match `pattern`."""

    @cache
    def in_folder(folder: Path) -> tuple[str, ...]:
        named = [path for path in folder.glob("[!.]*") if fnmatchcase(path.name, pattern)]
        return tuple(sorted(str(path) for path in named if is_media(path)))

    found = [in_folder(Path(file).parent) for file in files]
    for file, neutral in zip(files, found, strict=True):
        if not neutral:
            reason = f"its folder has no image or video named {pattern} for a baseline"
            raise SourceError(file, reason, NO_BASELINE)
    return found


def face_in_files(sessions: Sessions, files: Sequence[str], options: Options) -> RestingFace:
    """Returns the median face of the files. One that has no face in the region is read whole."""
    faces: list[Features] = []
    for file in files:
        with reading_from(file):
            own = _faces(Analysis(sessions, file, options))
            if options.region and not own:
                own = _faces(Analysis(sessions, file, replace(options, region=None)))
        faces += own
    return _median(sessions, faces, ", ".join(files))


def face_in_footage(sessions: Sessions, footage: Footage, options: Options) -> RestingFace:
    """Returns the median face of a caller's frames."""
    return _median(sessions, _faces(Analysis(sessions, footage, options)), "baseline")


def _faces(analysis: Analysis) -> list[Features]:
    seen = (frame.features for frame in analysis.frames())
    return list(islice(filter(None, seen), _MOST_FRAMES))


def _median(sessions: Sessions, faces: list[Features], name: str) -> RestingFace:
    if not faces:
        raise SourceError(name, "a baseline needs one clear face, and this has none", NO_BASELINE)
    face = RestingFace.median_of(faces, sessions.manifest.id)
    if face.is_severe:
        reason = "it reads as severe pain, and as a baseline it would hide all pain"
        raise SourceError(name, reason, NO_BASELINE)
    return face
