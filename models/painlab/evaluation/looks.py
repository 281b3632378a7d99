"""Pictures through the monitor that serves them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from painmodels.arrays import Array, Image
from painmodels.batching import run_alone
from painmodels.labels import ACTION_UNITS
from painmodels.sessions import Sessions
from painwatch.analysis import stamp_at
from painwatch.monitor.bed import BedMonitor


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
        seen = run_alone(sessions.run, BedMonitor(sessions.manifest).look(picture, stamp_at(0, 0)))
        if seen.face and seen.reading.level:
            rows.append(
                (seen.reading.level.rank, seen.reading.score, seen.face.box.side, *seen.face.units)
            )
        else:
            rows.append((-1, 0.0, *[np.nan] * (1 + len(ACTION_UNITS))))
    table = np.array(rows).reshape(-1, 3 + len(ACTION_UNITS))
    return Looks(table[:, 0].astype(int), table[:, 1], table[:, 2], table[:, 3:])
