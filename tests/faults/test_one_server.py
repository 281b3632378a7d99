"""Real processes, broken on purpose. The tests count alarms announced, stored and delivered."""

import signal
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from bad_day import bad_day
from painwatch.times import now
from receivers import Webhooks, listening
from scripted import calm, grimace
from support import ask, eventually, free_port, jpeg, play, served, streaming


def faulty(fault):
    return [sys.executable, Path(__file__).with_name("faulty.py"), fault]


def pain(alarms):
    return {alarm["uid"]: alarm["time"] for alarm in alarms if alarm["kind"] == "pain"}


def announced(heard):
    return [alarm for _, kind, alarm in heard if kind == "alarm.raised"]


def of_bed_a(heard, repeats):
    return [a for *_, a in heard if (a["bed"], a["repeats"]) == ("a", repeats)]


@contextmanager
def stopped(request, server):
    postgres = request.getfixturevalue("postgres")
    postgres.stop()
    try:
        yield 60
    finally:
        postgres.start()


@contextmanager
def full(request, server):
    """No file can be written past its first byte."""
    limit = psutil.Process(server.pid).rlimit
    before = limit(psutil.RLIMIT_FSIZE)
    limit(psutil.RLIMIT_FSIZE, (1, before[1]))
    yield 6
    limit(psutil.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("kind", "outage"),
    [pytest.param("shared_database", stopped, marks=pytest.mark.slow), ("sqlite", full)],
)
def test_without_its_database_it_alarms_at_once_and_stores_later(request, tmp_path, kind, outage):
    request.getfixturevalue(kind)
    with served(tmp_path) as (server, client), Webhooks() as hook, listening(client.url) as heard:
        hook.subscribe(client)
        client.raise_alarm("before")
        for bed in "abc":
            client.put(f"/v1/beds/{bed}", json={"quiet_seconds": 1})
            client.make(f"/v1/beds/{bed}/admit")
        showing = [calm]
        with streaming("a", lambda: showing[0](), client.url) as answers:
            eventually(lambda: answers and announced(heard))
            with outage(request, server) as seconds:
                end = time.monotonic() + seconds
                eventually(lambda: client.get("/readyz").status_code == 503)
                for bed in "bc":
                    with client.socket(bed) as socket:
                        play(socket, grimace, 1)
                for repeats in (0, 1, 2):
                    showing[0] = grimace
                    eventually(lambda n=repeats: any(of_bed_a(heard, n)))
                    showing[0] = calm
                    time.sleep(max(2, (end - time.monotonic()) / (3 - repeats)))
                eventually(lambda: any(each["data"]["repeats"] == 2 for each in hook.got))
                unstored = [alarm for alarm in announced(heard) if not alarm["stored"]]
                assert len(pain(unstored)) == 3 and {alarm["id"] for alarm in unstored} == {None}
                eventually(lambda: len(pain(hook.raised())) == 4)
                assert client.get("/v1/beds/a").json()["level"] == "none"
            eventually(lambda: client.get("/readyz").status_code == 200)
            eventually(lambda: len(client.alarms(kind="pain")) == 4)
        assert pain(client.alarms()) == pain(announced(heard)) == pain(hook.raised())
        assert client.alarms(bed="a", kind="pain")[0]["repeats"] == 2
        assert {answer["type"] for _, answer in answers} == {"reading"}
        assert len(client.items("/v1/beds/a/readings")) >= seconds - 2


@pytest.mark.parametrize("fault", ["throw", "hang"])
@pytest.mark.slow
def test_failing_inference_is_a_technical_alarm_and_passes(tmp_path, fault):
    with served(tmp_path, line=faulty(fault)) as (server, client), Webhooks() as hook:
        hook.subscribe(client)
        client.put("/v1/beds/a", json={})
        showing = [calm]
        with streaming("a", lambda: showing[0](), client.url) as answers:
            eventually(lambda: answers)
            server.send_signal(signal.SIGUSR1)
            (alarm,) = eventually(hook.raised, 60)
            assert alarm["cause"] == "frames_not_scored"
            assert client.get("/v1/beds/a").json()["level"] is None
            server.send_signal(signal.SIGUSR1)
            showing[0] = grimace
            eventually(lambda: len(hook.raised()) == 2 and client.alarms(state="resolved"))
        assert [each["cause"] for each in client.alarms()] == ["pain", "frames_not_scored"]


@pytest.mark.parametrize("fault", ["throw", "hang"])
@pytest.mark.slow
@pytest.mark.own_database
def test_a_server_that_cannot_score_tells_the_ward_and_exits(tmp_path, fault):
    port = free_port()
    with served(tmp_path, port, faulty(fault)) as (server, admin), bad_day(admin, "a") as day:
        server.send_signal(signal.SIGUSR1)
        started = time.monotonic()
        day.show("a", grimace)
        assert server.wait(120) == 70
        seconds = time.monotonic() - started
        assert [alarm["cause"] for alarm in announced(day.heard)] == ["frames_not_scored"]
        with served(tmp_path, port):
            day.wait_for("a")
            day.close_books(f"Scoring: {fault}", exit_after=seconds)


def test_a_camera_that_floods_and_never_reads_harms_no_other_bed(tmp_path):
    def flood():
        frame = jpeg(calm())
        while not over.is_set():
            with suppress(ConnectionClosed, OSError), client.socket("flood") as socket:
                while not over.is_set():
                    socket.send(frame)
                socket.socket.close()

    over = threading.Event()
    with served(tmp_path) as (_, client), Webhooks() as hook:
        hook.subscribe(client)
        for bed in ("a", "flood"):
            client.put(f"/v1/beds/{bed}", json={})
        (thread := threading.Thread(target=flood)).start()
        try:
            eventually(lambda: client.get("/v1/beds/flood").json()["status"] == "ok")
            with client.socket("a") as socket:
                answers = play(socket, calm, 10) + play(socket, grimace, 1)
            assert {answer["type"] for answer in answers} == {"reading"}
            assert pain(eventually(hook.raised)) == pain(client.alarms(bed="a"))
        finally:
            over.set()
            thread.join()


def test_a_jump_of_the_servers_clock_leaves_alarm_times_right(tmp_path):
    with served(tmp_path, line=faulty("jump")) as (server, client):
        client.put("/v1/beds/a", json={})
        with client.socket("a") as socket:
            ask(socket, jpeg(calm()))
            server.send_signal(signal.SIGUSR1)
            eventually(lambda: "jumped" in (tmp_path / "server.log").read_text())
            play(socket, grimace, 1)
        (alarm,) = eventually(client.alarms)
    assert abs((datetime.fromisoformat(alarm["time"]) - now()).total_seconds()) < 60
    assert alarm["escalation"] == 0


def test_sigterm_finishes_the_writes_despite_open_streams(tmp_path):
    with served(tmp_path) as (server, client), Webhooks() as hook, listening(client.url):
        hook.subscribe(client).mood = "hang"
        client.put("/v1/beds/a", json={"policy": "every_frame"})
        with client.socket("a") as socket:
            answers = play(socket, grimace, 3)
            server.terminate()
            assert server.wait(5) == -signal.SIGTERM
        assert "Traceback" not in (tmp_path / "server.log").read_text()
        hook.mood = "accept"
        with served(tmp_path) as (_, client):
            assert len(client.alarms(kind="pain")) == len(answers)
            assert sum(row["frames"] for row in client.items("/v1/beds/a/readings")) == len(answers)
            eventually(lambda: pain(hook.raised()) == pain(client.alarms()))
