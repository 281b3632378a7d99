"""Single labelled faces: renders, and the untouched photos beside them."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data.clutter import clutter
from painlab.data.shards import BACK, PHOTO, TILE, TILE_MARGIN, Tile, faceless
from painlab.synth.actor import Actor, Face
from painlab.synth.expressions import Expression, draw, grimace, units, with_asides
from painlab.synth.photos import Photo
from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop
from painmodels.labels import ACTION_UNITS, UNIT

EXPRESSIONS_A_VISIT = 10
_PHOTOS_OWN = [UNIT[name] for name in ("AU10", "AU17", "AU18", "AU24", "AU25", "AU26", "AU28")]


def photo_tile(photo: Photo, landmarks: Array, kind: str = PHOTO) -> Tile:
    """Nobody coded these faces; all that is assumed is that brow and nose are near rest."""
    box = Box.around(landmarks[:, :2]).scaled(TILE_MARGIN if kind == PHOTO else 3.2)
    known = np.full(len(ACTION_UNITS), np.nan)
    known[[UNIT["AU4"], UNIT["AU9"]]] = 0
    across = landmarks[16] - landmarks[0]
    yaw = -np.degrees(np.arctan2(across[2], np.hypot(*across[:2])))
    points = box.relative(landmarks[:, :2]) * TILE + (TILE - 1) / 2
    return Tile(photo.person, kind, 0, yaw, known, points, crop(photo.read(), box, TILE))


def pose(actor: Actor, rng: Generator) -> tuple[Array, Image | None]:
    """Angles to render at, and a background where the photo's own would show a second face."""
    angles = actor.head.angles
    if (chance := rng.random()) < 0.62:
        return angles + rng.normal(0, (5, 5, 2)) * (chance < 0.4), None
    # A turned photo has seen one side well, so it only turns further that way.
    side = np.sign(angles[0]) if abs(angles[0]) > 12 else rng.choice([-1, 1])
    yaw = rng.uniform(60, 95) if chance > 0.83 else rng.uniform(max(abs(angles[0]) - 15, 0), 62)
    pitch = np.clip(rng.normal(-3, 16), -40, 35)
    return np.array([side * yaw, pitch, angles[2]]), clutter(rng, TILE)


def rendered_tiles(person: str, actor: Actor, rng: Generator) -> Iterator[Tile]:
    for _ in range(EXPRESSIONS_A_VISIT):
        expression = _with_teeth(rng) if actor.muscles.shows_teeth else with_asides(draw(rng), rng)
        face = actor.express(expression.units)
        angles, behind = pose(actor, rng)
        picture, landmarks = actor.render(face, angles, TILE, TILE_MARGIN, behind)
        known = expression.units.copy()
        if actor.muscles.shows_teeth:
            known[_PHOTOS_OWN] = np.nan
        frontal = abs(actor.head.angles[0]) < 15 and rng.random() < 0.25
        upper = _upper_face(actor, face) if frontal else None
        yield Tile(
            person, expression.kind, expression.level, angles[0], known, landmarks, picture, upper
        )


def back_of_head(person: str, actor: Actor, rng: Generator) -> Tile:
    angles = np.array([rng.uniform(135, 225), rng.normal(0, 15), 0])
    face = actor.express(units())
    picture, _ = actor.render(face, angles, TILE, 2, clutter(rng, TILE))
    return faceless(person, BACK, picture)


def _with_teeth(rng: Generator) -> Expression:
    """Real teeth and folds must turn up in pain as well, or they would prove that there is none."""
    if rng.random() < 0.5:
        expression = grimace(rng, strength := rng.uniform(0.45, 1))
        # Under a strong frown even a grin is pain; under a slight one the corners must come down.
        grin = rng.uniform(0.2, 0.7) * (strength > 0.7 and rng.random() < 0.5)
        wide = units(AU20=rng.uniform(0.3, 1), AU12=grin, AU15=0 if grin else rng.uniform(0.3, 1))
        expression = Expression("pain", np.maximum(expression.units, wide))
    else:
        expression = draw(rng, str(rng.choice(["laugh", "laugh", "smile", "speech"])))
    expression.units[_PHOTOS_OWN[1:]] = 0
    return expression


def _upper_face(actor: Actor, face: Face) -> Image:
    front, _ = actor.render(face, np.array([0, 0, actor.head.angles[2]]), 96, 0.95)
    return cv2.resize(front[4:56], (96, 48), interpolation=cv2.INTER_AREA)
