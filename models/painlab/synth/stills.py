"""Single labelled faces: renders, and the untouched photos beside them."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from painlab.data.clutter import clutter
from painlab.data.shards import BACK, TILE, TILE_MARGIN, WIDE, WORSENED, Tile, faceless
from painlab.synth.actor import Actor, Face
from painlab.synth.expressions import (
    PSPI_BANDS,
    Expression,
    draw,
    grimace,
    units,
    with_asides,
)
from painlab.synth.natural import TAUGHT, Natural
from painmodels.arrays import Array, Image
from painmodels.crop import Box, crop
from painmodels.labels import UNIT, pspi
from painmodels.pose import yaw_of

EXPRESSIONS_A_VISIT = 8
_PHOTOS_OWN = [UNIT[name] for name in ("AU10", "AU17", "AU18", "AU24", "AU25", "AU26", "AU28")]
_WIDE_MARGIN = 3.2
_SIDE_VIEW = 55
# Wards are old and FairFace is young. Portraits are few, but only they are sharp.
_AGE_WEIGHTS = {"60-69": 2.5, "more than 70": 5.0}
_PORTRAIT_WEIGHT = 8.0
_LONDON_WEIGHT = 3.0
# The PSPI that a photo is taken to show already, for each lowest level that it may have.
_OWN_PSPI = (0.0, 2.5, 7.0)


def photo_tile(natural: Natural, wide: bool = False) -> Tile:
    """Returns the photo's head as it is, or from afar."""
    photo = natural.photo
    points = natural.landmarks[:, :2]
    box = Box.around(points).scaled(_WIDE_MARGIN if wide else TILE_MARGIN)
    weight = _AGE_WEIGHTS.get(photo.age, 1.0)
    if not photo.groups:
        weight = _LONDON_WEIGHT if photo.view else _PORTRAIT_WEIGHT
    return Tile(
        person=photo.person,
        kind=WIDE if wide else natural.kind,
        levels=natural.levels,
        yaw=yaw_of(points),
        units=natural.units,
        landmarks=box.relative(points) * TILE + (TILE - 1) / 2,
        picture=crop(photo.read(), box, TILE),
        weight=weight,
    )


def pose(actor: Actor, rng: Generator) -> tuple[Array, Image | None]:
    """Angles to render at, and a background where the photo's own would show a second face."""
    angles = actor.head.angles
    chance = rng.random()
    if chance < 0.64 or abs(angles[0]) > _SIDE_VIEW:
        return angles + rng.normal(0, (5, 5, 2)) * (chance < 0.4), None
    # A turned photo has seen one side well, so it only turns further that way.
    side = np.sign(angles[0]) if abs(angles[0]) > 12 else rng.choice([-1, 1])
    yaw = rng.uniform(60, 95) if chance > 0.84 else rng.uniform(max(abs(angles[0]) - 15, 0), 62)
    pitch = np.clip(rng.normal(-3, 16), -40, 35)
    return np.array([side * yaw, pitch, angles[2]]), clutter(rng, TILE)


def rendered_tile(
    natural: Natural, actor: Actor, expression: Expression, angles: Array, behind: Image | None
) -> Tile:
    """Renders one expression. Its labels say what was added to the photo's own face."""
    face = actor.express(expression.units)
    picture, landmarks = actor.render(face, angles, TILE, TILE_MARGIN, behind)
    added = expression.units.copy()
    own = np.zeros_like(added)
    own[TAUGHT] = natural.units[TAUGHT]
    if actor.muscles.shows_teeth:
        added[_PHOTOS_OWN] = np.nan
        own[UNIT["AU12"]] = 0
    else:
        own[UNIT["AU12"]] *= 1 - 0.7 * expression.units.max()
    person = natural.photo.person
    return Tile(
        person, expression.kind, expression.levels, angles[0], added, landmarks, picture, own
    )


def visit_tiles(natural: Natural, actor: Actor, rng: Generator) -> Iterator[Tile]:
    """One person in a few expressions and poses."""
    for _ in range(EXPRESSIONS_A_VISIT):
        expression = _with_teeth(rng) if actor.muscles.shows_teeth else with_asides(draw(rng), rng)
        tile = rendered_tile(natural, actor, expression, *pose(actor, rng))
        if natural.levels[1] > 0 and not natural.photo.held_out:
            # The photo's own frown may have added a level.
            tile = replace(tile, levels=(tile.levels[0], min(tile.levels[1] + 1, 3)))
        if abs(actor.head.angles[0]) < 15 and rng.random() < 0.25:
            tile = replace(tile, upper=_upper_face(actor, actor.express(expression.units)))
        yield tile


def paired_tiles(natural: Natural, actor: Actor, rng: Generator) -> Iterator[Tile]:
    """One person at rest, and then in a few expressions from nearly the same side."""
    angles, behind = pose(actor, rng)
    yield rendered_tile(natural, actor, Expression("baseline", units()), angles, behind)
    for _ in range(EXPRESSIONS_A_VISIT // 2):
        swayed = angles + rng.normal(0, 2, 3)
        yield rendered_tile(natural, actor, with_asides(draw(rng), rng), swayed, behind)


def worsened_tiles(natural: Natural, actor: Actor, rng: Generator) -> Iterator[Tile]:
    """Stronger grimaces on a photo that already frowns, whose folds are better than drawn ones."""
    for strength in (0, *rng.uniform(0.15, 0.85, 5)):
        expression = Expression("pain", grimace(rng, strength).units * (strength > 0))
        angles = actor.head.angles + rng.normal(0, (5, 5, 2))
        tile = rendered_tile(natural, actor, expression, angles, None)
        total = _OWN_PSPI[natural.levels[0]] + pspi(expression.units)
        lowest, highest = np.searchsorted(PSPI_BANDS, [total - 1, total + 1], "right").tolist()
        yield replace(tile, kind=WORSENED, levels=(lowest, highest))


def back_of_head(person: str, actor: Actor, rng: Generator) -> Tile:
    angles = np.array([rng.uniform(135, 225), rng.normal(0, 15), 0])
    face = actor.express(units())
    picture, _ = actor.render(face, angles, TILE, 2, clutter(rng, TILE))
    return faceless(person, BACK, picture)


def _with_teeth(rng: Generator) -> Expression:
    """Real teeth and folds must turn up in pain as well, or they would prove that there is none."""
    if rng.random() < 0.55:
        strength = rng.uniform(0.45, 1)
        expression = grimace(rng, strength)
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
