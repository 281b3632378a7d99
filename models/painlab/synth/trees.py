"""Lays rendered people out as each data set is laid out, to try its reader and recipes."""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data.camera import at_night, grey, noisy
from painlab.data.episodes import Take, bout, play, takes
from painlab.data.shards import Shards
from painlab.datasets import biovid, stills, unbc
from painlab.datasets.records import PAIN_LEVELS, RENDERED, SCALES
from painmodels.arrays import Array, Image
from painmodels.labels import UNIT, pspi

# There are no rendered emotions, so each code gets the key frame that is most like it.
_STAND_INS = ("yawn", "other", "pain", "laugh", "rest", "sleep", "speech")


@dataclass(frozen=True)
class _Camera:
    rate: int
    """Frames a second."""
    see: Callable[[Image, Generator], Image]


_CAMERAS = {"plain": _Camera(25, partial(noisy, sigma=2)), "night": _Camera(10, at_night)}


@dataclass(frozen=True)
class _Person:
    number: int
    shards: Shards
    take: Take
    rng: Generator
    seconds: float
    camera: _Camera

    def picture(self, key: int, size: tuple[int, int] = (320, 240)) -> Image:
        head = cv2.resize(self.shards[self.take.rows[key]].picture, (min(size), min(size)))
        x, y = ((side - min(size)) // 2 for side in size)
        return self.camera.see(cv2.copyMakeBorder(head, y, y, x, x, cv2.BORDER_REPLICATE), self.rng)

    def peak(self, kind: str) -> int:
        return int(self.take.frames(kind)[-1])

    def sequence(self, vas: float) -> Array:
        times = np.arange(self.seconds * self.camera.rate) / self.camera.rate
        grimaces = bout(self.rng, self.seconds - 0.5, vas) if vas else []
        # Centring each video, as the paper does, would erase one that is held from end to end.
        while grimaces and grimaces[0].start < 0:
            grimaces = bout(self.rng, self.seconds - 0.5, vas)
        return play(self.take, times, self.rng, grimaces)[0]

    def film(self, path: Path, vas: float) -> None:
        video = cv2.VideoWriter(
            str(_made(path)), cv2.VideoWriter.fourcc(*"mp4v"), self.camera.rate, (320, 240)
        )
        for key in self.sequence(vas):
            video.write(self.picture(key))
        video.release()


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _unbc(folder: Path, person: _Person, count: int) -> Iterator[list[str]]:
    subject = f"{person.number + 100}-rr{person.number + 100}" if person.number else unbc.UNSEEN
    for number in range(count):
        sequence = f"{subject[4:]}t{number + 1}aaaff"
        vas = int(person.rng.integers(1, 11)) * (number % 4 != 0)
        for scale, most in SCALES.items():
            label = folder / "Sequence_Labels" / scale.upper() / subject / f"{sequence}.txt"
            _made(label).write_text(f"   {round(vas * most / 10):.7e}\n")
        for frame, key in enumerate(person.sequence(vas), 1):
            name, units = f"{subject}/{sequence}/{sequence}{frame:03}", person.shards.rows["units"]
            cv2.imwrite(str(_made(folder / "Images" / f"{name}.png")), person.picture(key))
            coded = np.rint(5 * units[person.take.rows[key]]) / 5
            coded[UNIT["AU43"]] = coded[UNIT["AU43"]] > 0.7
            rows = [(int(u[2:]), 5 * coded[UNIT[u]]) for u in unbc.CODED if coded[UNIT[u]]]
            facs = "".join(f"   {u:.7e}   {level:.7e}   {0:.7e}   {0:.7e}\n" for u, level in rows)
            for kind, text in (("PSPI", f"   {pspi(coded):.7e}\n"), ("FACS", facs)):
                _made(folder / "Frame_Labels" / kind / f"{name}_facs.txt").write_text(text)
    yield from ()


def _biovid(folder: Path, person: _Person, count: int) -> Iterator[list[str]]:
    subject = f"{100_000 + person.number}_w_40"
    for number in range(count):
        index = number % len(biovid.LEVEL_OF)
        name = f"{subject}-{list(biovid.LEVEL_OF)[index]}-{number:03}"
        person.film(folder / "video" / subject / f"{name}.mp4", (0, 2.5, 5, 6, 9)[index])
        yield [*map(str, (person.number, subject, index, name.split("-")[1], number, name))]


def _own(folder: Path, person: _Person, count: int) -> Iterator[list[str]]:
    for number in range(count):
        vas, file = (
            int(person.rng.integers(1, 11)) * (number % 4 != 0),
            f"P{person.number}/{number}.mp4",
        )
        person.film(folder / file, vas)
        level = PAIN_LEVELS[np.searchsorted((0, 4, 7), vas)]
        yield [file, f"P{person.number}", level, str(vas)]


def _kdef(folder: Path, person: _Person, _: int) -> Iterator[list[str]]:
    """The poses other than S are only squeezed and mirrored."""
    subject = f"A{'FM'[person.number % 2]}{person.number // 2 + 1:02}"
    for code, kind in zip(stills.KDEF_CODES, _STAND_INS, strict=True):
        for pose, squeeze in (("FL", 0.7), ("HL", 0.85), ("S", 1), ("HR", 0.85), ("FR", 0.7)):
            head = cv2.resize(person.picture(person.peak(kind), (280, 380)), None, fx=squeeze, fy=1)
            path = _made(folder / subject / f"{subject}{code}{pose}.JPG")
            cv2.imwrite(str(path), cv2.flip(head, 1) if "R" in pose else head)
    yield from ()


def _jaffe(folder: Path, person: _Person, _: int) -> Iterator[list[str]]:
    subject = "".join(chr(ord("A") + letter) for letter in divmod(person.number, 26))
    for code, kind in zip(stills.JAFFE_CODES, _STAND_INS, strict=True):
        for n in (1, 2, 3):
            picture = grey(person.picture(person.peak(kind), (256, 256)))[..., 0]
            cv2.imwrite(str(folder / f"{subject}.{code}{n}.{person.number + 1}.tiff"), picture)
    yield from ()


def _synpain(folder: Path, person: _Person, _: int) -> Iterator[list[str]]:
    for label, kind in (("Pain", "pain"), ("NoPain", "laugh")):
        pair = [person.picture(person.peak(each), (256, 256)) for each in ("rest", kind)]
        cv2.imwrite(str(folder / f"{1000 + person.number}_{label}_woman_Old.jpg"), np.hstack(pair))
    yield from ()


_LAYOUTS = {each.__name__[1:]: each for each in (_unbc, _biovid, _kdef, _jaffe, _synpain, _own)}
_SAMPLES = "subject_id subject_name class_id class_name sample_id sample_name"
_TABLES = {
    "biovid": ("starting_point/samples.csv", "\t", _SAMPLES),
    "own": ("labels.csv", ",", "file subject level vas"),
}


def write_tree(
    kind: str,
    source: Path,
    folder: Path,
    people: int,
    sequences: int = 8,
    seconds: float = 6,
    look: str = "plain",
) -> None:
    """`source` is a folder of takes, and `look` names the camera. No person comes twice."""
    if look not in _CAMERAS:
        raise ValueError(f"There is no look {look!r}; choose from {', '.join(_CAMERAS)}")
    if kind not in _LAYOUTS:
        raise ValueError(f"There is no layout {kind!r}; choose from {', '.join(_LAYOUTS)}")
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty")
    shards, rng = Shards(source), np.random.default_rng(0)
    distinct = {shards.rows["person"][take.rows[0]]: take for take in takes(shards)}
    _made(folder / RENDERED).write_text(f"Rendered faces in the layout of {kind}: not that data.\n")
    rows: list[list[str]] = []
    for number, take in enumerate(islice(distinct.values(), people)):
        person = _Person(number, shards, take, rng, seconds, _CAMERAS[look])
        rows += _LAYOUTS[kind](folder, person, sequences)
    if kind in _TABLES:
        name, separator, header = _TABLES[kind]
        with _made(folder / name).open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([header.split(), *rows])
