"""Stays, pauses, and what a nurse does with an alarm."""

import csv
import io
from datetime import datetime

from painwatch.core import sight
from painwatch.settings import Settings
from painwatch.times import now
from receivers import events
from scripted import calm, grimace
from support import ask, bearer, eventually, jpeg, play


def admit(client, patient):
    client.put("/v1/beds/a", json={})
    return client.make("/v1/beds/a/admit", patient=patient)["stay"]


def test_a_new_stay_shows_nothing_of_the_last_patient(client):
    first = admit(client, "P-1")
    alarm = client.raise_alarm("a")
    assert (alarm["patient"], alarm["stay"]) == ("P-1", first["id"])
    eventually(lambda: client.items("/v1/beds/a/readings"))
    assert client.post("/v1/beds/a/admit", json={"patient": "P-2"}).status_code == 409
    client.make("/v1/beds/a/discharge")
    with client.socket("a") as socket:
        assert ask(socket, jpeg(grimace()))["status"] == "discharged"
        admit(client, "P-2")
        assert client.items("/v1/beds/a/readings") == client.alarms(bed="a") == []
        assert client.get("/v1/beds/a").json()["vas"] is None
        assert play(socket, calm, 3)[-1]["vas"] < 1.5
    assert client.alarms(stay=first["id"])[0]["state"] == "resolved"
    assert client.items("/v1/beds/a/readings", stay=first["id"])


def test_a_pause_analyses_stores_and_raises_nothing_and_ends_by_itself(client, monkeypatch):
    monkeypatch.setattr(sight, "CAMERA_LOST_SECONDS", 1.0)
    client.put("/v1/beds/a", json={})
    pause = client.make("/v1/beds/a/pause", reason="washing", minutes=0.04)["pause"]
    with client.socket("a") as socket:
        answers = play(socket, grimace, 2)
    assert {(answer["status"], answer["level"]) for answer in answers} == {("paused", None)}
    (alarm,) = eventually(client.alarms)
    assert (alarm["cause"], alarm["time"] > pause["until"]) == ("camera_lost", True)
    assert client.items("/v1/beds/a/readings") == []
    gap = client.items("/v1/beds/a/gaps", limit=1)[0]
    assert (gap["reason"], gap["since"], gap["until"]) == ("paused", pause["since"], pause["until"])


def test_an_erased_stay_leaves_no_trace_in_the_files(client, sqlite):
    stay = admit(client, "patient-to-forget")
    alarm = client.raise_alarm("a")
    picture = client.get(f"/v1/alarms/{alarm['id']}/frame").content
    client.make(f"/v1/alarms/{alarm['id']}/acknowledge", note="note-to-forget")
    assert client.delete(f"/v1/stays/{stay['id']}").status_code == 409
    assert client.delete("/v1/beds/a").status_code == 409
    client.make("/v1/beds/a/discharge")
    client.delete(f"/v1/stays/{stay['id']}").raise_for_status()
    assert client.alarms() == client.items("/v1/stays", patient="patient-to-forget") == []
    stored = b"".join(file.read_bytes() for file in Settings().data_dir.iterdir())
    assert b"to-forget" not in stored and picture[1000:1100] not in stored
    client.delete("/v1/beds/a").raise_for_status()


def test_a_silence_has_an_end_and_does_not_stop_escalation(client):
    alarm = client.raise_alarm("a", escalate_seconds=3)
    path = f"/v1/alarms/{alarm['id']}/silence"
    assert client.post(path, json={"seconds": 901}).status_code == 422
    until = datetime.fromisoformat(client.make(path)["silenced_until"])
    assert 100 < (until - now()).total_seconds() <= 120
    with client.stream("GET", "/v1/events") as response:
        escalated = next(told for _, kind, told in events(response) if kind == "alarm.escalated")
    assert (escalated["silenced_until"], escalated["state"]) == (None, "raised")


def test_what_staff_do_is_logged_under_their_own_names(client):
    ana, ben = (bearer(client.token("nurse", name)) for name in ("Ana", "Ben"))
    path = f"/v1/alarms/{client.raise_alarm('a')['id']}"
    client.get(f"{path}/frame", headers=ana)
    client.post(f"{path}/acknowledge", json={"nurse_score": 6}, headers=ana)
    found = {"nurse_score": 1, "verdict": "true_alarm"}
    alarm = client.post(f"{path}/acknowledge", json=found, headers=ben).json()
    assert [alarm[n] for n in ("acknowledged_by", *found)] == ["Ana", 1, "true_alarm"]
    with client.socket("a") as socket:
        play(socket, calm, 4)
    client.post("/v1/beds/a/resting-face", headers=ben).raise_for_status()
    assert [(each["who"], each["action"]) for each in client.items("/v1/audit", bed="a")] == [
        ("Ben", "declare_resting_face"),
        ("Ben", "assess"),
        ("Ana", "acknowledge"),
        ("Ana", "view_picture"),
        ("admin", "configure_bed"),
    ]


def test_the_spreadsheet_names_the_patient_and_gives_local_time(client):
    def export(**query):
        return client.get("/v1/beds/a/timeline.csv", params=query)

    def rows(**query):
        return list(csv.DictReader(io.StringIO(export(**query).content.decode("utf-8-sig"))))

    admit(client, "=1+1")
    client.raise_alarm("a")
    assert {row["patient"] for row in rows()} == {"'=1+1"}
    assert {row["local_time"][-6:] for row in rows(zone="Asia/Kathmandu")} == {"+05:45"}
    for row in rows() + rows(zone="Asia/Kathmandu"):
        time = datetime.fromisoformat(row["time"]).replace(microsecond=0)
        assert datetime.fromisoformat(row["local_time"]) == time
    bad = ("Mars/Olympus", "Europe", "", "/UTC", "zone.tab", "x" * 300, "\0", "é", "__init__/x")
    assert {zone: export(zone=zone).status_code for zone in bad} == dict.fromkeys(bad, 422)


def test_formulas_stay_text_in_the_spreadsheet(client):
    bed, note = "=1+1", '@SUM(A1),"é"\nand <b>more'
    client.make(f"/v1/alarms/{client.raise_alarm(bed)['id']}/acknowledge", note=note)
    eventually(lambda: client.items(f"/v1/beds/{bed}/readings"))
    text = client.get(f"/v1/beds/{bed}/timeline.csv").content.decode("utf-8-sig")
    rows = {row["row"]: row for row in csv.DictReader(io.StringIO(text, newline=""))}
    assert {row["bed"] for row in rows.values()} == {f"'{bed}"}
    assert (rows["assessment"]["note"], rows["assessment"]["by"]) == (f"'{note}", "admin")
    assert 0 < float(rows["reading"]["share_seen"]) <= 1
    assert (rows["alarm"]["note"], rows["reading"]["status"]) == (f"'{note}", "ok")
