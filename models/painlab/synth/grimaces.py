"""Photos that already show a grimace, and stronger grimaces rendered on top of them.

If every untouched photo were free of pain, a network would learn that a natural face is.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.random import Generator

from painlab.data.shards import GRIMACE, TILE, TILE_MARGIN, Tile
from painlab.synth.actor import Actor
from painlab.synth.expressions import PSPI_BANDS, grimace, pspi


class Look(StrEnum):
    """All but the laugh have lowered brows, tightened eyes and a raised lip or wrinkled nose."""

    GRIMACE = "grimace"
    GRIMACE_TEETH = "grimace_teeth"
    SCREAM = "scream"
    LAUGH = "laugh"


@dataclass(frozen=True)
class Label:
    """A FairFace photo, model-labelled by its look alone. Most grimaces squint, shout or sing."""

    file: str
    expression: Look
    held_out: bool


def read_labels() -> Iterator[Label]:
    """Reads the table of labelled photos that lies beside this module."""
    table = Path(__file__).with_name("expression_labels.csv")
    with table.open(newline="", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            yield Label(row["file"], Look(row["expression"]), row["held_out"] == "true")


HELD_OUT = {label.file for label in read_labels() if label.held_out}
"""Photos that are kept for measuring: no tile is made from them."""
GRIMACING = {label.file for label in read_labels() if label.expression != Look.LAUGH} - HELD_OUT
"""Photos that are trained on as pain."""

_OWN_PSPI = 4.5


def grimace_tiles(person: str, actor: Actor, rng: Generator) -> Iterator[Tile]:
    """The photo as it is, and made worse. Its own action units are unknown, so these are too."""
    for strength in (0, 0, 0.15, *rng.uniform(0.15, 0.7, 5)):
        added = grimace(rng, strength).units * (strength > 0)
        angles = actor.head.angles + rng.normal(0, (5, 5, 2)) * (strength > 0)
        picture, landmarks = actor.render(actor.express(added), angles, TILE, TILE_MARGIN)
        level = int(np.searchsorted(PSPI_BANDS, _OWN_PSPI + pspi(added), "right"))
        yield Tile(person, GRIMACE, level, angles[0], added * np.nan, landmarks, picture)
