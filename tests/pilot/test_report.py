"""The report against figures that are worked out here, from what the simulation did."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from statistics import fmean
from zoneinfo import ZoneInfo

import numpy as np
import psutil
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from painmodels.observation import Status
from painwatch.core import actions
from painwatch.core.assessment import Scale
from painwatch.core.seconds import Second
from painwatch.pilot import agreement
from painwatch.pilot.scores import Paired
from painwatch.store import care, readings, retention
from painwatch.store.credentials import ADMIN
from painwatch.times import now
from support import bearer, served

# In Lord Howe the clocks went from 02:00 to 02:30 at 15:30 UTC, on 4 October there.
END = datetime(2026, 10, 3, 16, 10, tzinfo=UTC)
ZONE = "Australia/Lord_Howe"


def close(value):
    return pytest.approx(value, abs=1e-4)


def report(client, **query):
    return client.get("/v1/report", params=query).raise_for_status().json()


def pairs_of(truths, scale):
    """(score, mean VAS of five minutes, whether an episode reached into them) for those seen."""
    for truth in truths:
        for entry in (each for each in truth.scores if each.scale == scale):
            time = int(entry.time.timestamp())
            vas = [truth.vas[s] for s in range(time - 300, time) if s in truth.vas]
            alarmed = any(start <= time and end >= time - 300 for start, end in truth.episodes)
            if len(vas) >= 30:
                yield entry.score, round(fmean(vas), 4), alarmed


def test_the_figures_equal_those_worked_out_from_the_truth(simulate, request):
    truths = simulate(END, beds=15, hours=3, zone=ZONE, shares=(0.35, 0.25, 0.1))
    # Only now, since a minute after its start a server deletes readings that are this old.
    client = request.getfixturevalue("client")
    got = report(client, ward="Simulated", since="2026-10-03", until="2026-10-04")

    seconds = 15 * 3 * 3600
    answers = [answer for truth in truths for answer in truth.answers]
    verdicts = Counter(verdict for _, verdict in answers)
    assert got["bed_days"] == close(seconds / 86_400)
    assert got["share_seen"] == close(sum(len(truth.vas) for truth in truths) / seconds)
    assert got["alarms"] == len(answers) > 40
    assert got["alarms_per_bed_day"] == close(len(answers) / (seconds / 86_400))
    assert got["true_share"] == close(verdicts["true_alarm"] / (len(answers) - verdicts[None]))
    assert got["unjudged_share"] == close(verdicts[None] / len(answers))
    waits = [after for after, _ in answers]
    assert got["time_to_answer"]["median_seconds"] == pytest.approx(np.median(waits), abs=0.1)
    assert got["time_to_answer"]["p90_seconds"] == pytest.approx(np.percentile(waits, 90), abs=0.1)
    assert got["technical_alarms"] == {"face_out_of_sight": sum(truth.faults for truth in truths)}
    assert [(bed["bed"], bed["share_seen"]) for bed in got["beds"]] == [
        (truth.bed, close(len(truth.vas) / (3 * 3600))) for truth in truths
    ]

    span = range(truths[0].since, truths[0].until)
    local = {second: datetime.fromtimestamp(second, ZoneInfo(ZONE)) for second in span}
    occupied = Counter(time.hour for time in local.values())
    seen = Counter(local[second].hour for truth in truths for second in truth.vas)
    assert occupied[2] == 1800
    assert [hour["share_seen"] for hour in got["hours"]] == [
        close(seen[hour] / (15 * occupied[hour])) if occupied[hour] else None for hour in range(24)
    ]
    assert [day["day"] for day in got["days"]] == ["2026-10-03", "2026-10-04"]
    first_day = report(client, ward="Simulated", since="2026-10-03", until="2026-10-03")
    assert first_day["bed_days"] == got["days"][0]["bed_days"] == close(15 * 1200 / 86_400)

    for scale, cut_off in (("NRS", 4), ("CPOT", 3)):
        rows = [row for row in got["agreement"] if row["scale"] == scale]
        assert [row["blind"] for row in rows] == [True, False]
        for row in rows:
            theirs = [
                type(truth)(**vars(truth) | {"scores": own})
                for truth in truths
                for own in [[each for each in truth.scores if each.blind == row["blind"]]]
            ]
            score, vas, alarmed = map(np.array, zip(*pairs_of(theirs, scale), strict=True))
            pain = score >= cut_off
            assert (row["scores"], row["in_pain"]) == (len(score), pain.sum())
            wanted = {
                "sensitivity": lambda: alarmed[pain].mean(),  # noqa: B023
                "specificity": lambda: 1 - alarmed[~pain].mean(),  # noqa: B023
                "auc": lambda: roc_auc_score(pain, vas),  # noqa: B023
                "rank_correlation": lambda: spearmanr(score, vas).statistic,  # noqa: B023
            }
            given = {name: row[name]["value"] for name in wanted if row[name]}
            assert given == {name: close(wanted[name]()) for name in given}
            assert (len(given) == 4) == (row["too_little"] is None)
    assert got["agreement"][0]["too_little"] is None

    odd = {"since": "2026-10-03T13:33:20Z", "until": "2026-10-03T14:51:07Z"}
    start, end = (int(datetime.fromisoformat(time).timestamp()) for time in odd.values())
    in_range = sum(start <= second < end for truth in truths for second in truth.vas)
    assert report(client, **odd)["share_seen"] == close(in_range / (15 * (end - start)))
    assert "SIMULATED-" not in str(got)


def made_up(patients, each, seed, spread):
    """Scores in pain, of which a patient's own share, about 0.7, had an episode."""
    random = np.random.default_rng(seed)
    shares = random.beta(0.7 / spread, 0.3 / spread, patients)
    return [
        (Paired(patient, 0, Scale.NRS, 7, False, 5.0), random.random() < share)
        for patient, share in enumerate(shares)
        for _ in range(each)
    ]


