"""Servers that share PostgreSQL, as real processes."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from websockets.exceptions import InvalidStatus

from receivers import Webhooks, listening
from scripted import calm, grimace
from support import eventually, free_port, play, served, streaming

pytestmark = pytest.mark.usefixtures("shared_database")


@pytest.mark.slow
def test_twenty_kills_lose_and_double_no_alarm(tmp_path):
    def start(index):
        return stack.enter_context(served(tmp_path / str(index), ports[index]))

    def now_and_then():
        return grimace() if time.monotonic() % 4 < 1.5 else calm()

    rng, ports = random.Random(0), [free_port(), free_port()]
    urls, waits = [f"http://127.0.0.1:{port}" for port in ports], []
    with ExitStack() as stack:
        servers, hook = [start(0), start(1)], stack.enter_context(Webhooks())
        hook.subscribe(servers[0][1])
        servers[0][1].put("/v1/beds/held", json={"escalate_seconds": 3600})
        servers[0][1].put("/v1/beds/fits", json={"escalate_seconds": 3600, "quiet_seconds": 1})
        heard = stack.enter_context(listening(*urls))
        with (
            streaming("held", grimace, *urls) as held,
            streaming("fits", now_and_then, *urls) as fits,
        ):
            for kill in range(20):
                time.sleep(rng.uniform(0.5, 2))
                servers[kill % 2][0].kill()
                servers[kill % 2][0].wait()
                killed = time.monotonic()
                eventually(lambda t=killed: all(a and a[-1][0] > t + 0.2 for a in (held, fits)))
                waits.append(time.monotonic() - killed)
                servers[kill % 2] = start(kill % 2)
        client = servers[0][1]
        eventually(lambda: not client.items("/v1/destinations")[0]["waiting"])
        stored = client.items("/v1/alarms", kind="pain")
        uids = sorted(alarm["uid"] for alarm in stored)

        def announced():
            return [
                a["uid"] for id, kind, a in heard if id and kind == "alarm.raised" and a["level"]
            ]

        eventually(lambda: len(announced()) >= len(uids))
    print(f"{len(uids)} alarms; scored again after at most {max(waits):.1f} s")
    assert sorted(announced()) == uids == sorted({a["uid"] for a in hook.raised() if a["level"]})
    assert {alarm["uid"] for *_, alarm in heard if alarm["level"]} == set(uids)
    repeats = {alarm["bed"]: alarm["repeats"] for alarm in stored}
    assert (len(stored), repeats["held"], repeats["fits"] > 4) == (2, 0, True)


@pytest.mark.slow
def test_a_survivor_answers_for_a_dead_servers_bed_and_raises_its_alarm(tmp_path):
    with served(tmp_path / "1") as (doomed, one), served(tmp_path / "2") as (_, two):
        one.put("/v1/beds/a", json={})
        with streaming("a", calm, one.url):
            eventually(lambda: two.get("/v1/beds/a").json()["level"] == "none")
            with pytest.raises(InvalidStatus, match="409"), two.socket("a"):
                pass
            eventually(lambda: two.post("/v1/beds/a/resting-face").is_success)
            doomed.kill()
        (alarm,) = eventually(two.alarms, 60)
        assert (alarm["cause"], two.get("/v1/beds/a").json()["level"]) == ("camera_lost", None)


def test_a_listener_that_changes_server_gets_every_event_in_order(tmp_path):
    def raise_alarms(bed):
        client = (one, two)[bed % 2]
        client.put(f"/v1/beds/{bed}", json={"policy": "every_frame"})
        with client.socket(str(bed)) as socket:
            play(socket, grimace, 5)

    with (
        served(tmp_path / "1") as (_, one),
        served(tmp_path / "2") as (_, two),
        listening(one.url, two.url, each_time=20) as heard,
        ThreadPoolExecutor(4) as pool,
    ):
        list(pool.map(raise_alarms, range(4)))
        eventually(lambda: sum(id is not None for id, *_ in heard) >= 400, 60)
    assert [int(id) for id, *_ in heard if id][:400] == list(range(1, 401))


@pytest.mark.slow
def test_a_server_that_is_stopped_and_returns_leaves_the_new_owners_alarms_alone(tmp_path):
    with served(tmp_path / "1") as (first, one), served(tmp_path / "2") as (_, two):
        one.put("/v1/beds/a", json={})
        with listening(two.url) as heard:
            with streaming("a", grimace, one.url):
                eventually(two.alarms)
            first.send_signal(signal.SIGSTOP)
            with streaming("a", grimace, two.url):
                time.sleep(22)
                first.send_signal(signal.SIGCONT)
                time.sleep(3)
                assert {(alarm["cause"], alarm["ended_at"]) for *_, alarm in heard} == {
                    ("pain", None)
                }
        eventually(lambda: len(one.alarms()) == 2 and one.alarms()[1]["ended_at"])
        lost, pain = one.alarms()
        assert (lost["cause"], pain["end_reason"]) == ("camera_lost", "sight_lost")
