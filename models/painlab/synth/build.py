"""Fills a data folder, a shard at a time. Run again, it makes only the shards that are missing.

lessons.npz                     the teacher's landmarks and blendshapes for every photo
train/, held_out/               tiles: photos-N, surroundings, decoys, worsened-N, faces-N
train/takes/, held_out/takes/   key frames that sequences are played from
held_out/pairs/                 expressions, each after the same person's resting face
held_out/turns/                 heads from every side, which rooms are drawn with
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.random import Generator

from painlab.data.shards import FROWN, GRIMACE, Tile, read_tables, write_shard
from painlab.synth import photos, stills
from painlab.synth.clips import render_clips
from painlab.synth.decoys import decoy_tiles, scene_tiles
from painlab.synth.lessons import lessons
from painlab.synth.natural import Natural, labelled
from painlab.synth.studio import Studio, can_show
from painlab.synth.takes import take_tiles, turn_tiles
from painlab.workers import spread
from painmodels.bundle import DEFAULT_BUNDLE, Bundle
from painmodels.crop import Box
from painmodels.sessions import Sessions

_HELD_OUT_FACES = 3000
_HELD_OUT_TAKES = 150
_HELD_OUT_TURNS = 30
# A labelled grimace is a better start than a frown that only the teacher vouches for.
_WORSENING_VISITS = {GRIMACE: 3, FROWN: 2}

Recipe = Literal["photos", "surroundings", "decoys", "worsened", "faces", "takes", "pairs", "turns"]
_A_SHARD: dict[Recipe, int] = {
    "photos": 4000,
    "surroundings": 100_000,
    "decoys": 100_000,
    "worsened": 250,
    "faces": 200,
    "takes": 50,
    "pairs": 250,
    "turns": 50,
}


@dataclass(frozen=True)
class Ingredients:
    rig: Path
    teacher: Path
    portraits: tuple[Path, ...]
    fairface: Path | None = None
    london: Path | None = None
    scenes: tuple[Path, ...] = ()
    """Folders of photos without people."""
    bundle: Path = DEFAULT_BUNDLE
    """It finds the landmarks of profiles, and what it mistakes for faces becomes decoys."""

    def naturals(self, folder: Path) -> list[Natural]:
        """Returns the photos that show a face, labelled. `folder` keeps the teacher's work."""
        found = [photo for each in self.portraits for photo in photos.portraits(each)]
        if self.london:
            found += photos.london(self.london)
        if self.fairface:
            found += photos.fairface(self.fairface, "train")
            found += photos.fairface(self.fairface, "val")
        bundle = Bundle.open(self.bundle)
        return labelled(lessons(found, self.teacher, bundle, folder / "lessons.npz"))


@dataclass(frozen=True)
class Shard:
    """One file's worth of work: a recipe, for some of the photos or visits that it is given."""

    recipe: Recipe
    held_out: bool
    items: range
    seed: int

    @property
    def name(self) -> str:
        split = "held_out" if self.held_out else "train"
        folder = split
        if self.recipe in ("takes", "pairs", "turns"):
            folder = f"{split}/{self.recipe}"
        seed = f"-{self.seed}" if self.recipe not in ("photos", "surroundings") else ""
        return f"{folder}/{self.recipe}{seed}-{self.items.start:06}.npy"