def test_intervals_resample_patients_and_so_cover_the_truth():
    rows = [agreement.by_scale(made_up(25, 30, seed, spread=1))[0] for seed in range(40)]
    covered = sum(row.sensitivity.low <= 0.7 <= row.sensitivity.high for row in rows)
    assert covered >= 35
    # Resampling 750 scores would give about 0.07.
    assert min(row.sensitivity.high - row.sensitivity.low for row in rows) > 0.14


def test_too_little_data_says_so_and_a_perfect_share_is_not_certain():
    (few,) = agreement.by_scale(made_up(4, 100, 0, spread=1))
    assert (few.sensitivity, few.auc, few.rank_correlation) == (None, None, None)
    assert "400 with pain from 4" in few.too_little
    (perfect,) = agreement.by_scale([(score, True) for score, _ in made_up(5, 2, 0, spread=1)])
    assert (perfect.sensitivity.value, perfect.sensitivity.low) == (1, close(0.025**0.2))
    assert perfect.specificity is None


@pytest.fixture
def moved(client, service):
    """A patient who was seen for an hour in the east, and then half seen for two in the west."""
    client.put("/v1/beds/e", json={"ward": "east"})
    client.put("/v1/beds/w", json={"ward": "west"})
    start = (now() - timedelta(days=2)).replace(minute=7, second=0, microsecond=0)
    first = int(start.timestamp())
    with service.database.write() as connection:
        stay = care.act(connection, ADMIN, "e", None, actions.Admit(start, "P-1"), {}).stay_id
        care.change_stay(connection, ADMIN, stay, start + timedelta(hours=1), {"bed": "w"})
        care.act(connection, ADMIN, "w", None, actions.Discharge(start + timedelta(hours=3)), {})
        seconds = [
            Second(stay, first + n, Status.OK, 10, 10 if n < 3600 else 5, 0, 0.1, 0.2)
            for n in range(3 * 3600)
        ]
        readings.add(connection, seconds)
        readings.add(connection, seconds[:500])
    return stay


def test_a_moved_patients_time_stays_with_the_bed_and_ward_where_it_was_spent(client, moved):
    east, west, both = report(client, ward="east"), report(client, ward="west"), report(client)
    assert (east["bed_days"], east["share_seen"]) == (close(1 / 24), 1)
    assert (west["bed_days"], west["share_seen"]) == (close(2 / 24), 0.5)
    assert (both["patients"], [bed["bed"] for bed in both["beds"]]) == (1, ["e", "w"])
    nurse = bearer(client.token("nurse", wards=["east"]))
    assert client.get("/v1/report", headers=nurse).json()["beds"] == east["beds"]
    assert client.get("/v1/report?ward=west", headers=nurse).status_code == 404


def test_time_seen_outlasts_the_readings_but_not_an_erasure(client, service, moved):
    retention.expire(service.database, now(), 1, 1)
    assert client.items(f"/v1/beds/w/readings?stay={moved}") == []
    assert report(client)["share_seen"] == close(2 / 3)
    client.delete(f"/v1/stays/{moved}").raise_for_status()
    assert report(client)["bed_days"] == 0
    with service.database.read() as connection:
        for table in ("quarters", "placements"):
            assert connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() == 0


def test_no_data_gives_nulls_and_a_bad_range_says_why(client):
    client.put("/v1/beds/a", json={"ward": "east"})
    empty = report(client, ward="east")
    names = ("share_seen", "alarms_per_bed_day", "true_share", "agreement", "time_to_answer")
    assert [empty[name] for name in names] == [None] * 5
    assert (empty["bed_days"], empty["alarms"]) == (0, 0)
    assert "No patient" in empty["note"]
    refusals = {
        "since=2026-03-02&until=2026-03-01": "the range is empty",
        "since=2026-03-02T08:00Z&until=2026-03-02T08:00Z": "the range is empty",
        "since=2190-01-01": "begins in the future",
        "since=04/01/2027": "a date like 2027-01-04",
        "until=0001-01-01": "out of range",
        "zone=Mars/Olympus": "Europe/Lisbon",
        "ward=eats": "no ward 'eats'",
    }
    for query, words in refusals.items():
        answer = client.get(f"/v1/report?{query}")
        assert (answer.status_code in (404, 422), words in answer.text) == (True, True), query


def test_a_corrected_or_withdrawn_score_is_not_counted(client):
    alarm = client.raise_alarm("a")
    ben = bearer(client.token("nurse", "Ben"))
    for score in (8, 1):
        client.make("/v1/beds/a/assessments", scale="CPOT", score=score)
    client.post("/v1/beds/a/assessments", json={"scale": "CPOT", "score": 2}, headers=ben)
    for score in (9, None):
        client.make(f"/v1/alarms/{alarm['id']}/acknowledge", nurse_score=score)
    (row,) = report(client)["agreement"]
    assert (row["scale"], row["unseen"], row["unseen_in_pain"]) == ("CPOT", 2, 0)


def test_reports_are_made_at_the_lowest_priority_and_outlive_their_process(tmp_path):
    with served(tmp_path / "server") as (server, client):
        client.raise_alarm("a")
        assert report(client)["alarms"] == 1
        (worker,) = [each for each in psutil.Process(server.pid).children() if each.nice() == 19]
        worker.kill()
        assert report(client)["alarms"] == 1
