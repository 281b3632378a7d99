import random
import shutil
import sqlite3
import uuid
from contextlib import ExitStack, closing, contextmanager

import pytest

from painmodels.bundle import Bundle
from painwatch.settings import Settings
from painwatch.store import database as database_module
from painwatch.store.database import Database
from simulated_servers import FakeClock, GivenPerception
from simulated_ward import World


@pytest.fixture
def new_world(tmp_path, monkeypatch):
    """Makes a world from a seed, on an SQLite file that is never synced to disk."""
    manifest = Bundle.open().manifest
    monkeypatch.setattr("painwatch.monitor.live.Perception", GivenPerception)
    monkeypatch.setattr(database_module, "_PRAGMAS", ("journal_mode=WAL", "synchronous=OFF"))

    def open_database(path):
        return closing(Database(Settings(database_url=f"sqlite:///{path}")))

    with open_database(tmp_path / "empty.db"):
        pass

    @contextmanager
    def new(seed, **options):
        ids = random.Random(seed)
        clock = FakeClock()
        monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(int=ids.getrandbits(128)))
        monkeypatch.setattr("painwatch.store.servers.clock", lambda _: clock.seconds)
        path = shutil.copy(tmp_path / "empty.db", tmp_path / "world.db")
        with open_database(path) as database, closing(sqlite3.connect(path)) as oracle:
            yield World(database, oracle, manifest, random.Random(seed), clock, **options)

    return new


@pytest.fixture
def world(new_world):
    """One bed, `a`, whose camera streams a calm face to the first of two servers."""
    with ExitStack() as stack:
        made = stack.enter_context(new_world(0, beds="a"))
        made.connect(made.cameras["a"], made.servers[0])
        made.run(5)
        yield made