class _Split:
    """The photos for training, or the held-out ones, and the recipes for their tiles."""

    def __init__(self, ingredients: Ingredients, naturals: Sequence[Natural]) -> None:
        self._ingredients = ingredients
        self.naturals = naturals
        self.frowning = [n for n in naturals for _ in range(_WORSENING_VISITS.get(n.kind, 0))]
        self._cast = [n for n in naturals if n.photo.held_out or n.levels[0] == 0]

    @cached_property
    def _studio(self) -> Studio:
        studio = Studio(self._ingredients.rig)
        studio.borrow_folds(self._cast)
        return studio

    def photos(self, items: range, _: Generator) -> Iterator[Tile]:
        return (stills.photo_tile(self.naturals[index]) for index in items)

    def surroundings(self, _: range, rng: Generator) -> Iterator[Tile]:
        for natural in self.naturals:
            photo = natural.photo
            if not photo.groups:
                yield stills.photo_tile(natural, wide=True)
                face = Box.around(natural.landmarks[:, :2])
                yield from scene_tiles(
                    photo.person, photo.read(), face, rng, 6 if photo.view else 60
                )

    def decoys(self, _: range, rng: Generator) -> Iterator[Tile]:
        sessions = Sessions(Bundle.open(self._ingredients.bundle), "cpu")
        for path in (path for each in self._ingredients.scenes for path in photos.pictures(each)):
            picture = photos.read(path)
            views = 1 if max(picture.shape) < 600 else 8
            yield from scene_tiles("scene", picture, None, rng, views)
            for _view in range(views):
                yield from decoy_tiles(sessions, "scene", picture, None, rng)
        for natural in self.naturals:
            photo = natural.photo
            if photo.groups and rng.random() > 0.03:
                continue
            picture = photo.read()
            face = Box.around(natural.landmarks[:, :2])
            for _view in range(1 if photo.groups or photo.view else 6):
                yield from decoy_tiles(sessions, photo.person, picture, face, rng)

    def worsened(self, items: range, rng: Generator) -> Iterator[Tile]:
        for natural in (self.frowning[index] for index in items):
            if natural.kind == GRIMACE or can_show(natural):
                yield from stills.worsened_tiles(natural, self._studio.actor(natural, rng), rng)

    def faces(self, items: range, rng: Generator) -> Iterator[Tile]:
        for natural, actor in islice(self._studio.cast(self._cast, rng), len(items)):
            yield from stills.visit_tiles(natural, actor, rng)
            if rng.random() < 0.1:
                yield stills.back_of_head(natural.photo.person, actor, rng)

    def takes(self, items: range, rng: Generator) -> Iterator[Tile]:
        for natural, actor in islice(self._studio.cast(self._cast, rng, teeth=False), len(items)):
            yield from take_tiles(natural, actor, rng)

    def pairs(self, items: range, rng: Generator) -> Iterator[Tile]:
        for natural, actor in islice(self._studio.cast(self._cast, rng, teeth=False), len(items)):
            yield from stills.paired_tiles(natural, actor, rng)

    def turns(self, items: range, rng: Generator) -> Iterator[Tile]:
        for natural, actor in islice(self._studio.cast(self._cast, rng, teeth=False), len(items)):
            yield from turn_tiles(natural, actor, rng)


# One at a time, since a process has one current OpenGL context.
@lru_cache(maxsize=1)
def _split(ingredients: Ingredients, folder: Path, held_out: bool) -> _Split:
    naturals = [n for n in ingredients.naturals(folder) if n.photo.held_out == held_out]
    if not naturals:
        name = "held-out" if held_out else "training"
        raise ValueError(f"No photo with a face falls in the {name} set: give more portraits")
    return _Split(ingredients, naturals)


def _make(ingredients: Ingredients, folder: Path, shard: Shard) -> None:
    recipe = getattr(_split(ingredients, folder, shard.held_out), shard.recipe)
    rng = np.random.default_rng(zlib.crc32(shard.name.encode()))
    write_shard(folder / shard.name, recipe(shard.items, rng))


def plan(ingredients: Ingredients, folder: Path, faces: int, people: int, seed: int) -> list[Shard]:
    """Returns the shards that the folder lacks, with those for training first."""
    read_tables(folder / "train")
    training = _split(ingredients, folder, False)
    held_out = _split(ingredients, folder, True)
    visits = -(-faces // stills.EXPRESSIONS_A_VISIT)
    held_out_visits = min(visits, _HELD_OUT_FACES // stills.EXPRESSIONS_A_VISIT)
    amounts: list[tuple[Recipe, bool, int]] = [
        ("decoys", False, 1),
        ("photos", False, len(training.naturals)),
        ("surroundings", False, 1),
        ("worsened", False, len(training.frowning)),
        ("faces", False, visits),
        ("takes", False, people),
        ("photos", True, len(held_out.naturals)),
        ("faces", True, held_out_visits),
        ("pairs", True, 2 * held_out_visits),
        ("takes", True, min(people, _HELD_OUT_TAKES)),
        ("turns", True, min(people, _HELD_OUT_TURNS)),
    ]
    shards = [
        Shard(recipe, is_held_out, range(count)[start : start + _A_SHARD[recipe]], seed)
        for recipe, is_held_out, count in amounts
        for start in range(0, count, _A_SHARD[recipe])
    ]
    return [shard for shard in shards if not (folder / shard.name).exists()]


def build(ingredients: Ingredients, folder: Path, faces: int, people: int, seed: int) -> None:
    """Renders `faces` stills and `people` people's takes, and a smaller held-out set of each."""
    missing = plan(ingredients, folder, faces, people, seed)
    for _ in spread(partial(_make, ingredients, folder), missing, "Rendering"):
        pass


def build_clips(ingredients: Ingredients, folder: Path, names: Sequence[str]) -> None:
    """Writes the demo's clips to `folder/clips`, from the portraits with these file names."""
    unseen = {n.photo.path.name: n for n in ingredients.naturals(folder) if n.photo.held_out}
    for name in names:
        if name not in unseen:
            raise ValueError(f"{name} is not a held-out portrait; these are: {', '.join(unseen)}")
    render_clips(Studio(ingredients.rig), [unseen[name] for name in names], folder / "clips")
