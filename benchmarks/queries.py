"""REST on a large database: 500 beds, a million alarms and 20 million readings."""

import sqlite3
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from painwatch.settings import Settings
from painwatch.store.database import Database
from painwatch.times import iso, now
from rig import Rows, percentile, served

_DAY = 86_400
_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {}) "
# Bed 0 has a whole day of readings, and the others 11 hours. The alarms span 30 days.
_FILL = f"""
{_NUMBERS.format(500)} INSERT INTO beds (name, ward, options, stay)
SELECT i, 'w' || (i / 20), '{{}}', i + 1 FROM n;
INSERT INTO stays (id, bed, ward, patient, admitted_at, recorded_at)
SELECT stay, name, ward, 'p' || name, datetime('now', '-30 days'), datetime() FROM beds;
{_NUMBERS.format(_DAY)} INSERT INTO readings
SELECT stay, unixepoch() - {_DAY} + i, 'ok', i % 4, 0.5, i % 10, 30, 30
FROM beds CROSS JOIN n WHERE name = '0' OR i >= {_DAY - 40_000};
{_NUMBERS.format(10**6)} INSERT INTO alarms
(bed, ward, stay, patient, uid, kind, cause, state, level, bundle, time, ended_at)
SELECT i % 500, 'w' || (i % 500 / 20), i % 500 + 1, 'p' || (i % 500), printf('%032x', i),
iif(i % 7, 'pain', 'technical'), iif(i % 7, 'pain', 'frozen'),
iif(i < 999900, 'resolved', 'raised'), iif(i % 7, 'low', NULL), 'b',
datetime('now', ((i - 1000000) * 2.59) || ' seconds'), datetime() FROM n;
"""


def queries(seconds: float) -> Rows:
    with TemporaryDirectory() as folder:
        url = f"sqlite:///{(file := Path(folder, 'large.db'))}"
        Database(Settings(database_url=SecretStr(url))).close()
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;" + _FILL)
        yield "The database", f"{file.stat().st_size / 1e9:.1f} GB"
        hour, month = (iso(now() - timedelta(hours=hours)) for hours in (1, 700))
        asked = {
            "`GET /v1/beds`": ["/v1/beds"],
            "Alarms, by the slowest filter": [
                f"/v1/alarms?{query}"
                for query in (
                    *("", "bed={bed}", "ward=w3", "kind=technical", "cursor=500000"),
                    *("state=raised", "ward=w3&state=raised&state=acknowledged", "state=resolved"),
                    *(f"since={hour}", f"since={month}", f"bed={{bed}}&since={hour}"),
                    *("ward=w3&kind=technical&state=resolved", "ward=none&kind=pain"),
                )
            ],
            "History, 1,000 rows": ["/v1/beds/{bed}/readings"],
            "History for a day, by the minute": ["/v1/beds/0/readings?step=60&limit=1440"],
            "A day as CSV": ["/v1/beds/0/timeline.csv"],
            "FHIR, by patient": [
                f"/fhir/{kind}?patient=p{{bed}}" for kind in ("Observation", "Flag")
            ],
            "FHIR, by the slowest other search": [
                f"/fhir/{query}"
                for query in (
                    *("Flag", "Flag?status=active", "Flag?_sort=date", f"Flag?date=gt{hour}"),
                    *("Flag?patient=p1,p{bed}&_sort=date", "Flag?category=safety", "Flag?_id=7,9"),
                    *("Observation", "Observation?patient=p{bed}&_sort=-date&_count=1"),
                    *("Observation?code=72514-3", f"Observation?date=gt{hour}"),
                )
            ],
        }
        with served(database_url=url) as server:
            rng = Random(0)

            def slow(path: str) -> float:
                times = []
                for _ in range(max(int(seconds * 5), 10)):
                    start = time.perf_counter()
                    server.client.get(path.format(bed=rng.randrange(500))).raise_for_status()
                    times.append(time.perf_counter() - start)
                return sorted(times)[int(0.99 * (len(times) - 1))]

            for name, paths in asked.items():
                yield f"{name}, p99", percentile([max(map(slow, paths))])
