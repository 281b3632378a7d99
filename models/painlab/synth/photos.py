"""The photos that faces are rendered from: adults who are taken to be free of pain."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from painlab.datasets import tables
from painmodels.arrays import Array, Image

_ADULTS = {"20-29", "30-39", "40-49", "50-59", "60-69", "more than 70"}
_FAIRFACE_COLUMNS = ("file", "age", "gender", "race")


@dataclass(frozen=True)
class Photo:
    path: Path
    person: str
    held_out: bool
    """Never trained on."""
    groups: tuple[str, ...] = ()
    """Age, sex and ethnic group, where the source gives them."""

    @property
    def age(self) -> str:
        return self.groups[0].lower() if self.groups else ""

    def read(self) -> Image:
        return read(self.path)


def read(path: Path) -> Image:
    picture = cv2.imread(str(path))
    if picture is None:
        raise ValueError(f"{path} is not a readable image")
    return picture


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


def label(photos: Sequence[Photo], teacher_folder: Path, cache: Path) -> list[tuple[Photo, Array]]:
    """The photos on which the teacher finds a face, with its landmarks. Kept in `cache`."""
    from painlab.synth.teacher import Teacher

    known: dict[str, Array] = {}
    if cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["paths"], stored["landmarks"], strict=True))
    if new := [photo for photo in photos if str(photo.path) not in known]:
        teacher = Teacher(teacher_folder)
        for photo in track(new, "Finding landmarks"):
            found = teacher.landmarks(photo.read())
            known[str(photo.path)] = np.full((68, 3), np.nan) if found is None else found
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, paths=list(known), landmarks=np.array(list(known.values()), np.float32))
    return [(p, known[str(p.path)]) for p in photos if np.isfinite(known[str(p.path)]).all()]
