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
from painlab.synth.natural import Natural
from painlab.synth.photos import Photo
from painlab.synth.rig import SHAPE, Rig
from painlab.synth.wrinkles import real_folds
from painmodels.arrays import Array
from painmodels.crop import Box, crop

_AGE_WEIGHTS = {"50-59": 2.0, "60-69": 3.0, "more than 70": 5.0}
_PORTRAIT_WEIGHT = 0.16
# The London set has ten photos of each person, and nearly all of its people are young.
_LONDON_WEIGHT = 0.3
_MOST_DONORS = 400
_SHARP = 0.24


class Studio:
    def __init__(self, rig_folder: Path) -> None:
        self._rig = Rig.load(rig_folder)
        self._canvas = Canvas(self._rig)
        self._folds: list[Array] = []

    def borrow_folds(self, naturals: Sequence[Natural]) -> None:
        """From now on, actors also wear the real folds of the frontal portraits among these."""
        rng = np.random.default_rng(0)
        self._folds = []
        donors = (n for n in naturals if not n.photo.groups and n.photo.view in ("", "front"))
        actors = (self.actor(natural, rng) for natural in islice(donors, _MOST_DONORS))
        flat = [actor.flat() for actor in actors if np.abs(actor.head.angles[:2]).max() < 20]
        self._folds = real_folds(flat) if flat else []

    def actor(self, natural: Natural, rng: Generator) -> Actor:
        head = Head.fit(self._rig, natural.photo.read(), natural.landmarks)
        return Actor(self._rig, self._canvas, head, rng, self._folds)

    def cast(
        self, naturals: Sequence[Natural], rng: Generator, teeth: bool = True
    ) -> Iterator[tuple[Natural, Actor]]:
        """Endless people whose photos render well. Older faces and portraits come up more."""
        shares = _shares([natural.photo for natural in naturals])
        refused = 0
        while refused < 200:
            refused += 1
            natural = naturals[rng.choice(len(naturals), p=shares)]
            photo = natural.photo
            if photo.groups and not can_show(natural):
                continue
            head = Head.fit(self._rig, photo.read(), natural.landmarks)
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
                yield natural, Actor(self._rig, self._canvas, head, rng, self._folds)
                refused = 0
        raise ValueError("No photo renders well: give sharp ones, with open eyes and a shut mouth")


def _shares(photos: Sequence[Photo]) -> Array:
    crowd = np.array([bool(photo.groups) for photo in photos])
    weights = np.array([_AGE_WEIGHTS.get(photo.age, 1.0) for photo in photos])
    weights[[bool(photo.view) for photo in photos]] = _LONDON_WEIGHT
    if crowd.any() and not crowd.all():
        weights[~crowd] *= _PORTRAIT_WEIGHT * weights[crowd].sum() / weights[~crowd].sum()
    shares: Array = weights / weights.sum()
    return shares


def can_show(natural: Natural) -> bool:
    """Whether a render of this photo would show what its label says.

    On a blurred one the drawn folds would be the only sharp thing, and give pain away. Behind
    sunglasses or in a hat's shadow the eyes and brows would move unseen.
    """
    middle = crop(natural.photo.read(), Box.around(natural.landmarks[:, :2]).scaled(0.7), 80)
    grey = cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY).astype(np.float32)
    sharp = cv2.Laplacian(grey, cv2.CV_32F).std() / (grey.std() + 5) >= _SHARP
    return bool(sharp and np.median(grey[14:32, 10:70]) > 0.38 * np.median(grey[40:56, 10:70]))
