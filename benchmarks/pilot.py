"""A month's report and a week's tuning of 30 beds, alone and beside live cameras."""

import asyncio
import json
import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil
from pydantic import SecretStr

import launch
import pilot_ward
from painwatch.settings import Settings
from painwatch.store.database import Database
from painwatch.times import iso, now
from pilot_ward import WARD, Plan
from rig import PAINWATCH, Load, Rows, Server, admin, footage, percentile, served

_DAY = 86_400
_DAYS = 30
_DAYS_WITH_FEATURES = 7
_PLAN = Plan(30, 24, shares=(0.08, 0.2, 0.1), scored=0.07, sign_seconds=(60, 240))
_LIVE_BEDS = 10
_ENTRIES = 50

# Each earlier day is a copy of the simulated one, with stays and patients of its own.
_ALARMS = 100_000
_OWN_IDS = {"id": "id + {ids}", "stay": "stay + {stays}", "alarm": "alarm + {ids}"}
_COPIES = {
    "stays": {"id": "id + {stays}", "patient": "patient || '-{day}'"},
    "placements": {},
    "readings": {},
    "quarters": {"quarter": "quarter - {day} * 96"},
    "alarms": {"uid": "uid || '-{day}'"},
    "episodes": {},
    "assessments": {},
    "features": {},
    "margins": {},
}


def pilot(seconds: float) -> Rows:
    """Needs 5 GB of disk. The simulation alone takes some minutes."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "pilot.db")
        end = fill(file)
        yield from measure(file, end, seconds)


def fill(file: Path) -> datetime:
    """Writes 30 days of 30 beds, and returns when they end."""
    end = now().replace(minute=0, second=0, microsecond=0)
    with closing(Database(Settings(database_url=SecretStr(f"sqlite:///{file}")))) as database:
        pilot_ward.fill(database, _PLAN, int(end.timestamp()))
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
        for day in range(1, _DAYS):
            for table in _COPIES:
                if day < _DAYS_WITH_FEATURES or table not in ("features", "margins"):
                    connection.execute(_copy(connection, table, day))
    return end


def _copy(connection: sqlite3.Connection, table: str, day: int) -> str:
    changed = _OWN_IDS | {"second": "second - {day} * 86400"} | _COPIES[table]
    columns = []
    for _, name, kind, *_ in connection.execute(f"PRAGMA table_info({table})"):
        earlier = f'datetime("{name}", \'-{day} days\') || substr("{name}", 20)'
        columns.append(changed.get(name, earlier if kind == "DATETIME" else f'"{name}"'))
    listed = ", ".join(columns).format(day=day, stays=day * _PLAN.beds, ids=day * _ALARMS)
    original = {"stays": f"id <= {_PLAN.beds}", "episodes": f"alarm < {_ALARMS}"}
    where = original.get(table, f"stay <= {_PLAN.beds}")
    return f"INSERT INTO {table} SELECT {listed} FROM {table} WHERE {where}"


def measure(file: Path, end: datetime, seconds: float) -> Rows:
    """Times the report and the tuning of a database that `fill` wrote."""
    url = f"sqlite:///{file}"
    month = {"ward": WARD, "since": iso(end - timedelta(days=_DAYS)), "until": iso(end)}
    week = {"since": iso(end - timedelta(days=7)), "until": iso(end)}
    yield "The database", f"{file.stat().st_size / 1e9:.1f} GB"

    line = [*PAINWATCH, "report", "--out", str(file.with_name("report.html"))]
    line += [f"--{name}={value}" for name, value in month.items()]
    for run in ("first", "second"):
        start = time.perf_counter()
        environment = launch.environment(database_url=url)
        subprocess.run(line, env=environment, check=True, capture_output=True)
        yield f"`painwatch report`, {run} run", f"{time.perf_counter() - start:.1f} s"

    with served(database_url=url, reading_days=2 * _DAYS) as server:
        for path in ("/v1/report", "/v1/report.html"):
            with _watching(server) as peak:
                answer = server.client.get(path, params=month).raise_for_status()
            yield f"`GET {path}`", f"{answer.elapsed.total_seconds():.1f} s, {peak()}"
        report = server.client.get("/v1/report", params=month).json()
        scores = sum(row["scores"] + row["unseen"] for row in report["agreement"])
        yield (
            "It covers",
            f"{report['bed_days']:.0f} bed-days, {report['alarms']} alarms, {scores} scores",
        )
        answer = server.client.get(
            "/v1/handover", params={"ward": WARD, "at": iso(end - timedelta(hours=9))}
        )
        yield "A handover", f"{answer.raise_for_status().elapsed.total_seconds():.2f} s"
        yield from _charting(server.client)

        start = time.perf_counter()
        with _watching(server) as peak:
            result, steps = _tune(server.client, week)
        took = f"{time.perf_counter() - start:.0f} s, {peak()}, {steps} steps of progress"
        yield f"A week's tuning with {len(result['points'])} settings", took
        yield "Its check", str(result["check"])

        meanwhile: dict[str, Callable[[httpx.Client], object]] = {
            "nothing": lambda _: time.sleep(0.5),
            "reports": lambda client: client.get("/v1/report.html", params=month),
            "tuning": lambda client: _tune(client, week),
        }
        for name, work in meanwhile.items():
            yield f"Live beds beside {name}", _live(server, work, seconds)


def _charting(client: httpx.Client) -> Rows:
    """Times what a nurse waits for at a bed and in the review queue."""
    bed = f"/v1/beds/{_PLAN.beds - 1}"
    client.post(f"{bed}/admit").raise_for_status()
    queue = f"/v1/alarms?ward={WARD}&shadow=true&kind=pain&judged=false"
    requests: dict[str, Callable[[int], httpx.Response]] = {
        "Entering a score": lambda number: client.post(
            f"{bed}/assessments", json={"scale": "NRS", "score": number % 10}
        ),
        "Entering an intervention": lambda number: client.post(
            f"{bed}/interventions", json={"what": f"Turn {number}"}
        ),
        f"Listing {_ENTRIES} interventions": lambda _: client.get(f"{bed}/interventions"),
        "The review queue": lambda _: client.get(queue),
    }
    for name, request in requests.items():
        answers = [request(number).raise_for_status() for number in range(_ENTRIES)]
        yield f"{name}, p99", percentile([answer.elapsed.total_seconds() for answer in answers])
    client.post(f"{bed}/discharge").raise_for_status()


def _tune(client: httpx.Client, days: dict[str, str]) -> tuple[dict[str, Any], int]:
    """Returns a tuning's result, and how many different values its progress showed."""
    tuning = client.post(f"/v1/wards/{WARD}/tunings", json=days).raise_for_status().json()
    shown = set()
    while tuning["state"] == "running":
        time.sleep(0.5)
        tuning = client.get(f"/v1/wards/{WARD}/tunings/{tuning['id']}").json()
        shown.add(tuning["progress"])
    assert tuning["result"], tuning["error"]
    return tuning["result"], len(shown)


