"""Naming and moving a stay, saying which one is meant, and its own limits."""

import pytest

from receivers import Mail, events
from scripted import calm, empty_bed, frown, grimace
from support import ask, bearer, eventually, jpeg, play


def bed(client, name="a"):
    return client.get(f"/v1/beds/{name}").json()


def change(client, stay, **fields):
    return client.patch(f"/v1/stays/{stay}", json=fields)


@pytest.fixture
def alarm(client, any_database):
    """Unanswered, in bed `a`, whose anonymous stay has history, a resting face and a pause."""
    client.put("/v1/beds/a", json={"ward": "east"})
    with client.socket("a") as socket:
        play(socket, calm, 1)
        client.make("/v1/beds/a/resting-face")
    raised = client.raise_alarm("a")
    client.make("/v1/beds/a/pause")
    eventually(lambda: client.items("/v1/beds/a/readings"))
    return raised


def test_a_reference_names_an_anonymous_stay_and_loses_nothing(client, alarm):
    state = client.make("/v1/beds/a/admit", patient="P-1")
    assert (state["stay"]["id"], state["stay"]["patient"]) == (alarm["stay"], "P-1")
    assert state["pause"] and state["resting_face"] and client.items("/v1/beds/a/readings")
    assert [(a["state"], a["patient"]) for a in client.alarms(bed="a")] == [("raised", "P-1")]


def test_only_a_discharge_closes_an_unanswered_alarm(client, alarm):
    client.put("/v1/beds/b", json={})
    other = client.make("/v1/beds/b/admit", patient="P-2")["stay"]["id"]
    refused = client.post("/v1/beds/a/admit")
    assert (refused.status_code, "unanswered" in refused.text) == (409, True)
    assert change(client, other, bed="a").status_code == 409
    assert client.alarms()[0]["state"] == "raised"
    client.make("/v1/beds/a/discharge")
    assert client.alarms()[0]["state"] == "resolved"


def test_a_reference_is_corrected_on_every_alarm_even_after_discharge(client, alarm):
    change(client, alarm["stay"], patient="wrong").raise_for_status()
    client.make("/v1/beds/a/discharge")
    assert change(client, alarm["stay"], patient="right").json()["patient"] == "right"
    assert client.alarms()[0]["patient"] == bed(client)["stay"]["patient"] == "right"
    assert client.items("/v1/stays", patient="wrong") == []


def test_a_stay_moves_with_all_that_it_has(client, alarm):
    client.put("/v1/beds/a/limits", json={"low_seconds": 5})
    client.put("/v1/beds/b", json={"ward": "west"})
    with client.socket("b") as socket:
        ask(socket, jpeg(empty_bed()))  # The empty bed's camera has opened an anonymous stay.
    before = bed(client)
    history = client.items("/v1/beds/a/readings")
    assert change(client, alarm["stay"], bed="b").json()["ward"] == "west"

    for name in ("pause", "resting_face", "stay_limits"):
        assert (bed(client, "b")[name], bool(bed(client)[name])) == (before[name], False)
    assert client.items("/v1/beds/b/readings")[: len(history)] == history
    (moved,) = client.alarms(bed="b")
    assert (moved["id"], moved["ward"], moved["state"]) == (alarm["id"], "west", "raised")
    assert client.alarms(bed="a") == client.items("/v1/beds/a/readings") == []
    with client.socket("a") as socket:
        assert ask(socket, jpeg(grimace()))["status"] == "discharged"

    client.delete("/v1/beds/b/pause")
    with client.socket("b") as socket:
        play(socket, grimace, 1)
    eventually(lambda: client.alarms(bed="b")[0]["repeats"] == 1)


