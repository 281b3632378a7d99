"""What nurses find is kept, each entry under its own author."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from painwatch.times import iso, now
from support import bearer


@pytest.fixture
def answer(client, any_database):
    path = f"/v1/alarms/{client.raise_alarm('a')['id']}/acknowledge"
    nurses = {name: bearer(client.token("nurse", name)) for name in ("Ana", "Ben")}

    def send(nurse, **findings):
        return client.post(path, json=findings, headers=nurses[nurse]).raise_for_status().json()

    return send


def entries(client):
    found = client.items("/v1/beds/a/assessments", limit=2)[::-1]
    return [(each["by"], each["score"], each["note"], each["clears"]) for each in found]


def test_a_second_nurse_adds_corrects_and_clears_under_her_own_name(client, answer):
    answer("Ana", nurse_score=6, note="turned")
    alarm = answer("Ben", nurse_score=2)
    assert (alarm["acknowledged_by"], alarm["nurse_score"], alarm["note"]) == ("Ana", 2, "turned")
    assert alarm["findings_by"] == {"nurse_score": "Ben", "note": "Ana"}
    assert answer("Ben", nurse_score=3)["nurse_score"] == 3
    alarm = answer("Ben", nurse_score=None, note=None)
    assert (alarm["nurse_score"], alarm["note"]) == (6, "turned")
    assert entries(client) == [
        ("Ana", 6, "turned", []),
        ("Ben", 2, None, []),
        ("Ben", 3, None, []),
        ("Ben", None, None, ["nurse_score"]),
    ]
    assert len(client.items(f"/v1/alarms/{alarm['id']}/assessments")) == 4


def test_two_nurses_at_once_are_both_kept_and_a_repeated_request_is_one_entry(client, answer):
    with ThreadPoolExecutor(2) as pool:
        alarms = list(pool.map(lambda nurse: answer(nurse, nurse_score=5), ("Ana", "Ben")))
    assert len({alarm["acknowledged_by"] for alarm in alarms}) == 1
    answer(entries(client)[-1][0], nurse_score=5)
    assert sorted(entries(client)) == [("Ana", 5, None, []), ("Ben", 5, None, [])]


def test_a_finding_on_a_discharged_patients_alarm_stays_with_that_stay(client, answer):
    first = client.make("/v1/beds/a/discharge")["stay"]["id"]
    client.make("/v1/beds/a/admit")
    assert answer("Ana", note="late")["state"] == "resolved"
    assert entries(client) == []
    assert client.items("/v1/beds/a/assessments", stay=first)[0]["note"] == "late"


def test_an_entry_from_a_clock_that_is_ahead_does_not_outrank_later_ones(client, answer):
    ahead = iso(now() + timedelta(minutes=1))
    client.make("/v1/beds/a/assessments", scale="NRS", score=2, time=ahead, alarm=1)
    assert answer("Ben", nurse_score=9)["nurse_score"] == 9
    assert [score for _, score, *_ in entries(client)] == [2, 9]


def test_a_late_entry_goes_to_the_patient_whom_it_is_for(client):
    path = "/v1/beds/a/assessments"
    client.put("/v1/beds/a", json={})
    first = client.make("/v1/beds/a/admit", patient="P-1")["stay"]
    client.make("/v1/beds/a/discharge")
    client.make("/v1/beds/a/admit", patient="P-2")
    late = {"scale": "CPOT", "score": 6, "time": first["admitted_at"]}
    assert client.post(path, json=late).status_code == 409
    entry = client.make(path, **late, stay=first["id"])
    assert (client.items(path), client.items(path, stay=first["id"])) == ([], [entry])


def test_a_bedside_score_is_checked_against_its_scale(client):
    path = "/v1/beds/a/assessments"
    alarm = client.raise_alarm("a")["id"]
    for wrong, status in (
        ({"scale": "CPOT", "score": 9}, 422),
        ({"scale": "BPS", "score": 2}, 422),
        ({"scale": "NRS", "score": True}, 422),
        ({"scale": "NRS", "score": 1, "time": "2999-01-01T00:00:00Z"}, 409),
        ({"scale": "NRS", "score": 1, "time": "1960-01-01T00:00:00Z"}, 409),
        ({"scale": "NRS", "score": 1, "alarm": 99}, 404),
    ):
        assert client.post(path, json=wrong).status_code == status
    entry = client.make(path, scale="CPOT", score=4, note="restless", alarm=alarm)
    assert client.items(path) == [entry]
    shown = client.get(f"/v1/alarms/{alarm}").json()
    assert (shown["state"], shown["note"], shown["nurse_score"]) == ("raised", "restless", None)
