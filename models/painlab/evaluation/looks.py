"""Single pictures through the monitor that serves them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from painlab.evaluation.bench import Bench, shards_in
from painlab.synth.photos import Photo
from painmodels.arrays import Array, Image
from painmodels.labels import ACTION_UNITS
from painmodels.observation import Observation
from painmodels.sessions import Sessions
from painwatch.core.reading import Reading
from painwatch.monitor.offline import OfflineBed

_A_JOB = 500


@dataclass(frozen=True)
class Looks:
    """A row for each picture. One that was not scored has level -1 and score 0."""

    level: Array
    score: Array
    side: Array
    units: Array

    @classmethod
    def of(cls, rows: Iterable[Array]) -> Self:
        table = np.array(list(rows)).reshape(-1, 3 + len(ACTION_UNITS))
        return cls(table[:, 0].astype(int), table[:, 1], table[:, 2], table[:, 3:])

    @property
    def scored(self) -> Array:
        return self.level >= 0


def row_of(reading: Reading, seen: Observation) -> Array:
    """Returns one picture's row of `Looks`."""
    if reading.level and seen.box and seen.units is not None:
        return np.array([reading.level.rank, reading.score, seen.box.side, *seen.units])
    return np.array([-1, 0.0, *[np.nan] * (1 + len(ACTION_UNITS))])


def _look(sessions: Sessions, picture: Image) -> Array:
    """The picture stands alone: the face is found from a cold start, and has no baseline."""
    return row_of(*OfflineBed(sessions).see(picture, 0))


def _look_at_photo(sessions: Sessions, photo: Photo) -> Array:
    return _look(sessions, photo.read())


def _look_at_tile(folder: Path, sessions: Sessions, index: int) -> Array:
    return _look(sessions, shards_in(folder)[index].picture)


def look_at(sessions: Sessions, pictures: Iterable[Image]) -> Looks:
    return Looks.of(_look(sessions, picture) for picture in pictures)


def look_at_photos(bench: Bench, photos: Sequence[Photo]) -> Looks:
    return Looks.of(bench.each(_look_at_photo, photos, "Looking at photos", _A_JOB))


def look_at_tiles(bench: Bench, folder: Path, chosen: Array) -> Looks:
    """`chosen` says for each of the folder's tiles whether it is wanted."""
    indices = np.flatnonzero(chosen).tolist()
    return Looks.of(bench.each(partial(_look_at_tile, folder), indices, "Looking at tiles", _A_JOB))
