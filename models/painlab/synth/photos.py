"""The photos of adults that the networks learn from, and that faces are rendered from."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from painlab.datasets import tables
from painmodels.arrays import Image
from painmodels.images import shrunk

OVER_60 = ("60-69", "more than 70")
_ADULTS = {"20-29", "30-39", "40-49", "50-59", *OVER_60}
_FAIRFACE_COLUMNS = ("file", "age", "gender", "race")
_LONDON_EXPRESSIONS = ("neutral", "smiling")
_LONDON_VIEWS = ("front", "left_3quarter", "right_3quarter", "left_profile", "right_profile")
_FIRST_HELD_OUT_IN_LONDON = 124
_LONGEST_SIDE = 800


@dataclass(frozen=True)
class Photo:
    path: Path
    person: str
    held_out: bool
    """Never trained on."""
    groups: tuple[str, ...] = ()
    """Age, sex and ethnic group, where the source gives them."""
    expression: str = ""
    view: str = ""
    """This and the expression are known only in the London set."""

    @property
    def age(self) -> str:
        return self.groups[0].lower() if self.groups else ""

    def read(self) -> Image:
        return read(self.path)


def read(path: Path) -> Image:
    """Returns the picture, no larger than any use of it needs."""
    picture = cv2.imread(str(path))
    if picture is None:
        raise ValueError(f"{path} is not a readable image")
    return shrunk(picture, _LONGEST_SIDE)


def pictures(folder: Path) -> list[Path]:
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in {".jpg", ".jpeg", ".png"})
    if not paths:
        raise FileNotFoundError(f"{folder} holds no JPEG or PNG pictures")
    return paths


def portraits(folder: Path) -> Iterator[Photo]:
    """Files that agree up to the first underscore are one person. One in eight is held out."""
    for path in pictures(folder):
        person = path.stem.split("_")[0]
        yield Photo(path.resolve(), f"{folder.name}/{person}", zlib.crc32(person.encode()) % 8 == 0)


def london(folder: Path) -> Iterator[Photo]:
    """The London set, in folders such as `smiling_left_profile`. People from 124 are held out."""
    for expression in _LONDON_EXPRESSIONS:
        for view in _LONDON_VIEWS:
            for path in pictures(folder / f"{expression}_{view}"):
                number = path.stem.split("_")[0]
                if not number.isdecimal():
                    raise ValueError(f"{path} is not named by a London person's number")
                held_out = int(number) >= _FIRST_HELD_OUT_IN_LONDON
                yield Photo(path.resolve(), f"london/{number}", held_out, (), expression, view)


def fairface(folder: Path, split: str) -> Iterator[Photo]:
    """The adults of FairFace's `train` or `val` part; `val` is held out."""
    table = folder / f"fairface_label_{split}.csv"
    images = next((p.parent.resolve() for p in folder.glob(f"**/{split}") if p.is_dir()), None)
    if images is None:
        raise FileNotFoundError(f"{folder} holds no folder '{split}' of FairFace images")
    for _, row in tables.rows(table, *([column] for column in _FAIRFACE_COLUMNS)):
        file, *groups = (row[column] for column in _FAIRFACE_COLUMNS)
        if groups[0].lower() in _ADULTS:
            yield Photo(images / file, file, split == "val", tuple(groups))
