"""Batches of head crops for the face net and SAFEPA, cut as the runtime cuts them.

Samples come in twos. Two renders are of one person, so that their difference can be learned.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from painlab.data import props
from painlab.data.camera import film, in_harsh_light
from painlab.data.creases import with_screwed_eyes
from painlab.data.pools import FRONTAL_DEGREES, RENDERED, TEETH, Pools, shaken
from painlab.data.shards import (
    ANY_LEVEL,
    FROWN,
    GRIMACE,
    LAUGHTER,
    PHOTO,
    TENSE,
    UNTOUCHED,
    WORSENED,
    Shards,
    Tile,
)
from painmodels.arrays import Array, Image
from painmodels.crop import LANDMARKS, Box, crop
from painmodels.labels import ACTION_UNITS, LEVELS, UNIT

_MOUTH_UNITS = [*range(UNIT["AU10"], UNIT["AU43"]), UNIT["smirk"]]
_MOST_YAW_FOR_FOLDS = 35
_NO_FACE = "no face"
_NO_UPPER_FACE = np.zeros((48, 96, 3), np.uint8)

Sample = dict[str, Array | float | int]


@dataclass(frozen=True)
class Diet:
    """What a network is shown."""

    shares: dict[str, float]
    """Of each pool of tiles."""
    loose: float
    """The share of crops that are far off the face, as a tracker's first ones are."""
    covered: float
    borrowed_mouths: float
    harsh_light: float
    screwed_eyes: float


FOR_FACE_NET = Diet(
    {
        RENDERED: 0.45,
        WORSENED: 0.05,
        PHOTO: 0.27,
        TENSE: 0.045,
        FROWN: 0.02,
        LAUGHTER: 0.03,
        GRIMACE: 0.005,
        _NO_FACE: 0.13,
    },
    loose=0.22,
    covered=0.14,
    borrowed_mouths=0,
    harsh_light=0,
    screwed_eyes=0,
)
FOR_SAFEPA = Diet(
    {
        RENDERED: 0.55,
        WORSENED: 0.1,
        PHOTO: 0.18,
        TENSE: 0.07,
        FROWN: 0.04,
        LAUGHTER: 0.035,
        GRIMACE: 0.025,
    },
    loose=0,
    covered=0.08,
    borrowed_mouths=0.3,
    harsh_light=0.3,
    screwed_eyes=0.4,
)


def stacked(samples: list[Sample]) -> dict[str, Array]:
    batch = {key: np.array([sample[key] for sample in samples]) for key in samples[0]}
    return {k: v.astype(np.float32) if v.dtype == np.float64 else v for k, v in batch.items()}


def _possible(levels: tuple[int, int]) -> Array:
    ranks = np.arange(len(LEVELS))
    return (levels[0] <= ranks) & (ranks <= levels[1])


