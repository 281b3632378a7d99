"""Fills a data folder, a shard at a time. Run again, it makes only the shards that are missing.

landmarks.npz            the teacher's landmarks on every photo
train/, held_out/        tiles: photos-N, older, surroundings, grimaces, decoys-SEED, faces-SEED-N
train/takes/, held_out/takes/   key frames that sequences are played from
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from rich.progress import track

from painlab.data.shards import WIDE, Tile, write_shard
from painlab.synth import photos as sources
from painlab.synth.clips import render_clips
from painlab.synth.decoys import decoy_tiles, scene_tiles
from painlab.synth.grimaces import GRIMACING, HELD_OUT, grimace_tiles
from painlab.synth.photos import Photo
from painlab.synth.stills import EXPRESSIONS_A_VISIT, back_of_head, photo_tile, rendered_tiles
from painlab.synth.studio import Studio
from painlab.synth.takes import take_tiles
from painmodels.arrays import Array
from painmodels.bundle import Bundle
from painmodels.crop import Box
from painmodels.images import shrunk
from painmodels.sessions import Sessions

_PHOTOS_A_SHARD = 2000
_VISITS_A_SHARD = 200
_TAKES_A_SHARD = 50
# Wards are old and FairFace is young, and it is lined faces that are mistaken for pain.
_OLDER_AGAIN = {"60-69": 2, "more than 70": 6}
_HELD_OUT_FACES = 6000
_HELD_OUT_TAKES = 150

Labelled = Sequence[tuple[Photo, Array]]


@dataclass(frozen=True)
class Ingredients:
    rig: Path
    teacher: Path
    portraits: Sequence[Path]
    fairface: Path | None = None
    scenes: Sequence[Path] = ()
    """Folders of photos without people."""

    def photos(self, cache: Path) -> Labelled:
        found = [photo for folder in self.portraits for photo in sources.portraits(folder)]
        if self.fairface:
            for split in ("train", "val"):
                found += sources.fairface(self.fairface, split)
        return sources.label(found, self.teacher, cache)


def pain_free(photos: Labelled, held_out: bool) -> Labelled:
    """Selects one split's photos, leaving out grimaces and the labelled ones kept for measuring."""
    left_out = GRIMACING | HELD_OUT
    return [
        (photo, points)
        for photo, points in photos
        if photo.held_out == held_out and photo.person not in left_out
    ]


def _portions(total: int, each: int) -> list[int]:
    return [min(each, total - start) for start in range(0, total, each)]


def _surroundings(photos: Labelled) -> Iterator[Tile]:
    rng = np.random.default_rng(0)
    for photo, landmarks in photos:
        if not photo.groups:
            yield photo_tile(photo, landmarks, WIDE)
            yield from scene_tiles(
                photo.person, photo.read(), Box.around(landmarks[:, :2]), rng, 60
            )


def _decoys(
    sessions: Sessions, photos: Labelled, scenes: Sequence[Path], seed: int
) -> Iterator[Tile]:
    rng = np.random.default_rng(seed)
    for path in (path for folder in scenes for path in sources.pictures(folder)):
        picture = shrunk(sources.read(path), 800)
        views = 1 if max(picture.shape) < 600 else 8
        yield from scene_tiles("scene", picture, None, rng, views)
        for _ in range(views):
            yield from decoy_tiles(sessions, "scene", picture, None, rng)
    for photo, landmarks in photos:
        if not photo.groups or rng.random() < 0.03:
            picture, face = photo.read(), Box.around(landmarks[:, :2])
            for _ in range(1 if photo.groups else 6):
                yield from decoy_tiles(sessions, photo.person, picture, face, rng)


def _grimaces(studio: Studio, photos: Labelled) -> Iterator[Tile]:
    rng = np.random.default_rng(0)
    for photo, landmarks in [each for each in photos if each[0].person in GRIMACING] * 4:
        yield from grimace_tiles(photo.person, studio.actor(photo, landmarks, rng), rng)


def _faces(studio: Studio, photos: Labelled, visits: int, seed: int) -> Iterator[Tile]:
    rng = np.random.default_rng(seed)
    for person, actor in islice(studio.cast(photos, rng), visits):
        yield from rendered_tiles(person, actor, rng)
        if rng.random() < 0.1:
            yield back_of_head(person, actor, rng)


def _takes(studio: Studio, photos: Labelled, count: int, seed: int) -> Iterator[Tile]:
    rng = np.random.default_rng(seed)
    for person, actor in islice(studio.cast(photos, rng, teeth=False), count):
        yield from take_tiles(person, actor, rng)


def build(
    ingredients: Ingredients, folder: Path, faces: int, people: int, seed: int, bundle: Bundle
) -> None:
    """Renders `faces` stills and `people` people's takes, and a smaller held-out set of each.

    Decoys are what `bundle` mistakes for faces.
    """
    labelled = ingredients.photos(folder / "landmarks.npz")
    studio = Studio(ingredients.rig)
    for split, held_out in (("train", False), ("held_out", True)):
        photos = pain_free(labelled, held_out)
        if not photos:
            raise ValueError(f"No photo with a face falls in the {split} set: give more portraits")
        jobs: dict[Path, Iterator[Tile]] = {}
        for n, start in enumerate(range(0, len(photos), _PHOTOS_A_SHARD)):
            chosen = photos[start : start + _PHOTOS_A_SHARD]
            jobs[folder / split / f"photos-{n:03}.npy"] = (photo_tile(*each) for each in chosen)
        jobs[folder / split / "surroundings.npy"] = _surroundings(photos)
        if not held_out:
            decoys = _decoys(Sessions(bundle), photos, ingredients.scenes, seed)
            jobs[folder / split / f"decoys-{seed}.npy"] = decoys
            older = [each for each in photos for _ in range(_OLDER_AGAIN.get(each[0].age, 0))]
            jobs[folder / split / "older.npy"] = (photo_tile(*each) for each in older)
            jobs[folder / split / "grimaces.npy"] = _grimaces(studio, labelled)
        visits = -(-(min(faces, _HELD_OUT_FACES) if held_out else faces) // EXPRESSIONS_A_VISIT)
        for n, count in enumerate(_portions(visits, _VISITS_A_SHARD)):
            name = f"{split}/faces-{seed}-{n:03}.npy"
            jobs[folder / name] = _faces(studio, photos, count, zlib.crc32(name.encode()))
        takes = min(people, _HELD_OUT_TAKES) if held_out else people
        for n, count in enumerate(_portions(takes, _TAKES_A_SHARD)):
            name = f"{split}/takes/takes-{seed}-{n:03}.npy"
            jobs[folder / name] = _takes(studio, photos, count, zlib.crc32(name.encode()))
        if missing := [path for path in jobs if not path.exists()]:
            studio.borrow_folds(photos)
            for path in track(missing, f"Rendering {split}"):
                write_shard(path, jobs[path])


def build_clips(ingredients: Ingredients, folder: Path, names: Sequence[str]) -> None:
    """Writes the demo's clips to `folder/clips`, from the portraits with these file names."""
    labelled = ingredients.photos(folder / "landmarks.npz")
    unseen = {photo.path.name: (photo, points) for photo, points in labelled if photo.held_out}
    if wrong := set(names) - set(unseen):
        raise ValueError(
            f"{wrong.pop()} is not a held-out portrait; these are: {', '.join(unseen)}"
        )
    render_clips(Studio(ingredients.rig), [unseen[name] for name in names], folder / "clips")
