from collections import Counter
from datetime import timedelta
from itertools import islice

import pytest
from prometheus_client.parser import text_string_to_metric_families

from painmodels.images import decode
from painwatch.times import now
from receivers import events
from scripted import calm
from support import bearer, eventually, free_port, play


def test_an_alarm_goes_from_the_camera_to_a_nurse(client, any_database):
    nurse = bearer(client.token("nurse", "Ana Núñez"))
    with client.stream("GET", "/v1/events", headers=nurse) as listening:
        alarm = client.raise_alarm("bed 1", ward="east")
        _, kind, told = next(events(listening))
    assert (kind, told["id"]) == ("alarm.raised", alarm["id"])
    assert (alarm["kind"], alarm["state"], alarm["ward"], alarm["frame"]) == (
        "pain",
        "raised",
        "east",
        5,
    )
    assert alarm["bundle"] == client.get("/readyz").json()["bundle"]
    assert decode(client.get(f"/v1/alarms/{alarm['id']}/frame", headers=nurse).content).shape == (
        256,
        256,
        3,
    )

    path = f"/v1/alarms/{alarm['id']}/acknowledge"
    first = client.post(path, json={}, headers=nurse).json()
    assert (first["state"], first["acknowledged_by"]) == ("acknowledged", "Ana Núñez")
    assert client.post(path).json()["acknowledged_at"] == first["acknowledged_at"]


def test_events_are_replayed_from_the_last_one_seen(client):
    for bed in "abc":
        client.raise_alarm(bed)

    def replay(last, count):
        with client.stream("GET", "/v1/events", headers={"Last-Event-ID": last}) as response:
            return list(islice((e for e in events(response) if e[1] == "alarm.raised"), count))

    everything = replay("0", 3)
    assert [alarm["bed"] for *_, alarm in everything] == ["a", "b", "c"]
    assert replay(everything[0][0], 2) == everything[1:]
    assert replay("999999", 3) == everything


def test_alarms_are_filtered_and_paged(client, any_database):
    for bed, ward in (("a", "east"), ("b", "west"), ("c", "east")):
        client.raise_alarm(bed, ward=ward)
    page = client.get("/v1/alarms?limit=2").json()
    last = client.get("/v1/alarms", params={"limit": 2, "cursor": page["next"]}).json()
    assert [alarm["bed"] for alarm in page["items"] + last["items"]] == ["c", "b", "a"]
    assert last["next"] is None
    assert [alarm["bed"] for alarm in client.alarms(ward="east", kind="pain", state="raised")] == [
        "c",
        "a",
    ]
    assert client.alarms(since=(now() + timedelta(hours=1)).isoformat()) == []


def test_history_has_a_row_a_second(client, any_database):
    client.put("/v1/beds/a", json={})
    with client.socket("a") as socket:
        play(socket, calm, 3, start=now().replace(microsecond=0))
        assert client.get("/v1/beds").json()["items"][0]["level"] == "none"

    def rows(**query):
        return client.get("/v1/beds/a/readings", params=query).json()["items"]

    eventually(lambda: len(rows()) == 3)
    assert [(row["level"], row["frames"]) for row in rows()] == [("none", 10)] * 3
    assert sum(row["frames"] for row in rows(step=3600)) == 30
    assert rows(since=rows()[1]["time"], until=rows()[2]["time"]) == rows()[1:2]


def test_put_changes_only_what_is_given_and_an_open_alarm_follows_its_bed(client):
    client.raise_alarm("a", ward="east", region={"left": 0.1})
    assert client.put("/v1/beds/a", json={}).json()["ward"] == "east"
    assert client.put("/v1/beds/a", json={"ward": "west"}).json()["region"]["left"] == 0.1
    assert [alarm["bed"] for alarm in client.alarms(ward="west")] == ["a"]


