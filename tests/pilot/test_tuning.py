"""Tuning a simulated ward whose best setting is known, and applying what is found."""

from datetime import timedelta

import numpy as np
import psutil
import pytest

import pilot_ward
from bedside import Bedside
from painwatch.core import actions
from painwatch.core.assessment import Scale
from painwatch.core.fit import CUES, Fit, Line
from painwatch.core.ward import WardRules
from painwatch.pilot import fitting, suggestion
from painwatch.pilot.replaying import Counts, Replayed
from painwatch.pilot.scores import Paired
from painwatch.store import tunings
from painwatch.store.credentials import ADMIN
from painwatch.times import from_seconds, now
from scripted import calm
from support import bearer, eventually, play, served

WARD = "/v1/wards/Simulated"


def lately():
    return from_seconds(now().timestamp() // pilot_ward.SLOT * pilot_ward.SLOT)


def tune(client, path=WARD, **body):
    started = client.make(f"{path}/tunings", **body)
    assert started["state"] == "running"

    def ended():
        tuning = client.get(f"{path}/tunings/{started['id']}").json()
        return tuning["state"] != "running" and tuning

    return eventually(ended, 120)


def test_it_finds_a_planted_threshold_and_a_fit_which_apply_and_are_undone(simulate, client):
    # Pain lies just below the usual line, and look-alikes further: 0.8 tells them apart.
    margins = {"pain_margins": (-1.1, -0.9), "look_alike_margins": (-1.7, -1.6)}
    simulate(lately(), hours=2, mode="shadow", **margins)
    result = tune(client)["result"]
    best = result["points"][result["suggested"]]
    assert best["limits"] == {"sensitivity": 0.8}
    assert (result["points"][0]["pain_caught"], best["pain_caught"] > 0.9) == (0, True)
    assert result["fit"]["vas"]["fitted"] < result["fit"]["vas"]["bundle"] / 2

    client.put("/v1/beds/2", json={"sensitivity": 0.3})
    point = client.make(f"{WARD}/adjustments", tuning=1, point=result["suggested"])
    fit = client.make(f"{WARD}/adjustments", tuning=1, fit=True)
    client.put("/v1/beds/new", json={"ward": "Simulated"})
    assert {(b["sensitivity"], b["fitted"]) for b in client.items("/v1/beds")} == {(0.8, True)}
    client.put("/v1/beds/3", json={"sensitivity": 0.9})
    client.put(WARD, json={"blind": False})
    with client.socket("new") as stream:
        shown = play(stream, calm, 1)[-1]["vas"]
    line = fit["fit"]["vas"]
    assert shown == pytest.approx(max(line["offset"] + 0.3 * line["weights"][1], 0), abs=0.3)
    assert shown != 0.3

    assert "later adjustment" in client.delete(f"{WARD}/adjustments/{point['id']}").text
    for each in (fit, point):
        client.delete(f"{WARD}/adjustments/{each['id']}").raise_for_status()
    assert "undone it already" in client.delete(f"{WARD}/adjustments/{point['id']}").text
    now_set = {bed["bed"]: (bed["sensitivity"], bed["fitted"]) for bed in client.items("/v1/beds")}
    assert [now_set[bed] for bed in ("1", "2", "3", "new")] == [
        (sensitivity, False) for sensitivity in (0.5, 0.3, 0.9, 0.5)
    ]
    logged = client.items("/v1/audit", action=["tune_ward", "adjust_ward", "undo_adjustment"])
    assert [entry["action"][:4] for entry in logged] == ["undo", "undo", "adju", "adju", "tune"]
    assert logged[3]["detail"]["sensitivity"] == 0.8


def test_it_gives_the_raised_alarms_and_declines_nurses_who_guess(simulate, client):
    truths = simulate(lately(), hours=2, nurses_guess=True, pain_margins=(-0.5, 3))
    result = tune(client)["result"]
    episodes = sum(len(truth.episodes) for truth in truths)
    assert episodes > 20
    assert set(result["check"].values()) == {episodes, True}
    assert (result["suggested"], result["fit"]["fit"]) == (None, None)
    assert "Too little" not in result["why"] + result["fit"]["why"]
    # It beats the bundle, which reads too low here, but only by learning the nurses' mean.
    assert result["fit"]["vas"]["fitted"] < result["fit"]["vas"]["bundle"]
    assert (
        "offers no fit" in client.post(f"{WARD}/adjustments", json={"tuning": 1, "fit": True}).text
    )


def test_a_fit_that_only_tells_patients_apart_is_not_offered():
    """Each patient has a look and a level of their own, which a fit could learn by heart."""
    for seed in range(20):
        random = np.random.default_rng(seed)
        lessons = []
        for patient in range(12):
            look, usual = random.normal(size=len(CUES)), random.uniform(0, 8)
            for score in np.clip(random.normal(usual, 1, 20).round(), 0, 10):
                cues = look + random.normal(0, 0.1, len(CUES))
                lessons.append((Paired(patient, 0, Scale.NRS, int(score), True, 1.0), cues))
        assert fitting.offer(lessons, "b").fit is None, seed


def ward_of(random, chances, alarms):
    """Twenty patients with ten scores of each kind. `chances` are each setting's for them."""
    replayed = []
    for patient in range(20):
        pain, rest = random.random((2, 10))
        counts = [((pain < caught).sum(), (rest < wrong).sum()) for caught, wrong in chances]
        alarmed = [Counts(caught, caught, wrong, 0, 0) for caught, wrong in counts]
        replayed.append(Replayed(patient, 1, Counts(10, 10, 10, 0, 0), alarms, alarmed, 0, 0, []))
    return replayed


def test_chance_suggests_nothing_and_fewer_alarms_are_suggested_only_at_no_cost():
    shares = [0.5, *np.linspace(0.1, 0.9, 9)]
    noise = [
        ward_of(np.random.default_rng(seed), [(s, s) for s in shares], [100 * s for s in shares])
        for seed in range(30)
    ]
    assert sum(suggestion.choose(ward).point is not None for ward in noise) <= 1
    random = np.random.default_rng(0)
    quieter = ward_of(random, [(0.9, 0.1), (0.9, 0.1), (0.7, 0.0)], [100, 60, 10])
    assert suggestion.choose(quieter).point == 1


def fitted_bed(vas, bundle="bundle"):
    bed = Bedside(rested=3)
    fit = Fit(bundle=bundle, vas=Line(weights=[0] * len(CUES), offset=vas))
    bed.do(actions.Configure, "east", WardRules(fit=fit), {})
    return bed


def test_a_fit_can_add_an_alarm_but_takes_none_away():
    low = fitted_bed(0)
    assert low.show("none", 35, vas=6).vas == 0
    assert [alarm.cause for alarm in low.alarms] == ["high_vas"]
    low.show("severe", 1, vas=7)
    assert low.alarms[0].level == "severe"
    high = fitted_bed(40)
    assert high.show("none", 35, vas=1).vas == 10
    assert [alarm.cause for alarm in high.alarms] == ["high_vas"]
    assert fitted_bed(9, "another bundle").show("none", 1, vas=1).vas == 1


def test_what_cannot_be_tuned_says_why(client, service):
    east = "/v1/wards/east"
    client.put("/v1/beds/a", json={"ward": "east"})
    assert "no patient was in this ward" in client.post(f"{east}/tunings").text
    client.make("/v1/beds/a/admit")
    refusals = {
        "is not replayed": {"settings": [{"remind_seconds": 60}]},
        "below 3": {"settings": [{"vas_threshold": 2}]},
        "at least one limit": {"settings": [{}]},
        "the range is empty": {"since": "2026-02-02", "until": "2026-02-01"},
    }
    for words, body in refusals.items():
        answer = client.post(f"{east}/tunings", json=body)
        assert (answer.status_code, words in answer.text) == (422, True)
    assert "no features are stored" in tune(client, east)["error"]
    assert (
        "has no result" in client.post(f"{east}/adjustments", json={"tuning": 1, "point": 1}).text
    )
    other = bearer(client.token("admin", "West", wards=["west"]))
    assert client.get(f"{east}/tunings/1", headers=other).status_code == 404

    with service.database.write() as connection:
        tunings.begin(connection, ADMIN, "east", now() - timedelta(days=1), now())
    assert "another tuning is running" in client.post(f"{east}/tunings").text
    with service.database.write() as connection:
        connection.exec_driver_sql("UPDATE tunings SET seen = seen - 60")
    assert "cut short" in client.items(f"{east}/tunings")[0]["error"]
    assert tune(client, east)["id"] == 3


def test_the_workers_have_the_lowest_priority_and_end_with_a_killed_server(tmp_path):
    with served(tmp_path / "server") as (server, client):
        client.raise_alarm("a", ward="east")
        client.make("/v1/wards/east/tunings")
        family = psutil.Process(server.pid)
        workers = eventually(lambda: [each for each in family.children() if each.nice() == 19])
        server.kill()
        eventually(lambda: all(map(is_gone, workers)), 5)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
