"""What every reader gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from painmodels.arrays import Image
from painmodels.images import BadImageError
from painmodels.labels import LEVELS
from painwatch.camera.video import Video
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


@dataclass(frozen=True)
class Recording:
    """One video, one image, or the frames of one sequence."""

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

    @property
    def is_video(self) -> bool:
        return self.files[0].suffix.lower() in VIDEOS

    def pictures(self) -> Iterator[tuple[float, Image | Exception]]:
        """Each frame with its seconds from the start, or why its file cannot be read."""
        if self.is_video:
            yield from Video(str(self.files[0].resolve()))
            return
        for number, file in enumerate(self.files):
            picture: Image | Exception
            try:
                picture = self._read(file)
            except (BadImageError, OSError) as error:
                picture = error
            yield number / _FRAMES_A_SECOND, picture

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