def test_a_put_that_only_creates_leaves_an_existing_bed_alone(client):
    def create(ward):
        return client.put("/v1/beds/a", json={"ward": ward}, headers={"If-None-Match": "*"})

    assert [create(ward).status_code for ward in ("east", "west")] == [200, 412]
    assert client.get("/v1/beds/a").json()["ward"] == "east"
    assert len(client.items("/v1/audit", bed="a")) == 1


def test_the_audit_log_is_filtered_by_action(client):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit")
    client.make("/v1/beds/a/discharge")

    def found(*actions):
        return [each["action"] for each in client.items("/v1/audit", action=actions, limit=1)]

    assert found("admit") == ["admit"]
    assert found("configure_bed", "discharge") == ["discharge", "configure_bed"]
    assert found("unheard_of") == []


def test_a_resting_face_needs_a_face_and_can_be_withdrawn(client):
    client.put("/v1/beds/a", json={})
    assert client.post("/v1/beds/a/resting-face").status_code == 409
    with client.socket("a") as socket:
        play(socket, calm, 1)
    assert client.post("/v1/beds/a/resting-face").json()["resting_face"]["declared_by"] == "admin"
    assert client.delete("/v1/beds/a/resting-face").json()["resting_face"] is None


def test_severe_pain_cannot_be_declared_resting(client):
    client.raise_alarm("a")
    assert "severe" in client.post("/v1/beds/a/resting-face").json()["detail"]


def test_a_dashboard_that_is_up_to_date_gets_no_body(client):
    tag = {"If-None-Match": client.get("/v1/alarms").headers["ETag"]}
    assert client.get("/v1/alarms", headers=tag).status_code == 304
    client.raise_alarm("a")
    assert client.get("/v1/alarms", headers=tag).status_code == 200


def test_metrics_count_frames_stages_alarms_and_the_outbox(client):
    def samples():
        families = text_string_to_metric_families(client.get("/metrics").text)
        totals = Counter()
        for sample in (sample for family in families for sample in family.samples):
            totals[sample.name.removeprefix("painwatch_")] += sample.value
        return totals

    client.make("/v1/webhooks", url=f"http://127.0.0.1:{free_port()}")
    before = samples()
    client.raise_alarm("a")
    eventually(lambda: {"outbox_waiting", "alarm_delay_seconds_count"} <= set(samples() - before))
    grown = samples() - before
    assert grown["frames_received_total"] == grown["frames_scored_total"] == 10
    assert grown["alarm_delay_seconds_count"] == 1
    assert min(grown["stage_seconds_count"], grown["batch_size_count"]) >= 10


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("PUT", "/v1/beds/a", '{"wrad": "east"}', 422),
        ("PUT", "/v1/beds/a", '{"ward": "\\ud800"}', 422),
        ("PUT", "/v1/beds/a", '{"region": {"left": NaN}}', 422),
        ("PUT", "/v1/beds/a", '{"region": {"left": 0.6, "right": 0.4}}', 422),
        ("PUT", "/v1/beds/a%00", "{}", 422),
        ("PUT", "/v1/beds/a", " " * 100_000, 413),
        ("GET", "/v1/beds/nobody", None, 404),
        ("GET", "/v1/alarms/7/frame", None, 404),
        ("GET", f"/v1/alarms/{10**30}", None, 422),
        ("GET", "/v1/alarms?cursor=x", None, 422),
        ("GET", "/v1/alarms?since=0001-01-01T00:00:00%2B09:00", None, 422),
        ("GET", "/v1/alarms?since=2027", None, 422),
        ("POST", "/v1/tokens", '{"name": "c", "role": "camera"}', 422),
    ],
    ids=range(13),
)
def test_bad_requests_are_refused(client, method, path, body, status):
    headers = {"Content-Type": "application/json"}
    assert client.request(method, path, content=body, headers=headers).status_code == status


def test_the_bundle_says_what_it_was_validated_on(client):
    card = client.get("/v1/bundle").json()
    assert any("not patients" in limit for limit in card["limits"])
    assert all(result["data"] and result["count"] for result in card["results"])


def test_the_apis_docs_load_nothing_from_outside(client):
    assert "https://" not in client.get("/docs").text
