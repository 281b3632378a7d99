import os
import shutil
import socket
import subprocess
import tempfile
import threading
import uuid
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from sqlalchemy import create_engine

from painmodels.runtime.bundle import Bundle
from painmodels.runtime.sessions import Sessions
from painwatch.api.server import Server, listen
from painwatch.service import Service
from painwatch.settings import Settings
from painwatch.store.database import Database
from support import ADMIN, Client, eventually, missing

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """No test reads the developer's settings or touches their database."""
    for name in [name for name in os.environ if name.startswith("PAINWATCH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PAINWATCH_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def sessions():
    return Sessions(Bundle.open(), "cpu")


@pytest.fixture(scope="session")
def postgres():
    """A cluster of the tests' own, on loopback."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
    if not found[-1]:
        missing("PostgreSQL")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            line = [found[-1], "--silent", "-D", f"{folder}/data", *arguments]
            subprocess.run(line, user=user, cwd=folder, check=True)

        control("initdb", "-o", "-A trust -U postgres -E UTF8 --no-locale --no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F -c timezone=Asia/Tokyo"
        control("start", "-l", f"{folder}/log", "-o", options)
        yield f"postgres@127.0.0.1:{port}"
        control("stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_database(request):
    """Settings for an empty database of each kind."""
    if request.param == "sqlite":
        return Settings(admin_token=ADMIN)
    place, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
    engine = create_engine(f"postgresql+psycopg://{place}/postgres", isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return Settings(admin_token=ADMIN, database_url=f"postgresql://{place}/{name}")


@pytest.fixture
def database(any_database):
    with closing(Database(any_database)) as opened:
        yield opened


@pytest.fixture
def service(request):
    """On SQLite, unless the test also asks for `any_database`."""
    if "any_database" in request.fixturenames:
        return Service(request.getfixturevalue("any_database"))
    return Service(Settings(admin_token=ADMIN))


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
