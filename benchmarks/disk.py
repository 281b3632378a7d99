"""What a day of one bed's readings, features and margins takes on disk, if every second has all."""

import os
from contextlib import closing
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import text

from painmodels.bundle import Bundle
from painmodels.observation import Status
from painwatch.core.fit import CUES
from painwatch.core.limits import Limits
from painwatch.core.margins import FRAME, Margins
from painwatch.core.reading import Features
from painwatch.core.seconds import Second
from painwatch.settings import Settings
from painwatch.store import readings
from painwatch.store.database import Database
from painwatch.times import now
from rig import Rows

_BEDS = 10
_SECONDS = 8640
_DAY = 86_400
_SIZES = {
    "sqlite": "SELECT sum(pgsize) FROM dbstat WHERE name = :name",
    "postgresql": "SELECT pg_total_relation_size(:name)",
}


def disk(seconds: float) -> Rows:
    """Writes ten beds side by side, to SQLite or to the empty database at BENCH_DATABASE_URL."""
    rng = np.random.default_rng(0)
    bundle = Bundle.open().manifest.id
    start = int(now().timestamp())

    def scored(stay: int, second: int) -> Second:
        face = Features(rng.normal(size=3).tolist(), rng.random(20), rng.normal(size=16))
        margins = Margins(np.zeros(10, FRAME), Limits())
        kept = (face, bundle, rng.random(len(CUES)), margins)
        return Second(stay, second, Status.OK, 10, 10, 0, rng.random(), 0.3, *kept)

    with TemporaryDirectory() as folder:
        url = os.environ.get("BENCH_DATABASE_URL", f"sqlite:///{folder}/disk.db")
        database = Database(Settings.model_validate({"database_url": url}))
        with closing(database), database.write(seconds=None) as connection:
            for second in range(start, start + _SECONDS):
                readings.add(connection, [scored(stay, second) for stay in range(1, _BEDS + 1)])
            size = text(_SIZES[connection.dialect.name])
            for name in ("readings", "features", "margins"):
                each = connection.scalar(size, {"name": name}) / (_BEDS * _SECONDS)
                day = each * _DAY / 1e6
                yield (
                    f"{name.capitalize()} on disk",
                    f"{each:.0f} bytes a second, {day:.1f} MB a day",
                )
