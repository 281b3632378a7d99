"""Each stay's baseline and fault timers, as its bed's owner last saved them, by bundle."""

from collections.abc import Collection, Sequence

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from painwatch.core.baseline import Baseline
from painwatch.core.bed import Checkpoint
from painwatch.core.sight import Sight
from painwatch.store.rows import upsert
from painwatch.store.tables import beds, checkpoints

_SIGHT = TypeAdapter(Sight)


def save(connection: Connection, saved: Sequence[Checkpoint]) -> None:
    """Stores those that come from a bed's present owner. Their stays must exist."""
    if not saved:
        return
    claimed = select(beds.c.claim).where(beds.c.claim.in_({each.claim for each in saved}))
    claims = set(connection.scalars(claimed))
    upsert(connection, checkpoints, [_row(each) for each in saved if each.claim in claims])


def _row(checkpoint: Checkpoint) -> dict[str, object]:
    baseline = checkpoint.baseline
    return {
        "stay": checkpoint.stay,
        "bundle": checkpoint.bundle,
        "bed": checkpoint.bed,
        "claim": checkpoint.claim,
        "time": checkpoint.time,
        "revision": checkpoint.revision,
        "baseline": {
            "units": baseline.units.tolist(),
            "learned_seconds": baseline.learned_seconds,
            "odds": baseline.odds,
        },
        "sight": _SIGHT.dump_python(checkpoint.sight, mode="json"),
    }


def of_stays(connection: Connection, stays: Collection[int]) -> list[Checkpoint]:
    """Returns the checkpoints of these stays."""
    found = []
    for row in connection.execute(select(checkpoints).where(checkpoints.c.stay.in_(stays))):
        units = np.array(row.baseline["units"], np.float32)
        baseline = Baseline(units, row.baseline["learned_seconds"], row.baseline["odds"])
        sight = _SIGHT.validate_python(row.sight)
        found.append(Checkpoint(**{**row._asdict(), "baseline": baseline, "sight": sight}))
    return found
