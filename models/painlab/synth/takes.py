"""A take: one person in one pose, in the few dozen key frames that sequences are played from."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from painlab.data.clutter import cloth
from painlab.data.shards import TILE, Tile
from painlab.synth.actor import Actor
from painlab.synth.expressions import Expression, draw, grimace, units
from painlab.synth.natural import Natural
from painlab.synth.stills import pose, rendered_tile
from painmodels.labels import UNIT

GRIMACE_STEPS = 14
"""Key frame n of a take's grimace is about n PSPI points strong."""


def grimace_at(full: Expression, share: float) -> Expression:
    """On the way to a grimace the lids narrow at first, and shut only when it is well under way."""
    partial = full.at(share)
    partial.units[UNIT["AU43"]] = full.units[UNIT["AU43"]] * np.clip(3 * share - 0.8, 0, 1)
    return partial


def _key_frames(rng: Generator) -> Iterator[Expression]:
    """Within a kind that builds up, the frames go from weakest to strongest in equal steps."""
    yield from (Expression("rest", units()) for _ in range(3))
    yield from (Expression("blink", units(AU43=shut)) for shut in (0.5, 1))
    full = grimace(rng, 1)
    yield from (grimace_at(full, step / GRIMACE_STEPS) for step in range(1, GRIMACE_STEPS + 1))
    for kind, steps in (("smile", 2), ("laugh", 3), ("yawn", 3), ("other", 2)):
        peak = draw(rng, kind)
        yield from (peak.at(step / steps) for step in range(1, steps + 1))
    yield draw(rng, "sleep")
    yield from (draw(rng, "speech") for _ in range(4))


def take_tiles(natural: Natural, actor: Actor, rng: Generator) -> Iterator[Tile]:
    angles, behind = pose(actor, rng)
    for key in _key_frames(rng):
        yield rendered_tile(natural, actor, key, angles + rng.normal(0, 1.5, 3), behind)


def turn_tiles(natural: Natural, actor: Actor, rng: Generator) -> Iterator[Tile]:
    """One person on a pillow, from one profile to the other, at rest and in another expression."""
    pillow = cloth(rng, TILE, [215, 215, 215])
    for yaw in range(-90, 91, 15):
        angles = np.array([yaw, *actor.head.angles[1:]])
        for expression in (Expression("rest", units()), draw(rng)):
            yield rendered_tile(natural, actor, expression, angles, pillow)
