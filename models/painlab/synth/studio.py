"""Casts photos as actors."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from painlab.synth.actor import Actor
from painlab.synth.canvas import Canvas
from painlab.synth.head import Head, eye_gap, lip_gap
from painlab.synth.muscles import TEETH_GAP
from painlab.synth.photos import Photo
from painlab.synth.rig import SHAPE, Rig
from painlab.synth.wrinkles import real_folds
from painmodels.arrays import Array
from painmodels.crop import Box, crop

_AGE_WEIGHTS = {"50-59": 2.0, "60-69": 3.0, "more than 70": 5.0}
_PORTRAIT_WEIGHT = 0.07
_MOST_DONORS = 400
_SHARP = 0.24


class Studio:
    def __init__(self, rig_folder: Path) -> None:
        self._rig = Rig.load(rig_folder)
        self._canvas = Canvas(self._rig)
        self._folds: list[Array] = []

    def borrow_folds(self, photos: Sequence[tuple[Photo, Array]]) -> None:
        """From now on, actors also wear the real folds of the frontal portraits among these."""
        rng, self._folds = np.random.default_rng(0), []
        actors = (self.actor(photo, points, rng) for photo, points in photos if not photo.groups)
        flat = [
            a.flat() for a in islice(actors, _MOST_DONORS) if np.abs(a.head.angles[:2]).max() < 20
        ]
        self._folds = real_folds(flat) if flat else []

    def actor(self, photo: Photo, landmarks: Array, rng: Generator) -> Actor:
        return Actor(
            self._rig, self._canvas, Head.fit(self._rig, photo.read(), landmarks), rng, self._folds
        )

    def cast(
        self, photos: Sequence[tuple[Photo, Array]], rng: Generator, teeth: bool = True
    ) -> Iterator[tuple[str, Actor]]:
        """Endless people whose photos render well. Older faces and portraits come up more."""
        crowd = np.array([bool(photo.groups) for photo, _ in photos])
        weights = np.array([_AGE_WEIGHTS.get(photo.age, 1.0) for photo, _ in photos])
        if crowd.any() and not crowd.all():
            weights[~crowd] *= _PORTRAIT_WEIGHT * weights[crowd].sum() / weights[~crowd].sum()
        refused = 0
        while (refused := refused + 1) < 200:
            index = rng.choice(len(photos), p=weights / weights.sum())
            photo, landmarks = photos[index]
            if photo.groups and not _can_show(photo, landmarks):
                continue
            head = Head.fit(self._rig, photo.read(), landmarks)
            points = head.vertices[self._rig.landmarks]
            shut = lip_gap(points) < 0.35 and head.shown[SHAPE["mouthSmile"]] < 0.55
            toothy = (
                teeth
                and lip_gap(points) > TEETH_GAP + 0.2
                and (eye_gap(points) < 0.6 or rng.random() < 0.5)
            )
            # A laugh narrows the eyes as no render can, and makes a good start for a grimace.
            wide = eye_gap(points) > (0.3 if toothy else 0.55)
            if wide and abs(head.angles[1]) < 28 and (shut or toothy):
                yield photo.person, Actor(self._rig, self._canvas, head, rng, self._folds)
                refused = 0
        raise ValueError("No photo renders well: give sharp ones, with open eyes and a shut mouth")


def _can_show(photo: Photo, landmarks: Array) -> bool:
    """Whether a render of this photo would show what its label says.

    On a blurred one the drawn folds would be the only sharp thing, and give pain away. Behind
    sunglasses or in a hat's shadow the eyes and brows would move unseen.
    """
    middle = crop(photo.read(), Box.around(landmarks[:, :2]).scaled(0.7), 80)
    grey = cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY).astype(np.float32)
    sharp = cv2.Laplacian(grey, cv2.CV_32F).std() / (grey.std() + 5) >= _SHARP
    return bool(sharp and np.median(grey[14:32, 10:70]) > 0.38 * np.median(grey[40:56, 10:70]))
