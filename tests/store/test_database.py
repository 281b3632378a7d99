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
from receivers import Webhooks, events
from scripted import grimace
from support import ROOT, bearer, eventually, play, run, served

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
        for name in {"alarms", "events", "stays", "audit", "destinations"} & set(old.tables):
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


def test_what_the_second_release_stored_opens_whole(any_database, tmp_path):
    then = json.loads((RELEASED / "0002.json").read_text(encoding="utf-8"))
    # These follow the clock, under any release.
    moving = {"escalation", "escalates_at", "listening", "pause", "attempts", "error"}
    with Webhooks() as hook, closing(sqlite3.connect(tmp_path / "painwatch.db")) as old:
        hook.mood = "refuse"
        old.executescript((RELEASED / "0002.sql").read_text(encoding="utf-8"))
        with old:
            old.execute("UPDATE destinations SET url = ?", [f"http://127.0.0.1:{hook.port}"])
            old.execute("UPDATE beds SET pause = replace(pause, '2027', '2127')")
            # Otherwise the first refusal would raise new alarms, ahead of the stored ones.
            old.execute("UPDATE destinations SET failing_since = failing_since + 3e9")
        pictures = dict(old.execute("SELECT * FROM pictures"))
        (pain_alarms,) = old.execute("SELECT count(*) FROM alarms WHERE kind = 'pain'").fetchone()
        (hook.secret,) = old.execute("SELECT secret FROM destinations").fetchone()
        if any_database.database_url:
            url = any_database.database_url.get_secret_value()
            as_postgres(tmp_path / "painwatch.db", url, "0002")

        with served(tmp_path) as (_, client):
            for path, items in then["answers"].items():
                for new, item in zip(client.items(path)[: len(items)], items, strict=True):
                    kept = {name: item[name] for name in item.keys() - moving}
                    if kept.get("resting_face"):
                        kept["resting_face"] |= {"applies": bundle(client) == "compact-cb68833c"}
                    assert {name: new[name] for name in kept} == kept, path
            assert {id: client.get(f"/v1/alarms/{id}/frame").content for id in pictures} == pictures
            assert client.get("/v1/me", headers=bearer(then["token"])).json()["wards"] == ["east"]
            report = client.get("/v1/report?since=2026-01-01").json()
            assert (report["alarms"], report["share_seen"] is None) == (pain_alarms, False)
            hook.mood = "accept"
            eventually(lambda: 7 in {each["data"]["id"] for each in hook.got})

            (found,) = client.items("/v1/beds/assessed/assessments")
            assert (found["by"], found["score"]) == ("Ana Núñez or Ben", 6)
            assert len(client.items("/v1/alarms/7/episodes")) == 1
            with client.socket("twice") as socket:
                play(socket, grimace, 1)
            eventually(lambda: [a["repeats"] for a in client.alarms(bed="twice")] == [1, 0])
            assert client.delete("/v1/beds/paused/pause").json()["status"] == "no_camera"
            client.delete("/v1/beds/erased").raise_for_status()


def bundle(client):
    return client.get("/readyz").json()["bundle"]


def test_a_running_server_is_backed_up_and_moved_to_postgres(any_database, postgres, tmp_path):
    paths = "/v1/alarms/1/frame", "/v1/tokens", "/v1/stays"
    file, url = tmp_path / "backup.db", postgres.new_database()
    with served(tmp_path) as (_, client):
        client.token("nurse")
        client.raise_alarm("a")
        cookie = client.post("/v1/session").headers["set-cookie"].partition(";")[0]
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
        del client.headers["Authorization"]
        assert client.get("/v1/session", headers={"Cookie": cookie}).status_code == 200


def test_a_connection_that_is_given_back_after_closing_is_closed(database):
    with database.read() as connection:
        driver = connection.connection.dbapi_connection
        database.close()
    with pytest.raises(Exception, match="closed"):
        driver.cursor()


def contents(file):
    with closing(sqlite3.connect(file)) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: sorted(map(repr, database.execute(f"SELECT * FROM {name}")))
            for (name,) in names
            if name not in ("servers", "sqlite_sequence")
        }


@pytest.mark.parametrize("revision", ["0001", "0002"])
def test_only_a_server_migrates_so_a_backup_is_one_to_go_back_to(any_database, tmp_path, revision):
    with closing(sqlite3.connect(file := tmp_path / "painwatch.db")) as old:
        old.executescript((RELEASED / f"{revision}.sql").read_text(encoding="utf-8"))
    before = contents(file)
    if any_database.database_url:
        as_postgres(file, any_database.database_url.get_secret_value(), revision)

    assert f"has schema {revision}" in run("doctor", data_dir=tmp_path).stdout
    assert run("token", "list", data_dir=tmp_path).returncode == (revision == "0001")
    backup = tmp_path / "backup.db"
    assert run("database", "backup", backup, data_dir=tmp_path).returncode == 0
    with closing(Database(Settings(data_dir=tmp_path), migrate=False)) as source:
        assert source.schema() == revision

    restored = {"database_url": f"sqlite:///{tmp_path}/restored.db"}
    run("doctor", **restored)
    assert run("database", "load", backup, **restored).returncode == 0
    assert contents(backup) == before == contents(file)
    with served(tmp_path, **restored) as (_, client):
        assert len(client.alarms(kind="pain")) >= len(before["pictures"]) > 0
