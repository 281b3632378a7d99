"""The bed's question, and what a nurse's answer or verdict does to the next frames."""

import pytest

from scripted import calm, frown, grimace
from support import eventually, play


def question(client, bed="a"):
    return client.get(f"/v1/beds/{bed}").json()["question"]


def pain_alarms(client):
    return client.items("/v1/alarms", kind="pain")


@pytest.fixture
def socket(client):
    client.put("/v1/beds/a", json={})
    with client.socket("a") as opened:
        yield opened


@pytest.mark.parametrize(("at_rest", "level", "alarms"), [(True, "none", 0), (False, "low", 1)])
def test_a_tense_face_is_a_silent_question_that_one_answer_closes(
    client, socket, at_rest, level, alarms
):
    play(socket, frown, 12)
    assert (question(client), pain_alarms(client)) == ("resting_face", [])
    state = client.post("/v1/beds/a/resting-face", json={"at_rest": at_rest}).json()
    assert (state["question"], state["resting_face"] is not None) == (None, at_rest)
    assert play(socket, frown, 14)[-1]["level"] == level
    eventually(lambda: len(pain_alarms(client)) == alarms)
    assert question(client) is None


def test_an_answer_must_be_true_or_false_and_about_this_stay(client, socket):
    play(socket, frown, 1)
    assert client.post("/v1/beds/a/resting-face", json={"at_rest": "no"}).status_code == 422
    late = {"at_rest": False, "stay": 99}
    assert client.post("/v1/beds/a/resting-face", json=late).status_code == 409


def test_a_false_alarm_quiets_that_face_until_the_verdict_is_changed(client, socket):
    play(socket, calm, 2)
    assert client.get("/v1/beds/a").json()["baseline"] == "settled"
    play(socket, frown, 3)
    (alarm,) = eventually(lambda: pain_alarms(client))
    assert "face" not in alarm
    answer = f"/v1/alarms/{alarm['id']}/acknowledge"
    client.post(answer, json={"verdict": "false_alarm"}).raise_for_status()
    eventually(lambda: play(socket, frown, 0.3)[-1]["level"] == "none")
    assert play(socket, grimace, 0.3)[-1]["level"] == "severe"
    client.post(answer, json={"verdict": "true_alarm"}).raise_for_status()
    eventually(lambda: play(socket, frown, 0.3)[-1]["level"] == "low")


def test_a_verdict_reaches_a_patient_who_has_been_moved_since(client, socket):
    play(socket, calm, 2)
    play(socket, frown, 3)
    (alarm,) = eventually(lambda: pain_alarms(client))
    answer = f"/v1/alarms/{alarm['id']}/acknowledge"
    client.post(answer).raise_for_status()
    client.post("/v1/beds/a/pause").raise_for_status()
    client.delete("/v1/beds/a/pause").raise_for_status()
    client.put("/v1/beds/b", json={})
    client.patch(f"/v1/stays/{alarm['stay']}", json={"bed": "b"}).raise_for_status()
    client.post(answer, json={"verdict": "false_alarm"}).raise_for_status()
    with client.socket("b") as moved:
        eventually(lambda: play(moved, frown, 0.3)[-1]["level"] == "none")
