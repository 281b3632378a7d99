"""The bed's question whether the patient has changed, and what each answer does."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from scripted import calm, observation, stranger
from support import ask, eventually, jpeg, play, served, streaming

ANSWER = "/v1/beds/a/same-patient"


def state(client):
    return client.get("/v1/beds/a").json()


@pytest.fixture
def asked(client, monkeypatch):
    """Patient P-1 was in bed a, and now a stranger has stayed there. Gives the first stay."""
    monkeypatch.setattr("painwatch.core.sight.STRANGER_SECONDS", 0.5)
    monkeypatch.setattr("painwatch.core.bed.STRANGER_SECONDS", 2)
    client.put("/v1/beds/a", json={})
    stay = client.make("/v1/beds/a/admit", patient="P-1")["stay"]
    with streaming("a", stranger, client.url):
        eventually(lambda: state(client)["question"] == "same_patient")
        yield stay


def test_the_same_patient_is_scored_again_in_the_same_stay(client, asked):
    assert (state(client)["status"], client.alarms()) == ("unclear", [])
    assert client.make(ANSWER, same=True)["question"] is None
    assert eventually(lambda: state(client)["level"]) == "none"
    assert state(client)["stay"] == asked
    assert client.items("/v1/audit")[0]["action"] == "confirm_patient"
    # The answer was a mistake, and is taken back.
    client.delete(ANSWER).raise_for_status()
    eventually(lambda: state(client)["question"] == "same_patient")


def test_of_two_nurses_who_answer_at_once_one_begins_the_next_stay(client, asked):
    def answer(patient):
        return client.post(ANSWER, json={"same": False, "patient": patient}).status_code

    with ThreadPoolExecutor() as nurses:
        assert sorted(nurses.map(answer, ["P-2", "P-3"])) == [200, 409]
    stays = client.items("/v1/stays")
    assert sorted(stay["discharged_at"] is None for stay in stays) == [False, True]
    assert state(client)["stay"]["patient"] in ("P-2", "P-3")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 422),
        ({"same": "no"}, 422),
        ({"same": True, "patient": "P-2"}, 422),
        ({"same": False, "patient": "P-1"}, 409),
        ({"same": False, "stay": 999}, 409),
    ],
)
def test_a_wrong_answer_changes_nothing(client, asked, body, status):
    assert client.post(ANSWER, json=body).status_code == status
    assert (state(client)["stay"], state(client)["question"]) == (asked, "same_patient")


@pytest.mark.parametrize("same", [True, False])
def test_nobody_is_confirmed_or_discharged_unasked(client, same):
    client.raise_alarm("a")
    refused = client.post(ANSWER, json={"same": same})
    assert (refused.status_code, "no face is in question" in refused.text) == (409, True)


def test_the_patient_is_still_known_after_a_pause(client, service):
    client.put("/v1/beds/a", json={})
    with client.socket("a") as stream:
        ask(stream, jpeg(calm()))
        before = service.ward.beds["a"].perception
        client.make("/v1/beds/a/pause", reason="away")
        assert ask(stream, jpeg(calm()))["status"] == "paused"
        client.delete("/v1/beds/a/pause")
        assert service.ward.beds["a"].perception is before
        client.make("/v1/beds/a/discharge")
        client.make("/v1/beds/a/admit")
        assert service.ward.beds["a"].perception not in (before, None)


def test_a_face_that_takes_over_starts_the_stored_baseline_afresh(client, service, monkeypatch):
    client.put("/v1/beds/a", json={})
    with client.socket("a") as stream:
        play(stream, calm, 3)
        assert client.make("/v1/beds/a/resting-face")["resting_face"]
        monkeypatch.setattr("scripted.observation", lambda *_, **__: observation("none", person=1))
        play(stream, calm, 1)
    eventually(lambda: service.ward.beds["a"].stored.baseline_revision == 2)
    assert state(client)["resting_face"] is None


@pytest.mark.slow
def test_a_stranger_is_not_adopted_by_a_restart(tmp_path):
    with served(tmp_path) as (server, client), streaming("a", stranger, client.url):
        client.put("/v1/beds/a", json={})
        eventually(lambda: state(client)["question"])
        server.terminate()
        server.wait()
    with served(tmp_path) as (_, client), streaming("a", calm, client.url):
        assert eventually(lambda: state(client)["question"]) == "same_patient"
        client.make(ANSWER, same=True)
        assert eventually(lambda: state(client)["level"]) == "none"
