"""Photos that already show a grimace, and stronger grimaces rendered on top of them.

If every untouched photo were free of pain, a network would learn that a natural face is.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from painlab.data.shards import GRIMACE, TILE, TILE_MARGIN, Tile
from painlab.synth.actor import Actor
from painlab.synth.expressions import PSPI_BANDS, grimace, pspi

# FairFace training photos with lowered brows, tightened eyes and a raised lip or wrinkled nose.
# Model-labelled by their look alone, among those that scored highest; most squint, shout or sing.
_NUMBERS = (
    863, 1004, 1055, 1230, 1519, 1851, 2056, 3116, 4108, 4174, 4824, 6218, 7461, 8586, 10044, 11032,
    11599, 11810, 12121, 12937, 14461, 14702, 14768, 14958, 14983, 15872, 16476, 17158, 17267,
    18556, 18583, 20121, 20622, 20724, 21581, 22248, 22279, 23066, 23169, 24117, 24674, 24747,
    25037, 25760, 25889, 26047, 26096, 26410, 26439, 26551, 27136, 27377, 27594, 27846, 28295,
    28561, 28583, 29099, 29684, 30507, 31779, 31874, 32291, 32325, 32586, 32649, 33051, 33222,
    33239, 33479, 33968, 35459, 35877, 36124, 36293, 36525, 36551, 36555, 36904, 36984, 37158,
    37599, 38762, 38959, 39464, 39469, 39511, 39965,
)  # fmt: skip
GRIMACING = {f"train/{number}.jpg" for number in _NUMBERS}

_OWN_PSPI = 4.5


def grimace_tiles(person: str, actor: Actor, rng: Generator) -> Iterator[Tile]:
    """The photo as it is, and made worse. Its own action units are unknown, so these are too."""
    for strength in (0, 0, 0.15, *rng.uniform(0.15, 0.7, 5)):
        added = grimace(rng, strength).units * (strength > 0)
        angles = actor.head.angles + rng.normal(0, (5, 5, 2)) * (strength > 0)
        picture, landmarks = actor.render(actor.express(added), angles, TILE, TILE_MARGIN)
        level = int(np.searchsorted(PSPI_BANDS, _OWN_PSPI + pspi(added), "right"))
        yield Tile(person, GRIMACE, level, angles[0], added * np.nan, landmarks, picture)
