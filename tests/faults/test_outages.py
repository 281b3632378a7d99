"""A database that hangs, falls silent, stops or stands behind a pooler, under real processes."""

import os
import sqlite3
import time
from contextlib import closing

import pytest
from websockets.exceptions import InvalidStatus

from bad_day import bad_day, seconds_taken
from programs import Relay, pgbouncer
from receivers import Hl7, Webhooks
from scripted import calm, grimace
from support import Client, eventually, free_port, jpeg, run, served, streaming

pytestmark = [pytest.mark.slow, pytest.mark.own_database]


@pytest.fixture
def relay(shared_database, monkeypatch):
    with closing(Relay(os.environ["PAINWATCH_DATABASE_URL"])) as relay:
        monkeypatch.setenv("PAINWATCH_DATABASE_URL", relay.url)
        yield relay


@pytest.fixture
def stoppable(shared_database, postgres):
    yield postgres
    postgres.start()


def is_ready(day):
    return day.nurse.get("/readyz").is_success


def live_through_a_hang(day, name):
    first = day.alarm("a")
    camera = day.first_answer_seconds
    beds = seconds_taken(lambda: day.nurse.get("/v1/beds"))
    eventually(lambda: not is_ready(day))
    time.sleep(8)
    second = day.alarm("b")
    assert (first["stored"], second["stored"]) == (False, False)
    assert [alarm["bed"] for alarm in day.nurse.alarms(state="raised", kind="pain")] == ["b", "a"]
    return {"name": name, "camera": max(camera, day.first_answer_seconds), "beds": beds}


def test_the_database_hangs(relay, tmp_path):
    with served(tmp_path) as (_, admin), bad_day(admin, "ab") as day:
        relay.hangs = True
        figures = live_through_a_hang(day, "PostgreSQL hangs")
        relay.hangs = False
        day.close_books(**figures)


def test_a_camera_that_changes_server_while_the_database_hangs(relay, tmp_path):
    with served(tmp_path / "1") as (first, one):
        one.put("/v1/beds/a", json={})
        with streaming("a", calm, one.url) as answers:
            eventually(lambda: answers)
        with served(tmp_path / "2") as (_, two), bad_day(two, "a") as day:
            relay.hangs = True
            first.kill()
            day.alarm("a")
            relay.hangs = False
            day.close_books("Hang and failover", camera=day.first_answer_seconds)


def test_another_program_keeps_sqlite_locked(sqlite, tmp_path):
    with served(tmp_path) as (_, admin), bad_day(admin, "ab") as day:
        with closing(sqlite3.connect(tmp_path / "painwatch.db", timeout=30)) as intruder:
            intruder.execute("BEGIN IMMEDIATE")
            figures = live_through_a_hang(day, "SQLite is locked")
        day.close_books(**figures)


def test_open_connections_fall_silent_while_new_ones_work(relay, tmp_path):
    with served(tmp_path) as (_, admin), bad_day(admin) as day:
        waits = []
        for bed in "abc":
            relay.silence_open_connections()
            started = time.monotonic()
            day.alarm(bed)
            eventually(lambda: day.stored() == day.raised)
            waits.append(time.monotonic() - started)
        day.close_books("Silent connections", stored_after=max(waits))


def test_pgbouncer_in_transaction_mode(shared_database, tmp_path):
    with (
        pgbouncer(os.environ["PAINWATCH_DATABASE_URL"]) as url,
        served(tmp_path, database_url=url) as (_, admin),
        bad_day(admin, "abcdefgh") as day,
    ):
        for bed in "abcdefgh":
            day.nurse.make(f"/v1/alarms/{day.alarm(bed)['uid']}/acknowledge", note="seen")
        day.close_books("PgBouncer")
        assert "8 alarms" in run("database", "backup", tmp_path / "b.db", database_url=url).stdout
    assert "ERROR" not in (tmp_path / "server.log").read_text()