@contextmanager
def _watching(server: Server) -> Iterator[Callable[[], str]]:
    """Gives what says by how much the memory of the server and its workers has grown at most."""
    sizes = [server.process.memory_info().rss]

    def look() -> None:
        with suppress(psutil.NoSuchProcess):
            family = [server.process, *server.process.children()]
            sizes.append(sum(each.memory_info().rss for each in family))
        time.sleep(0.2)

    with _repeating(look):
        yield lambda: f"{(max(sizes) - sizes[0]) / 1e6:.0f} MB more memory"


@contextmanager
def _repeating(work: Callable[[], object]) -> Iterator[None]:
    over = threading.Event()

    def repeat() -> None:
        while not over.is_set():
            work()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _live(server: Server, work: Callable[[httpx.Client], object], seconds: float) -> str:
    """Streams faces to some beds while `work` is done again and again, and times their alarms."""
    delays: list[float] = []

    async def listen() -> None:
        answers = []
        is_raised = False
        options: dict[str, Any] = {"headers": server.client.headers, "trust_env": False}
        async with (
            httpx.AsyncClient(**options, timeout=None) as client,
            client.stream("GET", f"{server.url}/v1/events") as events,
        ):
            async for line in events.aiter_lines():
                if line.startswith("event:"):
                    is_raised = line.endswith("alarm.raised")
                elif line.startswith("data:") and is_raised:
                    alarm = json.loads(line.removeprefix("data:"))
                    delays.append((now() - datetime.fromisoformat(alarm["time"])).total_seconds())
                    url = f"{server.url}/v1/alarms/{alarm['id']}/acknowledge"
                    answers.append(asyncio.create_task(client.post(url)))

    for bed in range(_LIVE_BEDS):
        server.client.put(f"/v1/beds/{bed}", json={"quiet_seconds": 1})
        server.client.post(f"/v1/beds/{bed}/admit")
    _, pain, *_ = footage()
    with admin(server.url) as client, _repeating(lambda: work(client)):
        load = Load(seconds).run(server.url, [pain[::2]], _LIVE_BEDS, 10 * _LIVE_BEDS, [listen()])
    for bed in range(_LIVE_BEDS):
        server.client.post(f"/v1/beds/{bed}/discharge")
    return (
        f"{load.rate:.0f} frames/s, p99 {percentile(load.latencies)}; "
        f"{len(delays)} alarms, median {percentile(delays, 50)}, worst {percentile(delays, 100)}"
    )
