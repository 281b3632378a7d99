"""Draws a room in which heads move as a script says: a patient, other people, and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from painlab.data import props
from painlab.data.camera import compressed, grey, noisy
from painlab.data.clutter import any_colour, cloth, clutter
from painlab.data.pools import mirrored
from painlab.data.shards import TILE, TILE_MARGIN, Tile
from painmodels.arrays import Array, Image
from painmodels.crop import Box

WIDTH = 640
HEIGHT = 360
_BREATH_SECONDS = 4.5
_BREATH_PIXELS = 0.5
_EXPRESSION_SECONDS = 3.0
_BORDER_PIXELS = 6


class Wears(Enum):
    NOTHING = auto()
    MASK = auto()
    BEARD = auto()
    FLANNEL = auto()
    """It hides the whole face."""


class Key(NamedTuple):
    """Where a head is at one moment. Between two keys it moves evenly."""

    at: float
    x: float
    y: float
    side: float
    yaw: float = 0
    wears: Wears = Wears.NOTHING
    shows: bool = True
    """This and what it wears hold until the next key."""


@dataclass(frozen=True)
class Figure:
    """One head in the room. It is there from its first key to its last."""

    tiles: Sequence[Tile]
    keys: Sequence[Key]
    roll: float = 0.0
    moves: bool = True
    """Whether it breathes and changes its expression."""
    has_border: bool = False

    def key_at(self, at: float) -> Key | None:
        """Returns where it is, or None while it does not show."""
        for before, after in pairwise(self.keys):
            if before.at <= at < after.at and before.shows:
                share = (at - before.at) / (after.at - before.at)
                between = np.add(before[:5], share * np.subtract(after[:5], before[:5]))
                return Key._make([*between, before.wears, True])
        return None


class Room:
    """A wall and a bed, seen by a noisy camera."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rng = rng = np.random.default_rng(seed)
        self._empty = cv2.resize(clutter(rng, HEIGHT), (WIDTH, HEIGHT))
        self._empty[:, 130:430] = cloth(rng, HEIGHT)[:, :300]
        pillow = np.zeros((HEIGHT, WIDTH), np.float32)
        cv2.rectangle(pillow, (170, 90), (390, 260), (1,), -1)
        pillow = (cv2.blur(pillow, (61, 61)) * 8 - 4).clip(0, 1)
        linen = cv2.resize(cloth(rng, HEIGHT, [215, 215, 215]), (WIDTH, HEIGHT))
        self._empty = cv2.blendLinear(linen, self._empty, pillow, 1 - pillow)
        self._border_colour = any_colour(rng)
        oval = np.zeros((TILE, TILE), np.float32)
        cv2.ellipse(oval, (TILE // 2, TILE // 2), (70, 82), 0, 0, 360, (1,), -1)
        self._oval = cv2.blur(oval, (11, 11))

    def picture(self, figures: Sequence[Figure], at: float, infrared: bool) -> Image:
        """Returns the camera's picture. Later figures are in front of earlier ones."""
        picture = self._empty.copy()
        for figure in figures:
            key = figure.key_at(at)
            if key:
                self._draw(picture, figure, key)
        if infrared:
            picture = grey(picture, (0.0, 0.1, 0.95))
        return compressed(noisy(picture, self._rng, 3), 80)

    def _draw(self, picture: Image, figure: Figure, key: Key) -> None:
        head = self._dressed(_tile_for(figure, key), key.wears)
        cover = self._oval
        y = key.y
        if figure.has_border:
            inner = head[_BORDER_PIXELS:-_BORDER_PIXELS, _BORDER_PIXELS:-_BORDER_PIXELS]
            edges = (_BORDER_PIXELS,) * 4
            head = cv2.copyMakeBorder(inner, *edges, cv2.BORDER_CONSTANT, value=self._border_colour)
            cover = np.ones_like(cover)
        elif figure.moves:
            y += _BREATH_PIXELS * np.sin(2 * np.pi * key.at / _BREATH_SECONDS)
        reach = np.array([-key.side, key.side])
        left, right = (key.x + reach).clip(0, WIDTH).astype(int)
        top, bottom = (key.y + reach).clip(0, HEIGHT).astype(int)
        part = picture[top:bottom, left:right]
        if not part.size:
            return
        placing = Box(key.x - left, y - top, key.side * TILE_MARGIN, figure.roll).to_picture(TILE)
        drawn = cv2.warpAffine(head, placing, part.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        alpha = cv2.warpAffine(cover, placing, part.shape[1::-1])
        part[:] = cv2.blendLinear(drawn, part, alpha, 1 - alpha)

    def _dressed(self, tile: Tile, wears: Wears) -> Image:
        rng = np.random.default_rng(self._seed)
        points: Array = tile.landmarks
        match wears:
            case Wears.MASK:
                return props.masked(tile.picture, points, rng)
            case Wears.BEARD:
                return props.bearded(tile.picture, points, rng)
            case Wears.FLANNEL:
                return cloth(rng, TILE)
        return tile.picture


def _tile_for(figure: Figure, key: Key) -> Tile:
    """Returns the view that is nearest to the key's. Of several, each has its turn."""
    misses = np.array([abs(tile.yaw - key.yaw) for tile in figure.tiles])
    nearest = np.flatnonzero(misses <= misses.min() + 7)
    turn = int(key.at / _EXPRESSION_SECONDS) if figure.moves else 0
    return figure.tiles[int(nearest[turn % len(nearest)])]


def reflected(figure: Figure, x: float, y: float, scale: float) -> Figure:
    """Returns a figure as a mirror at that place shows it."""
    keys = [key._replace(x=x, y=y, side=key.side * scale) for key in figure.keys]
    tiles = [mirrored(tile) for tile in figure.tiles]
    return replace(figure, tiles=tiles, keys=keys, roll=-figure.roll)
