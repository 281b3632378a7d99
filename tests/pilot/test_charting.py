"""Blind scores, interventions with their reminders, and the handover."""

import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bedside import Bedside
from painmodels.observation import Status
from painwatch.core import actions
from painwatch.core.assessment import Assessment, Scale
from painwatch.core.seconds import Second
from painwatch.core.ward import WardRules
from painwatch.pilot.scope import Scope
from painwatch.store import care, readings
from painwatch.store.credentials import ADMIN
from painwatch.times import iso, now
from scripted import calm
from support import bearer, eventually, streaming

BED = "/v1/beds/a"


def ago(minutes):
    return iso(now() - timedelta(minutes=minutes))


def test_a_blind_ward_shows_no_estimate_until_a_score_is_entered(client):
    client.put("/v1/wards/east", json={"blind": True, "scale": "CPOT"})
    client.put(BED, json={"ward": "east"})
    with streaming("a", calm, client.url) as answers:
        rows = eventually(lambda: client.items(f"{BED}/readings"))
        (bed,) = client.get("/v1/station").json()["beds"]
        for shown in (bed, rows[0], answers[-1][1]):
            assert [shown[key] for key in ("status", "level", "score", "vas")] == ["ok"] + [
                None
            ] * 3
        assert (bed["scale"], bed["hidden_since"]) == ("CPOT", bed["stay"]["admitted_at"])

        first = client.make(f"{BED}/assessments", scale="BPS", score=4)
        bed = client.get(BED).json()
        assert (bed["level"], bed["hidden_since"], bed["scale"]) == ("none", None, "BPS")
        assert client.items(f"{BED}/readings")[0]["level"] == "none"
        second = client.make(f"{BED}/assessments", scale="BPS", score=5)
    assert (first["blind"], second["blind"]) == (True, False)
    assert client.get("/v1/handover").json()["patients"][0]["seconds_in_pain"] is None


def test_a_score_is_blind_only_if_nothing_has_revealed_the_time_that_it_is_about():
    def score(minutes_ago=0):
        time = bed.time - timedelta(minutes=minutes_ago)
        entry = Assessment(by="Ana", time=time, recorded_at=bed.time, scale=Scale.NRS, score=1)
        return bed.give(actions.Assess(bed.time, entry))[0].blind

    bed = Bedside(rested=3)
    assert not score()
    bed.do(actions.Configure, "east", WardRules(blind=True), {})
    assert [score(), score()] == [True, False]
    bed.wait(301)
    assert not score(minutes_ago=3)
    bed.wait(301)
    bed.show("severe", 1)
    bed.wait(400)
    assert bed.bed.hidden_since(bed.time) is None
    bed.acknowledge()
    bed.wait(200)
    assert not score()
    bed.wait(301)
    assert score()


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"scale": "BPS", "score": 2}, 422, "a BPS score is from 3 to 12"),
        ({"scale": "CPOT", "score": 40}, 422, "a CPOT score is from 0 to 8"),
        ({"scale": "NRS", "score": -1}, 422, "from 0 to 10"),
        ({"what": "  "}, 422, "at least 1 character"),
        ({"what": "Turned", "reassess_minutes": 0}, 422, "greater than 0"),
        ({"what": "Turned", "time": "2190-01-01T00:00Z"}, 409, "cannot be in the future"),
        ({"what": "Turned", "time": "2001-01-01T00:00Z"}, 409, "long before this stay"),
    ],
)
def test_a_wrong_entry_says_why_and_stores_nothing(client, body, status, words):
    client.put(BED, json={})
    path = f"{BED}/interventions" if "what" in body else f"{BED}/assessments"
    answer = client.post(path, json=body)
    assert (answer.status_code, words in answer.text) == (status, True)
    assert client.items(path) == []


@pytest.fixture
def stay(client, service):
    """Two hours in bed a: unseen for the first half hour, in pain for the next, and then calm."""
    client.put(BED, json={"ward": "east"})
    start = int(now().timestamp()) - 7200
    with service.database.write() as connection:
        admit = actions.Admit(datetime.fromtimestamp(start, UTC), "P-1")
        id = care.act(connection, ADMIN, "a", None, admit, {}).stay_id
        found = [(2, 0.9, 6.0)] * 1800 + [(0, 0.1, 1.0)] * 3600
        seconds = [Second(id, start + 1800 + n, Status.OK, 10, 10, *x) for n, x in enumerate(found)]
        readings.add(connection, seconds)
    return id


