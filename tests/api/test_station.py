"""What a nurses' station is sent, and trying a camera without a bed."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from painwatch.api import station as station_module
from painwatch.api import stream
from painwatch.core import sight
from scripted import calm, grimace
from support import ADMIN, ask, bearer, eventually, jpeg, play


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(station_module, "_BEDS_SECONDS", 0.1)
    monkeypatch.setattr(stream, "RECHECK_SECONDS", 0.05)


def socket(client, path, token=ADMIN):
    url = client.url.replace("http", "ws", 1) + path
    return connect(url, additional_headers=bearer(token), proxy=None)


def shown(station, reply="silent"):
    message = json.loads(station.recv(30))
    station.send(reply)
    return message


def beds_and_alarms(message):
    return [[each["bed"] for each in message[part]] for part in ("beds", "alarms")]


def test_a_station_shows_its_own_wards_and_a_bed_that_moves_leaves_it(client):
    client.raise_alarm("a", ward="east")
    client.raise_alarm("b", ward="west")
    client.put("/v1/beds/c", json={})
    nurse = client.token("nurse", wards=["east"])

    def fetched(token):
        return client.get("/v1/station", headers=bearer(token)).json()

    eventually(lambda: beds_and_alarms(fetched(ADMIN)) == [["a", "b", "c"], ["a", "b"]])
    assert beds_and_alarms(fetched(nurse)) == [["a"], ["a"]]
    assert not fetched(nurse)["made_up"]
    with socket(client, "/v1/station", nurse) as station:
        assert beds_and_alarms(shown(station)) == [["a"], ["a"]]
        client.put("/v1/beds/a", json={"ward": "west"})
        eventually(lambda: beds_and_alarms(shown(station)) == [[], []])
        client.put("/v1/beds/b", json={"ward": "east"})
        eventually(lambda: beds_and_alarms(shown(station)) == [["b"], ["b"]])


def test_an_alarm_comes_and_goes_while_the_database_is_down(client, outage):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit")
    with (
        socket(client, "/v1/station", client.token("nurse")) as station,
        client.socket("a") as camera,
    ):

        def pain(picture):
            play(camera, picture, seconds=0.2)
            return [alarm for alarm in shown(station)["alarms"] if alarm["kind"] == "pain"]

        assert not shown(station)["database_down"]
        with outage():
            (alarm,) = eventually(lambda: pain(grimace))
            assert (alarm["id"], alarm["stored"]) == (None, False)
            assert shown(station)["database_down"]
            client.make(f"/v1/alarms/{alarm['uid']}/acknowledge")
            eventually(lambda: not pain(calm))
        assert not pain(calm)
    (stored,) = eventually(lambda: client.alarms(kind="pain", state="resolved"))
    assert stored["uid"] == alarm["uid"]


def test_a_station_is_told_why_it_is_refused_or_closed(client):
    for token, code in (("wrong", "4401"), (client.token("camera", bed="a"), "4403")):
        with (
            socket(client, "/v1/station", token) as station,
            pytest.raises(ConnectionClosed, match=code),
        ):
            station.recv(30)
    with socket(client, "/v1/station", client.token("nurse")) as station:
        shown(station)
        client.delete("/v1/tokens/nurse").raise_for_status()
        with pytest.raises(ConnectionClosed, match="4401"):
            eventually(lambda: not shown(station))


@pytest.mark.parametrize("role", ["nurse", "dashboard"])
def test_only_a_ward_screen_that_sounds_counts_as_listening(client, role, monkeypatch):
    monkeypatch.setattr(station_module, "_SOUNDING_COUNTS_FOR_SECONDS", 2.0)
    client.put("/v1/beds/a", json={"ward": "east"})
    client.put("/v1/beds/b", json={"ward": "west"})
    with (
        socket(client, "/v1/station", client.token(role, wards=["east"])) as screen,
        socket(client, "/v1/station", client.token(role, "muted")) as muted,
        socket(client, "/v1/station") as admin,
    ):

        def heard(reply):
            shown(admin, "sounding")
            shown(muted, "silent")
            shown(screen, reply)
            return [bed["bed"] for bed in client.items("/v1/beds") if bed["listening"]]

        assert eventually(lambda: heard("sounding")) == ["a"]
        eventually(lambda: not heard("silent"))


def test_a_trial_answers_frames_and_leaves_nothing_behind(client, monkeypatch):
    monkeypatch.setattr(sight, "CAMERA_LOST_SECONDS", 0.2)
    with socket(client, "/v1/trial") as one, socket(client, "/v1/trial") as other:
        assert play(one, grimace, seconds=2)[-1]["level"] not in (None, "none")
        assert play(other, calm, seconds=2)[-1]["level"] == "none"
        assert ask(one, b"no picture")["type"] == "error"
    # By the time that a real bed has lost its camera, a trial would have too.
    client.put("/v1/beds/a", json={})
    with client.socket("a") as camera:
        ask(camera, jpeg(calm()))
    assert [alarm["cause"] for alarm in eventually(client.alarms)] == ["camera_lost"]
    for path in ("/v1/beds", "/v1/alarms", "/v1/stays"):
        assert [each["bed"] for each in client.items(path)] == ["a"]
    assert sum(row["frames"] for row in client.items("/v1/beds/a/readings")) <= 1


def test_a_trial_is_for_admins_until_they_are_revoked(client):
    for token, code in (
        ("wrong", "401"),
        (client.token("nurse"), "403"),
        (client.token("dashboard"), "403"),
        (client.token("camera", bed="a"), "403"),
    ):
        with pytest.raises(InvalidStatus, match=code), socket(client, "/v1/trial", token):
            pass
    with socket(client, "/v1/trial", client.token("admin", "Eve", wards=["east"])) as trial:
        assert ask(trial, jpeg(calm()))["status"] == "ok"
        client.delete("/v1/tokens/Eve").raise_for_status()
        with pytest.raises(ConnectionClosed, match="revoked"):
            trial.recv(30)
