"""Each stay's baseline and fault timers, as its bed's owner last saved them, by bundle."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from painwatch.core.baseline import Baseline, Rest, Side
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
    upsert(connection, checkpoints, [row_of(each) for each in saved if each.claim in claims])


def row_of(checkpoint: Checkpoint) -> dict[str, object]:
    """Returns a checkpoint as it is stored."""
    baseline = checkpoint.baseline
    return {
        "stay": checkpoint.stay,
        "bundle": checkpoint.bundle,
        "bed": checkpoint.bed,
        "claim": checkpoint.claim,
        "time": checkpoint.time,
        "revision": checkpoint.revision,
        "baseline": {
            "population": baseline.population.tolist(),
            "rests": {side: _stored(rest) for side, rest in baseline.rests.items()},
        },
        "sight": _SIGHT.dump_python(checkpoint.sight, mode="json"),
    }


def _stored(rest: Rest) -> dict[str, Any]:
    return rest._asdict() | {"units": rest.units.tolist()}


def _rest(stored: dict[str, Any]) -> Rest:
    return Rest(**stored)._replace(units=np.array(stored["units"], np.float32))


def from_row(row: Mapping[Any, Any]) -> Checkpoint:
    """Returns the checkpoint that a row holds."""
    rests = {Side(side): _rest(stored) for side, stored in row["baseline"]["rests"].items()}
    baseline = Baseline(np.array(row["baseline"]["population"], np.float32), rests)
    sight = _SIGHT.validate_python(row["sight"])
    return Checkpoint(**{**row, "baseline": baseline, "sight": sight})


def of_stays(connection: Connection, stays: Collection[int]) -> list[Checkpoint]:
    """Returns the checkpoints of these stays."""
    query = select(checkpoints).where(checkpoints.c.stay.in_(stays))
    return [from_row(row) for row in connection.execute(query).mappings()]
