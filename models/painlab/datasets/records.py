"""What every reader gives."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from painmodels.arrays import Image
from painmodels.images import BadImageError
from painmodels.labels import LEVELS
from painwatch.camera.video import Video, VideoFrame
from painwatch.files import VIDEOS, read_image

PAIN_LEVELS = tuple(str(level) for level in LEVELS)
ANY_PAIN = ("none", "pain")
SCALES = {"vas": 10, "opr": 5, "sen": 15, "aff": 15}
"""The ratings of a whole recording, each from 0 to this."""
RENDERED = "RENDERED.txt"
"""Marks a tree that only has a data set's layout."""

_FRAMES_A_SECOND = 30


class DataError(ValueError):
    pass


class Part(NamedTuple):
    """The seconds of a video that a label is about. By default, all of them."""

    start: float = 0.0
    end: float = math.inf


@dataclass(frozen=True)
class Recording:
    """One video or a part of it, one image, or the frames of one sequence."""

    subject: str
    name: str
    files: tuple[Path, ...]
    label: int | None = None
    """The class of the whole recording."""
    frame_labels: tuple[int | None, ...] | None = None
    ratings: Mapping[str, float] = field(default_factory=dict)
    pose: str = "frontal"
    frontal: str | None = None
    """The name of the recording that shows the same expression from the front."""
    half: int | None = None
    """The face is in the left (0) or right (1) half of the picture."""
    facs: tuple[Path, ...] = ()
    part: Part = Part()  # noqa: RUF009  (immutable)

    @property
    def is_video(self) -> bool:
        return self.files[0].suffix.lower() in VIDEOS

    def frames(self) -> Iterator[VideoFrame]:
        """Yields every frame of its files, also those outside its `part`."""
        if self.is_video:
            yield from Video(str(self.files[0].resolve())).frames()
            return
        for number, file in enumerate(self.files):
            yield VideoFrame(number / _FRAMES_A_SECOND, partial(self._read, file))

    def _read(self, file: Path) -> Image:
        picture = read_image(file)
        if not picture.any():
            raise BadImageError("bad_image", "the image is all black")
        if self.half is None:
            return picture
        width = picture.shape[1] // 2
        return picture[:, self.half * width : (self.half + 1) * width]


@dataclass
class Dataset:
    kind: str
    folder: Path
    classes: tuple[str, ...]
    recordings: list[Recording] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """What could not be used, by file, and why."""
    published: bool = False
    """Whether it has the size of the set that the papers used."""
    subject_names: dict[str, str] = field(default_factory=dict)
    """As the table first spells each subject."""
    understood: list[str] = field(default_factory=list)
    """How its table was read, in words."""

    @property
    def is_rendered(self) -> bool:
        """Whether it only has the layout of its kind."""
        return (self.folder / RENDERED).exists()

    @property
    def title(self) -> str:
        """What a report calls it."""
        name = f"{self.kind} ({self.folder.resolve().name})"
        return f"Rendered faces in the layout of {name}" if self.is_rendered else name

    def name_of(self, subject: str) -> str:
        """Returns a subject as the user wrote it."""
        return self.subject_names.get(subject, subject)

    def path_of(self, recording: Recording) -> str:
        """Returns where a recording is within the folder: its file, or its frames' folder."""
        path = recording.files[0] if len(recording.files) == 1 else recording.files[0].parent
        return path.relative_to(self.folder).as_posix()

    def leave_out(self, path: Path, why: object) -> None:
        inside = path.is_relative_to(self.folder)
        name = (path.relative_to(self.folder) if inside else path).as_posix()
        self.problems.setdefault(name, str(why))


def files_in(folder: Path, suffixes: set[str]) -> list[Path]:
    """Recursively, in any letter case, without hidden files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