def test_an_intervention_reminds_until_a_score_and_shows_before_and_after(client, stay):
    client.make(f"{BED}/interventions", what="=Morphine 2 mg", time=ago(65), reassess_minutes=30)
    client.make(f"{BED}/assessments", scale="NRS", score=7, time=ago(64))
    client.make(f"{BED}/assessments", scale="NRS", score=6, time=ago(55))
    client.make(f"{BED}/interventions", what="Turned")
    client.make(f"{BED}/interventions", what="Blanket", reassess_minutes=None)
    states = [each["reassessment"] for each in client.items(f"{BED}/interventions", limit=1)]
    assert states == [None, "waiting", "overdue"]

    client.put("/v1/beds/b", json={"ward": "east"})
    client.patch(f"/v1/stays/{stay}", json={"bed": "b"})
    assert client.get(BED).json()["reassess"] == []
    (sheet,) = client.get(f"/v1/handover?since={ago(180)}").json()["patients"]
    assert [each["what"] for each in sheet["overdue"] + sheet["due"]] == [
        "=Morphine 2 mg",
        "Turned",
    ]
    assert (sheet["seconds_in_pain"], sheet["seconds_seen"]) == (1800, 5400)
    assert sheet["share_seen"] == pytest.approx(0.75, abs=0.01)
    assert ([each["score"] for each in sheet["scores"]], len(sheet["interventions"])) == ([7, 6], 3)

    client.make("/v1/beds/b/assessments", scale="NRS", score=2, time=ago(10))
    assert [each["what"] for each in client.get("/v1/beds/b").json()["reassess"]] == ["Turned"]
    dose = client.items("/v1/beds/b/interventions")[-1]
    found = [(dose[side]["score"]["score"], dose[side]["vas"]) for side in ("before", "after")]
    assert (dose["reassessment"], found) == ("done", [(7, 6), (2, 1)])
    rows = csv.DictReader(client.get("/v1/beds/b/timeline.csv").text.splitlines())
    notes = [row["note"] for row in rows if row["row"] == "intervention"]
    assert notes == ["'=Morphine 2 mg", "Turned", "Blanket"]

    client.make("/v1/beds/b/discharge")
    assert client.make("/v1/beds/b/admit")["reassess"] == []
    client.make("/v1/beds/b/interventions", what="Charted late", stay=stay)
    assert client.get("/v1/beds/b").json()["reassess"] == []
    assert "Morphine" not in client.get("/v1/audit").text


def test_an_entry_on_the_wrong_bed_is_taken_back_and_stays_on_record(client, stay):
    ana, ben = (bearer(client.token("nurse", name)) for name in ("Ana", "Ben"))
    client.make(f"{BED}/assessments", scale="NRS", score=7, time=ago(50))
    dose = client.make(f"{BED}/interventions", what="Dose", time=ago(45))
    wrong = client.post(f"{BED}/assessments", json={"scale": "CPOT", "score": 0}, headers=ana)
    path = f"{BED}/assessments/{wrong.json()['id']}"
    assert client.get(BED).json()["reassess"] == []
    assert "only Ana or an admin" in client.delete(path, headers=ben).text
    assert [client.delete(path, headers=ana).json()["taken_back_by"] for _ in "12"] == ["Ana"] * 2

    bed = client.get(BED).json()
    assert (bed["last_score"]["score"], bed["reassess"][0]["what"]) == (7, "Dose")
    assert [row["scale"] for row in client.get("/v1/report").json()["agreement"]] == ["NRS"]
    observation = client.get(f"/fhir/Observation/score-{wrong.json()['id']}").json()
    assert observation["status"] == "entered-in-error"
    client.delete(f"{BED}/interventions/{dose['id']}").raise_for_status()
    assert client.get(BED).json()["reassess"] == []
    assert client.get(f"/v1/handover?since={ago(99)}").json()["patients"][0]["interventions"] == []
    rows = csv.DictReader(client.get(f"{BED}/timeline.csv").text.splitlines())
    assert [row["taken_back_by"] for row in rows if row["by"]] == ["", "admin", "Ana"]


def test_a_blind_score_that_is_sent_twice_still_counts_as_blind(client, stay):
    client.put("/v1/wards/east", json={"blind": True})
    for _ in range(2):
        client.make(f"{BED}/assessments", scale="NRS", score=3)
    (row,) = client.get("/v1/report").json()["agreement"]
    assert (row["blind"], row["scores"]) == (True, 1)


def test_two_nurses_entries_both_stand_and_a_double_tap_is_one(client, service, stay):
    nurses = [bearer(client.token("nurse", name)) for name in ("Ana", "Ben")]

    def enter(headers):
        return client.post(f"{BED}/interventions", json={"what": "Turned"}, headers=headers)

    with ThreadPoolExecutor(6) as pool:
        assert {answer.status_code for answer in pool.map(enter, nurses * 3)} == {201}
    assert sorted(each["by"] for each in client.items(f"{BED}/interventions")) == ["Ana", "Ben"]
    client.make(f"{BED}/discharge")
    client.delete(f"/v1/stays/{stay}").raise_for_status()
    with service.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM interventions").scalar() == 0


def test_the_handover_names_what_is_unanswered_and_never_takes_unseen_for_no_pain(client):
    alarm = client.raise_alarm("10", ward="east")
    client.put("/v1/beds/9", json={"ward": "east"})
    client.make("/v1/beds/9/admit", patient="P-9")
    client.raise_alarm("other", ward="west")
    unseen, calling = client.get(f"/v1/handover?ward=east&since={ago(5)}").json()["patients"]
    assert (unseen["share_seen"], unseen["seconds_in_pain"]) == (0, None)
    assert ([each["id"] for each in calling["unanswered"]], calling["pain_alarms"]) == (
        [alarm["id"]],
        1,
    )
    assert {entry["bed"] for entry in client.items("/v1/audit", action="export")} == {"9", "10"}
    assert "48 hours" in client.get(f"/v1/handover?since={ago(3000)}").text
    assert "future" in client.get("/v1/handover?at=2190-01-01").text


def test_a_night_shift_follows_the_wards_clock_when_it_changes():
    scope = Scope("east", ["east"], WardRules(shifts=["20:00", "08:00"]), ZoneInfo("Europe/Lisbon"))
    shift = scope.shift(datetime(2026, 10, 25, 3, tzinfo=UTC))
    assert [iso(time)[:16] for time in shift] == ["2026-10-24T19:00", "2026-10-25T08:00"]
    assert scope.shift(shift[1])[0] == shift[1]
