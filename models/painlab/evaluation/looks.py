"""Pictures through the monitor that serves them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from painmodels.arrays import Array, Image
from painmodels.labels import ACTION_UNITS
from painmodels.sessions import Sessions
from painwatch.monitor.offline import OfflineBed


@dataclass(frozen=True)
class Looks:
    """A row for each picture. One that was not scored has level -1 and score 0."""

    level: Array
    score: Array
    side: Array
    units: Array

    @property
    def scored(self) -> Array:
        return self.level >= 0


def look_at(sessions: Sessions, pictures: Iterable[Image]) -> Looks:
    """Each picture stands alone: the face is found from a cold start."""
    rows = []
    for picture in pictures:
        reading, seen = OfflineBed(sessions).see(picture, 0)
        if reading.level and seen.box and seen.units is not None:
            rows.append((reading.level.rank, reading.score, seen.box.side, *seen.units))
        else:
            rows.append((-1, 0.0, *[np.nan] * (1 + len(ACTION_UNITS))))
    table = np.array(rows).reshape(-1, 3 + len(ACTION_UNITS))
    return Looks(table[:, 0].astype(int), table[:, 1], table[:, 2], table[:, 3:])
