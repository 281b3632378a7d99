"""The file that a server goes on from while the database is down."""

import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import pytest

from painwatch.api.restarts import LONGEST_STOP, Restarts
from painwatch.settings import Settings
from painwatch.store.standby import Directory, Kept, Life, Standby
from painwatch.times import now
from receivers import listening
from support import eventually


def kept(server, age=timedelta()):
    life = Life(server=server, saved_at=now() - age, last_event=0)
    return Kept(life, Directory(credentials={}, destinations=[]), [], [])


def leave(folder, what, database="db"):
    Restarts(folder, database).close(what)


def found(folder, database="db"):
    restarts = Restarts(folder, database)
    restarts.close(None)
    return restarts.left.life.server if restarts.can_resume else None


def test_it_serves_only_its_own_database_and_only_while_it_is_recent(tmp_path):
    leave(tmp_path, kept("one"))
    assert (found(tmp_path), found(tmp_path, "another")) == ("one", None)
    leave(tmp_path, kept("one", LONGEST_STOP + timedelta(minutes=1)))
    assert found(tmp_path) is None
    assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}


def test_a_file_from_before_browser_sessions_is_still_read(tmp_path):
    leave(tmp_path, kept("one"))
    with closing(sqlite3.connect(next(tmp_path.glob("*.db")))) as file, file:
        old = '{"credentials": {}, "destinations": []}'
        file.execute("UPDATE kept SET json = ? WHERE kind = 'directory'", [old])
    assert found(tmp_path) == "one"


def test_running_servers_never_share_one(tmp_path):
    leave(tmp_path, kept("one"))
    with closing(Standby.take(tmp_path, "db")) as first:
        assert (first.kept.life.server, found(tmp_path)) == ("one", None)


def test_a_server_finds_its_file_whichever_number_that_has(tmp_path):
    with closing(Standby.take(tmp_path, "db")):
        leave(tmp_path, kept("second"))
    assert found(tmp_path) == "second"


def test_a_damaged_file_or_a_folder_that_cannot_be_written_stops_no_server(tmp_path, caplog):
    leave(tmp_path, kept("one"))
    next(tmp_path.glob("*.db")).write_bytes(b"no database" * 1000)
    assert found(tmp_path) is None and "set aside" in caplog.text
    leave(next(tmp_path.glob("*.unread")), kept("two"))
    assert "keeps nothing" in caplog.text


def test_an_erased_patient_is_gone_from_it_too(client):
    def files_with_patient():
        return [f for f in Settings().data_dir.glob("standby*") if b"MRN-77" in f.read_bytes()]

    client.put("/v1/beds/a", json={})
    stay = client.make("/v1/beds/a/admit", patient="MRN-77")["stay"]
    eventually(files_with_patient)
    client.make("/v1/beds/a/discharge")
    client.delete(f"/v1/stays/{stay['id']}").raise_for_status()
    assert files_with_patient() == []


@pytest.mark.own_database
def test_a_running_server_follows_a_database_that_is_put_back(sqlite, client):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit", patient="then")
    live = sqlite3.connect(Settings().data_dir / "painwatch.db", timeout=30)
    with (
        closing(live),
        closing(sqlite3.connect(":memory:")) as backup,
        listening(client.url) as heard,
    ):
        live.backup(backup)
        client.raise_alarm("a")
        client.make("/v1/beds/a/discharge")
        eventually(lambda: heard and heard[-1][1] == "alarm.resolved")
        backup.backup(live)
        eventually(lambda: not client.get("/v1/beds/a").json()["stay"]["discharged_at"])
        time.sleep(0.5)
        alarm = client.raise_alarm("a")
        eventually(lambda: alarm["uid"] in {each["uid"] for *_, each in heard})