class Heads:
    def __init__(self, shards: Shards, size: int, diet: Diet) -> None:
        self._pools = Pools(shards)
        self._size = size
        self._diet = diet
        self._served = [pool for pool in diet.shares if pool == _NO_FACE or self._pools.has(pool)]
        shares = np.array([diet.shares[pool] for pool in self._served])
        self._shares = shares / shares.sum()

    def batch(self, rng: Generator, count: int) -> dict[str, Array]:
        samples = []
        for pool in rng.choice(self._served, count // 2, p=self._shares).tolist():
            if pool == _NO_FACE:
                samples += [self._no_face(rng), self._no_face(rng)]
            else:
                samples += [self._face(tile, rng) for tile in self._pools.pick_two(pool, rng)]
        return stacked(samples)

    def _face(self, tile: Tile, rng: Generator) -> Sample:
        error = 3.2 if rng.random() < self._diet.loose else 1.0
        box = shaken(Box.around(tile.landmarks), rng.normal(0, error, 4).clip(-7, 7))
        picture = crop(tile.picture, box, self._size)
        points = box.relative(tile.landmarks)
        pixels = (points + 0.5) * self._size
        units = tile.units.copy()
        levels = tile.levels
        present = 1.0
        covered = 0.0
        if self._may_borrow_a_mouth(tile) and rng.random() < self._diet.borrowed_mouths:
            donor = self._pools.pick(TEETH, rng)
            mouth = crop(donor.picture, Box.around(donor.landmarks), self._size)
            picture = props.with_mouth(picture, mouth, pixels, rng)
            units[_MOUTH_UNITS] = np.nan
        if self._may_screw_eyes(tile) and rng.random() < self._diet.screwed_eyes:
            picture = with_screwed_eyes(picture, pixels, rng)
            levels = (levels[0], 3)
            units[:] = np.nan
        if self._diet.harsh_light and rng.random() < self._diet.harsh_light:
            picture = in_harsh_light(picture, rng)
        if rng.random() < 0.06:
            props.glasses(picture, pixels, rng)
        if rng.random() < 0.06:
            props.cannula(picture, pixels, rng)
        if rng.random() < self._diet.covered:
            picture, hidden = props.cover(picture, pixels, rng)
            if hidden[props.MOUTH].mean() > 0.4:
                units[_MOUTH_UNITS] = np.nan
            eyes_hidden = hidden[props.UPPER_FACE].mean()
            if eyes_hidden > 0.35:
                units[:] = np.nan
                levels = ANY_LEVEL
                covered = 1.0 if eyes_hidden > 0.55 else np.nan
            if hidden.mean() > 0.75:
                points[:] = np.nan
                present = np.nan
        # A movement takes a unit that share of the way from the photo's own value to the strongest.
        movement = (1 - np.nan_to_num(tile.own)) * units
        is_photo = tile.kind in UNTOUCHED
        return {
            "picture": film(picture, rng),
            "landmarks": points,
            "present": present,
            "covered": covered,
            "units": tile.own + movement,
            "movement": movement * np.nan if is_photo else movement,
            "levels": _possible(levels),
            "photo": is_photo,
            "upper": _NO_UPPER_FACE if tile.upper is None else tile.upper,
        }

    def _may_borrow_a_mouth(self, tile: Tile) -> bool:
        """The upper face alone must decide, or natural teeth and folds come to mean "no pain"."""
        calm = tile.levels[1] == 0 and tile.kind not in UNTOUCHED
        decided = calm or tile.levels[0] >= 2 or tile.kind == GRIMACE
        return decided and abs(tile.yaw) < FRONTAL_DEGREES and self._pools.has(TEETH)

    def _may_screw_eyes(self, tile: Tile) -> bool:
        """Whether it is a strong grimace whose eyes are shut, or nearly so."""
        if not self._diet.screwed_eyes or abs(tile.yaw) > _MOST_YAW_FOR_FOLDS:
            return False
        is_shut = tile.units[UNIT["AU43"]] > 0.8 or tile.kind == WORSENED
        return tile.levels[0] >= 2 and is_shut

    def _no_face(self, rng: Generator) -> Sample:
        unknown = np.full(len(ACTION_UNITS), np.nan)
        return {
            "picture": film(self._something_else(rng), rng),
            "landmarks": np.full((LANDMARKS, 2), np.nan),
            "present": 0.0,
            "covered": np.nan,
            "units": unknown,
            "movement": unknown,
            "levels": _possible(ANY_LEVEL),
            "photo": False,
            "upper": _NO_UPPER_FACE,
        }

    def _something_else(self, rng: Generator) -> Image:
        """Returns a thing, a face that is the wrong way up, or a corner of a face."""
        chance = rng.random()
        if chance < 0.8:
            return self._pools.faceless(rng, self._size)
        tile = self._pools.pick(PHOTO if rng.random() < 0.4 else RENDERED, rng)
        box = Box.around(tile.landmarks)
        if chance < 0.94:
            return crop(tile.picture, replace(box, angle=rng.uniform(1.4, 4.9)), self._size)
        aside = np.array([rng.choice([-18, 18]), rng.normal(0, 9), -14, rng.normal(0, 9)])
        return crop(tile.picture, shaken(box, aside), self._size)
