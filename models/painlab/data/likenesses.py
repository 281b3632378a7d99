"""Batches for the look net: two pictures of each person, which differ as a ward makes them."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.cluster import MiniBatchKMeans

from painlab.data import props
from painlab.data.camera import film, grey, in_harsh_light
from painlab.data.clutter import clutter, shaded, waves
from painlab.data.pools import mirrored, shaken
from painlab.data.shards import BACK, DECOY, SCENE, WIDE, Shards, Tile
from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop
from painmodels.looks import LOOK_SIZE

# Only the London set shows real people from several sides, and only renders show other poses.
_LONDON_WEIGHT = 100.0
_RENDERED_WEIGHT = 10.0
_GROUPS_A_BATCH = 4
_PEOPLE_A_GROUP = 150
_REGROUP_BATCHES = 500


class Likenesses:
    """Draws people who resemble each other, since telling any two apart is soon learned."""

    def __init__(self, shards: Shards, describe: Callable[[Array], Array]) -> None:
        """`describe` gives the looks of head crops, as the net in training sees them."""
        self._shards = shards
        self._describe = describe
        faces = np.flatnonzero(~np.isin(shards.rows["kind"], (BACK, DECOY, SCENE, WIDE)))
        faces = faces[np.argsort(shards.rows["person"][faces], kind="stable")]
        names, starts = np.unique(shards.rows["person"][faces], return_index=True)
        self._rows = np.split(faces, starts[1:])
        self._weights = np.array([_RENDERED_WEIGHT if len(r) > 1 else 1.0 for r in self._rows])
        self._weights[np.char.startswith(names, "london/")] = _LONDON_WEIGHT
        self._groups = np.zeros(len(names), int)
        self._batches = 0

    def batch(self, rng: Generator, people: int) -> dict[str, Array]:
        """Returns two crops of each of `people` different people."""
        self._batches += 1
        if self._batches % _REGROUP_BATCHES == 0:
            self._regroup()
        firsts = rng.choice(len(self._rows), _GROUPS_A_BATCH, p=self._weights / self._weights.sum())
        resembles = np.isin(self._groups, self._groups[firsts])
        weights = self._weights * np.where(resembles, 1, 0.01)
        count = min(people, len(self._rows))
        pictures = []
        for person in rng.choice(len(self._rows), count, replace=False, p=weights / weights.sum()):
            rows = self._rows[person]
            for row in rng.choice(rows, 2, replace=len(rows) < 2):
                pictures.append(_on_a_ward(self._shards[row], rng))
        return {"picture": np.array(pictures)}

    def _regroup(self) -> None:
        looks = []
        for start in range(0, len(self._rows), 256):
            tiles = [self._shards[rows[0]] for rows in self._rows[start : start + 256]]
            crops = [crop(tile.picture, Box.around(tile.landmarks), LOOK_SIZE) for tile in tiles]
            looks.append(self._describe(np.array(crops)))
        count = max(len(self._rows) // _PEOPLE_A_GROUP, 1)
        self._groups = MiniBatchKMeans(count, random_state=0).fit_predict(np.concatenate(looks))


def _on_a_ward(tile: Tile, rng: Generator) -> Image:
    """Returns the head on another pillow, in other light, and perhaps with something on it."""
    if rng.random() < 0.5:
        tile = mirrored(tile)
    box = shaken(Box.around(tile.landmarks), rng.normal(0, 1.2, 4))
    picture = crop(tile.picture, box, LOOK_SIZE)
    points = (box.relative(tile.landmarks) + 0.5) * LOOK_SIZE
    if rng.random() < 0.75:
        picture = _with_background(picture, points, clutter(rng, LOOK_SIZE), rng)
    if rng.random() < 0.12:
        picture = props.bearded(picture, points, rng)
    if rng.random() < 0.08:
        props.glasses(picture, points, rng)
    if rng.random() < 0.08:
        props.cannula(picture, points, rng)
    if rng.random() < 0.16:
        picture = props.masked(picture, points, rng)
    elif rng.random() < 0.1:
        covered, hidden = props.cover(picture, points, rng)
        if hidden[props.UPPER_FACE].mean() < 0.35:
            picture = covered
    if rng.random() < 0.1:
        picture = in_harsh_light(picture, rng)
    if rng.random() < 0.4:
        picture = shaded(picture, np.exp(waves(rng, LOOK_SIZE, 3, 2) * 0.3))
    if rng.random() < 0.1:
        picture = grey(picture, (0.0, 0.1, 0.95))
    return film(picture, rng)


def _with_background(picture: Image, points: Array, behind: Image, rng: Generator) -> Image:
    """Replaces all but the head, or two people on one pillow would look alike."""
    between_ears = (points[0] + points[16]) / 2
    axes = LOOK_SIZE * rng.uniform((0.8, 1.0), (1.0, 1.3))
    head = np.zeros((LOOK_SIZE, LOOK_SIZE), np.float32)
    cv2.ellipse(head, (between_ears.tolist(), axes.tolist(), 0), (1,), -1)
    cv2.fillPoly(head, [cv2.convexHull(points.astype(np.int32))], (1,))
    cover = cv2.blur(head, (5, 5))
    return cv2.blendLinear(picture, behind, cover, 1 - cover)