def test_the_new_ward_sees_a_moved_patients_earlier_alarms_and_no_others(client, alarm):
    client.make(f"/v1/alarms/{alarm['id']}/acknowledge")
    client.put("/v1/beds/b", json={"ward": "west"})
    east, west = (bearer(client.token("nurse", ward, wards=[ward])) for ward in ("east", "west"))
    path = f"/v1/stays/{alarm['stay']}"
    assert client.patch(path, json={"bed": "b"}, headers=east).status_code == 404
    assert client.get(f"/v1/alarms?stay={alarm['stay']}", headers=west).json()["items"] == []
    change(client, alarm["stay"], bed="b").raise_for_status()
    assert client.get("/v1/alarms?bed=b", headers=west).json()["items"][0]["id"] == alarm["id"]
    assert client.get(f"/v1/alarms/{alarm['id']}/frame", headers=west).is_success
    assert client.get("/v1/alarms?bed=b", headers=east).json()["items"] == []
    assert client.post(f"/v1/alarms/{alarm['id']}/acknowledge", headers=east).status_code == 404


def test_a_move_calls_the_new_ward_and_tells_the_old_one(client, alarm):
    client.put("/v1/beds/b", json={"ward": "west"})
    east = bearer(client.token("nurse", wards=["east"]))
    with client.stream("GET", "/v1/events", headers=east) as response, Mail() as phone:
        phone.subscribe(client, wards=["west"])
        change(client, alarm["stay"], bed="b").raise_for_status()
        assert next(events(response))[2]["ward"] == "west"
        assert "bed b" in eventually(lambda: phone.got)[0]["subject"]


def test_a_mistyped_move_does_not_end_an_anonymous_patients_stay(client, alarm):
    client.make(f"/v1/alarms/{alarm['id']}/acknowledge")
    client.put("/v1/beds/b", json={})
    other = client.make("/v1/beds/b/admit", patient="P-2")["stay"]["id"]
    assert change(client, other, bed="a").status_code == 409
    assert bed(client)["stay"]["discharged_at"] is None


def test_a_patient_is_in_one_bed_and_a_bed_has_one_patient(client):
    stays = {}
    for name in "abc":
        client.put(f"/v1/beds/{name}", json={})
    for name in "ab":
        stays[name] = client.make(f"/v1/beds/{name}/admit", patient=name.upper())["stay"]["id"]
    twice = client.post("/v1/beds/c/admit", json={"patient": "A"})
    assert (twice.status_code, "bed 'a'" in twice.text) == (409, True)
    assert change(client, stays["b"], patient="A").status_code == 409
    assert change(client, stays["b"], patient="C", bed="a").status_code == 409
    assert change(client, stays["b"], bed="nowhere").status_code == 404
    assert bed(client, "b")["stay"]["patient"] == "B"


@pytest.mark.parametrize("path", ["discharge", "pause", "admit", "resting-face"])
def test_a_late_request_does_not_hit_the_next_patient(client, path):
    client.put("/v1/beds/a", json={})
    first = client.make("/v1/beds/a/admit", patient="P-1")["stay"]["id"]
    client.make("/v1/beds/a/discharge", stay=first)
    after = client.make("/v1/beds/a/admit", patient="P-2")
    for how in ({"json": {"stay": first}}, {"params": {"stay": first}}):
        late = client.post(f"/v1/beds/a/{path}", **how)
        assert (late.status_code, "no longer" in late.text) == (409, True)
    assert bed(client)["stay"] == after["stay"]


def test_a_nurses_limits_end_with_the_stay_and_the_bed_says_when_they_are_lax(client):
    nurse = bearer(client.token("nurse"))
    assert client.put("/v1/beds/a", json={"remind_seconds": 1000}).json()["less_sensitive"] == [
        "remind_seconds"
    ]
    lax = {"lowest_level": "severe", "vas_threshold": None}
    state = client.put("/v1/beds/a/limits", json=lax, headers=nurse).json()
    assert (state["stay_limits"], state["lowest_level"]) == (lax, "low")
    assert state["less_sensitive"] == ["lowest_level", "vas_threshold", "remind_seconds"]
    assert client.put("/v1/beds/a/limits", json={"policy": "every_frame"}).status_code == 422
    with client.socket("a") as socket:
        play(socket, frown, 3)
        client.make("/v1/beds/a/discharge")
        assert client.put("/v1/beds/a/limits", json=lax).status_code == 409
        state = client.make("/v1/beds/a/admit", patient="next")
        play(socket, frown, 3)
    assert (state["stay_limits"], state["less_sensitive"]) == ({}, ["remind_seconds"])
    assert [each["patient"] for each in eventually(client.alarms)] == ["next"]