def test_an_alarm_escalates_and_is_answered_while_the_database_is_down(stoppable, tmp_path):
    with (
        served(tmp_path) as (_, admin),
        bad_day(admin, escalate_seconds=3) as day,
        Hl7() as charge_nurse,
        Client(admin.url, admin.token("nurse", "Ben")) as ben,
        Client(admin.url, admin.token("nurse", "Eve", wards=["east"])) as eve,
    ):
        charge_nurse.subscribe(admin, step=1, beds=["b"], kinds=["pain"])
        day.alarm("a")
        (stored,) = eventually(lambda: admin.alarms(bed="a", kind="pain"))
        stoppable.stop()
        unstored = day.alarm("b")
        eventually(lambda: day.told("alarm.escalated", "b") and charge_nurse.got)
        assert "|start|" in charge_nurse.got[0]

        path = f"/v1/alarms/{unstored['uid']}"
        assert eve.post(f"{path}/acknowledge").status_code == 503
        assert day.nurse.post(f"{path}/acknowledge", json={"nurse_score": 11}).status_code == 422
        assert day.nurse.make(f"/v1/alarms/{stored['id']}/silence")["silenced_until"]
        assert not day.nurse.make(f"/v1/alarms/{stored['id']}/acknowledge")["stored"]
        answered = day.nurse.make(f"{path}/acknowledge", note="gave morphine")
        assert ben.make(f"{path}/acknowledge", nurse_score=7)["acknowledged_by"] == "Ana"
        eventually(lambda: day.told("alarm.acknowledged", "b"))
        eventually(lambda: "alert-acknowledged" in charge_nurse.got[-1])
        assert day.nurse.alarms(state="raised", kind="pain") == []

        stoppable.start()
        eventually(lambda: is_ready(day))
        day.close_books("Answers in an outage")
        (now,) = eventually(lambda: [a for a in admin.alarms(bed="b") if a["nurse_score"]])
        assert now["acknowledged_at"] == answered["acknowledged_at"]
        assert now["findings_by"] == {"note": "Ana", "nurse_score": "Ben"}
        assert admin.get(f"/v1/alarms/{stored['id']}").json()["acknowledged_by"] == "Ana"
        logged = [(e["who"], e["action"], e["time"]) for e in admin.items("/v1/audit", bed="b")]
        assert ("Ana", "acknowledge", answered["acknowledged_at"]) in logged


def test_a_server_restarts_twice_while_the_database_is_down(stoppable, tmp_path):
    port = free_port()
    with (
        served(tmp_path, port) as (server, admin),
        bad_day(admin, "abcd") as day,
        Webhooks() as faults,
    ):
        faults.subscribe(admin, kinds=["technical"], beds=["d"])
        revoked = admin.token("camera", "stolen", bed="a")
        admin.delete("/v1/tokens/stolen")
        day.show("c", calm)
        time.sleep(3)
        stoppable.stop()
        first = day.alarm("a")
        server.kill()
        server.wait()

        with served(tmp_path, port, ready=False) as (server, _):
            assert not is_ready(day)
            assert [a["uid"] for a in day.nurse.alarms(state="raised", kind="pain")] == [
                first["uid"]
            ]
            with pytest.raises(InvalidStatus, match="401"), admin.socket("a", revoked):
                pass
            assert day.alarm("b")["patient"] == "P-b"
            day.nurse.make(f"/v1/alarms/{first['uid']}/acknowledge", note="turned her")

        with served(tmp_path, port, ready=False):
            assert eventually(faults.raised)[0]["cause"] == "camera_lost"
            assert day.nurse.get("/v1/beds/c").json()["baseline"] == "settled"
            stoppable.start()
            eventually(lambda: is_ready(day))
            day.close_books("Two kills in an outage")
            (now,) = eventually(
                lambda: [a for a in admin.alarms(bed="a", kind="pain") if a["note"]]
            )
            assert (now["time"], now["acknowledged_by"]) == (first["time"], "Ana")
            assert (now["repeats"], now["ended_at"]) == (0, None)
            assert admin.get(f"/v1/alarms/{now['id']}/frame").content.startswith(b"\xff\xd8")
            assert "server_down" in {gap["reason"] for gap in admin.items("/v1/beds/c/gaps")}
    assert "Traceback" not in (tmp_path / "server.log").read_text()


def test_alarms_of_servers_that_die_in_an_outage_are_stored_by_the_next(stoppable, tmp_path):
    with (
        served(tmp_path / "1", data_dir=tmp_path) as (_, one),
        served(tmp_path / "2", data_dir=tmp_path) as (_, two),
        bad_day(one, "ab") as day,
    ):
        time.sleep(2.5)
        stoppable.stop()
        day.alarm("a")
        with two.socket("b", day.cameras["b"]) as socket:
            eventually(lambda: socket.send(jpeg(grimace())) or len(day.hook.raised()) > 1)
    stoppable.start()
    with served(tmp_path / "3", data_dir=tmp_path) as (_, admin):
        stored = {alarm["uid"] for alarm in admin.alarms(kind="pain")}
    assert stored == {alarm["uid"] for alarm in day.hook.raised()} and len(stored) == 2
    with served(tmp_path / "4", data_dir=tmp_path) as (_, admin):
        assert [alarm["repeats"] for alarm in admin.alarms(kind="pain")] == [0, 0]


def test_with_nothing_to_go_on_a_server_says_why_it_does_not_start(tmp_path):
    url = f"postgresql://nobody:hunter2@127.0.0.1:{free_port()}/painwatch"
    result = run("serve", "--port", 0, database_url=url, data_dir=tmp_path)
    assert result.returncode == 1 and "cannot be opened" in result.stderr
    assert "hunter2" not in result.stderr
