import os
import threading
from contextlib import closing, contextmanager

import pytest
from hypothesis import settings as hypothesis_settings

from painmodels.bundle import Bundle
from painmodels.sessions import Sessions
from painwatch.api.server import Server, listen
from painwatch.api.service import Service
from painwatch.settings import Settings
from painwatch.store.database import Database
from programs import Postgres
from scripted import ScriptedPerception
from support import ADMIN, Client, eventually

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="Use it wherever SQLite is the default"
    )
    parser.addoption("--steps", type=int, default=6000, help="Of the simulation")
    parser.addoption("--first-seed", type=int, default=0, help="Of the simulation")
    parser.addoption("--slow", action="store_true", help="Run the tests marked slow too")


def pytest_collection_modifyitems(config, items):
    """Deselects the slow tests unless --slow is given, and those that --postgres cannot change."""
    markers = set()
    if not config.getoption("slow"):
        markers.add("slow")
    if config.getoption("postgres"):
        markers.add("own_database")
    left_out = [item for item in items if markers & {mark.name for mark in item.iter_markers()}]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def own_settings(request, monkeypatch, tmp_path):
    """No test reads the developer's settings or touches their database."""
    for name in [name for name in os.environ if name.startswith("PAINWATCH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PAINWATCH_DATA_DIR", str(tmp_path / "data"))
    if request.config.getoption("postgres"):
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("PAINWATCH_DATABASE_URL", url)


@pytest.fixture(scope="session")
def sessions():
    return Sessions(Bundle.open(), "cpu")


@pytest.fixture(scope="session")
def postgres():
    with Postgres.running() as cluster:
        yield cluster


@pytest.fixture
def shared_database(postgres, monkeypatch):
    """Every server of the test uses one empty PostgreSQL database."""
    monkeypatch.setenv("PAINWATCH_DATABASE_URL", postgres.new_database())


@pytest.fixture
def sqlite(monkeypatch):
    monkeypatch.delenv("PAINWATCH_DATABASE_URL", raising=False)


@pytest.fixture(
    params=["sqlite", pytest.param("shared_database", id="postgresql", marks=pytest.mark.slow)]
)
def any_database(request):
    """Settings for an empty database of each kind."""
    request.getfixturevalue(request.param)
    return Settings(admin_token=ADMIN)


@pytest.fixture
def database(any_database):
    with closing(Database(any_database)) as opened:
        yield opened


@pytest.fixture
def real_models():
    """Makes `service` score real pictures, in place of scripted ones."""


@pytest.fixture
def service(request, monkeypatch):
    if "real_models" not in request.fixturenames:
        monkeypatch.setattr("painwatch.monitor.live.Perception", ScriptedPerception)
    for choice in {"any_database", "shared_database", "sqlite"} & set(request.fixturenames):
        request.getfixturevalue(choice)
    return Service(Settings(admin_token=ADMIN))


@pytest.fixture
def outage(service):
    """Within it, `service` does not reach its database."""

    @contextmanager
    def without_database():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Database, "migrate", lambda _: None)
            service.database.is_unchecked = True
            eventually(lambda: service.health.down)
            yield
        eventually(lambda: not service.health.down)

    return without_database


@pytest.fixture
def client(service):
    """A real server on loopback, in this process."""
    server = Server(service)
    with listen("127.0.0.1", 0) as listening:
        thread = threading.Thread(target=server.run, args=([listening],))
        with Client(f"http://127.0.0.1:{listening.getsockname()[1]}") as admin:
            thread.start()
            eventually(lambda: server.started)
            yield admin
        server.should_exit = True
        thread.join()
