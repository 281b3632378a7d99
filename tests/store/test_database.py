"""Opening, upgrading and copying. `released/` is what each release stored, and answered with."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, create_engine

from painwatch.settings import Settings
from painwatch.store.database import Database, DatabaseError
from painwatch.store.tables import metadata
from receivers import events
from support import ROOT, bearer, eventually, run, served

RELEASED = Path(__file__).parent / "released"


def test_the_migrations_build_the_schema(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_of_a_newer_release_is_refused(database, any_database):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="newer release"):
        Database(any_database)


def test_only_its_owner_reads_the_sqlite_file(tmp_path):
    Database(Settings(database_url=f"sqlite:///{tmp_path}/own.db")).close()
    assert (tmp_path / "own.db").stat().st_mode & 0o077 == 0


def test_servers_that_start_together_migrate_once(any_database, tmp_path):
    with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        starts = [served(tmp_path / str(n), data_dir=tmp_path / "data") for n in range(3)]
        clients = [client for _, client in pool.map(stack.enter_context, starts)]
        clients[0].put("/v1/beds/a", json={})
        assert [client.get("/v1/beds/a").status_code for client in clients] == [200] * 3


def as_postgres(file, url, revision):
    source = create_engine(f"sqlite:///{file}")
    target = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    (old := MetaData()).reflect(source, only=lambda name, _: name != "alembic_version")
    with source.connect() as reading, target.begin() as writing:
        config = Config(attributes={"connection": writing})
        config.set_main_option("script_location", str(ROOT / "migrations"))
        command.upgrade(config, revision)
        for table in old.sorted_tables:
            writing.execute(table.insert(), reading.execute(table.select()).mappings().all())
        for name in ("alarms", "events"):
            writing.exec_driver_sql(f"SELECT setval('{name}_id_seq', max(id)) FROM {name}")
    source.dispose(), target.dispose()


def test_what_the_first_release_stored_opens_whole(any_database, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "painwatch.db")) as old:
        old.executescript((RELEASED / "0001.sql").read_text(encoding="utf-8"))
        pictures = dict(old.execute("SELECT * FROM pictures"))
        told = old.execute("SELECT id, type, data FROM events").fetchall()
    if url := any_database.database_url:
        as_postgres(file, url.get_secret_value(), "0001")
    then = json.loads((RELEASED / "0001.json").read_text(encoding="utf-8"))
    with served(tmp_path) as (_, client):
        for path, items in then["answers"].items():
            pairs = zip(client.items(path), items, strict=True)
            assert [{name: new[name] for name in old} for new, old in pairs] == items
        assert {id: client.get(f"/v1/alarms/{id}/frame").content for id in pictures} == pictures
        with client.stream("GET", "/v1/events", headers={"Last-Event-ID": "0"}) as response:
            replayed = list(islice(events(response), len(told)))
        assert replayed == [(str(id), kind, json.loads(data)) for id, kind, data in told]
        a, b, unused = client.items("/v1/beds")
        assert (a["region"]["left"], unused["policy"], unused["stay"]) == (0.1, "every_frame", None)
        assert b["resting_face"]["declared_by"] == "admin"
        assert client.get("/v1/me", headers=bearer(then["token"])).json()["wards"] == ["east"]
        assert client.raise_alarm("c")["id"] > max(pictures)


def test_a_running_server_is_backed_up_and_moved_to_postgres(any_database, postgres, tmp_path):
    paths = "/v1/alarms/1/frame", "/v1/tokens", "/v1/stays"
    file, url = tmp_path / "backup.db", postgres.new_database()
    with served(tmp_path) as (_, client):
        client.token("nurse")
        client.raise_alarm("a")
        eventually(lambda: client.items("/v1/beds/a/readings"))
        assert "1 alarms" in run("database", "backup", file, data_dir=tmp_path).stdout
        assert "exists already" in run("database", "backup", file, data_dir=tmp_path).stderr
        before = client.alarms(kind="pain")[0]["uid"], [client.get(p).content for p in paths]
    assert "1 alarms" in run("database", "load", file, database_url=url).stdout
    assert "not empty" in run("database", "load", file, database_url=url).stderr
    with served(tmp_path, database_url=url) as (_, client):
        after = client.alarms(kind="pain")[0]["uid"], [client.get(p).content for p in paths]
        assert after == before and client.items("/v1/beds/a/readings")
        assert client.raise_alarm("b")["id"] > 1
