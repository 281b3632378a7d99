"""Nurses' scores as Observations, beside the minutes of estimates."""

from datetime import timedelta

import pytest
from fhir.resources.R4B import get_fhir_model_class
from fhirclient.models.observation import Observation

from painwatch.api.fhir.resources import SYSTEM
from painwatch.core.seconds import Second
from painwatch.store import assessments, history, readings, tables
from painwatch.times import from_seconds, iso, now
from scripted import grimace
from support import bearer, eventually, play

LOINC = ("http://loinc.org", "72514-3")


def valid(client, url, **options):
    resource = client.get(url, **options).raise_for_status().json()
    get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    return resource


def search(client, query, **options):
    found = []
    urls = [f"/fhir/Observation?{query}"]
    while urls:
        bundle = valid(client, urls[0], **options)
        found += [entry["resource"] for entry in bundle.get("entry", ())]
        urls = [link["url"] for link in bundle["link"] if link["relation"] == "next"]
    return found


def codes(resource):
    return {(coding["system"], coding["code"]) for coding in resource["code"]["coding"]}


def names(client, query, **options):
    """Each match as its kind and value: `v1` for a minute's VAS, `s1` for a score."""
    return " ".join(
        f"{'s' if 'performer' in each else 'v'}{each['valueQuantity']['value']:.0f}"
        for each in search(client, query, **options)
        if "valueQuantity" in each
    )


def enter(client, bed, scale, score, headers=None, **more):
    body = {"scale": scale, "score": score, **more}
    response = client.post(f"/v1/beds/{bed}/assessments", json=body, headers=headers)
    return response.raise_for_status().json()


@pytest.fixture
def start(client, service):
    """Two patients in two wards, with minutes and scores that lie among each other."""
    first = int(now().timestamp()) // 60 * 60 - 1200
    for bed, ward, patient in (("a", "west", "P-1"), ("b", "east", "P-2")):
        client.put(f"/v1/beds/{bed}", json={"ward": ward})
        client.make(f"/v1/beds/{bed}/admit", patient=patient)
    minutes = [(1, 0, 0), (1, 60, 1), (2, 60, 2), (1, 120, 3)]
    scores = [
        (1, "Ana", 60, "NRS", 4),
        (2, "Zoë, RN", 60, "CPOT", 5),
        (1, "Ana", 30.0004, "BPS", 6),
        (1, "Ben", 600, "PAINAD", 7),
        (1, "Ben", 610, "PAINAD", 8),
    ]
    with service.database.write() as connection:
        readings.add(
            connection,
            [Second(stay, first + at, "ok", 10, 10, 1, 0.5, vas) for stay, at, vas in minutes],
        )
        for stay, by, at, scale, score in scores:
            row = {"stay": stay, "by": by, "scale": scale, "score": score, "clears": []}
            times = {"time": from_seconds(first + at), "recorded_at": now()}
            connection.execute(tables.assessments.insert(), row | times)
    return first


def test_a_score_has_its_value_nurse_times_and_note(client):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/admit", patient="P-1")
    entry = enter(client, "a", "NRS", 0, bearer(client.token("nurse", "Zoë")), note="At rest")
    found = valid(client, f"/fhir/Observation/score-{entry['id']}")
    assert search(client, "code=http://loinc.org|72514-3") == [found]
    assert Observation(found).valueQuantity.value == 0
    assert codes(found) == {LOINC, (SYSTEM, "nrs")}
    assert found["status"] == "final"
    assert found["category"][0]["coding"][0]["code"] == "survey"
    assert found["subject"]["reference"] == "Patient/P-1"
    assert found["performer"][0]["display"] == "Zoë"
    assert (found["effectiveDateTime"], found["issued"]) == (entry["time"], entry["recorded_at"])
    assert found["note"] == [{"text": "At rest"}]
    assert "method" not in found


def test_the_observed_scales_have_only_our_codes_which_the_code_system_lists(client):
    client.put("/v1/beds/a", json={})
    listed = {each["code"] for each in valid(client, "/fhir/CodeSystem/painwatch")["concept"]}
    for scale in ("CPOT", "BPS", "PAINAD"):
        enter(client, "a", scale, 3, note=" ")
        (found,) = search(client, f"code={scale.lower()}")
        assert codes(found) == {(SYSTEM, scale.lower())}
        assert scale.lower() in listed
        assert "note" not in found


def test_a_blind_score_is_marked(client):
    client.put("/v1/beds/a", json={"ward": "west"})
    client.put("/v1/wards/west", json={"blind": True}).raise_for_status()
    client.make("/v1/beds/a/admit", patient="P-1")
    assert enter(client, "a", "CPOT", 4)["blind"]
    assert not enter(client, "a", "BPS", 5)["blind"]
    assert names(client, "method=blind") == "s4"
    assert names(client, "category=survey&method:missing=true") == "s5"


def test_a_score_on_an_alarm_is_not_the_patients_report_and_can_be_taken_back(client, service):
    answer = f"/v1/alarms/{client.raise_alarm('a')['id']}/acknowledge"
    client.make(answer, nurse_score=6)
    client.make(answer, verdict="true_alarm")
    (found,) = search(client, "code=nrs")
    assert codes(found) == {(SYSTEM, "nrs"), (SYSTEM, "nrs-on-alarm")}
    assert found["status"] == "final"
    assert search(client, "code=72514-3") == []
    assert client.get("/fhir/Observation/score-2").status_code == 404

    with service.database.write() as connection:
        connection.execute(tables.assessments.update(), {"time": now() - timedelta(days=1)})
    client.make(answer, nurse_score=None)
    assert valid(client, f"/fhir/Observation/{found['id']}")["status"] == "entered-in-error"


def test_scores_are_searched_alone_or_with_the_minutes(any_database, client, start):
    def at(seconds):
        return iso(from_seconds(start + seconds))

    expected = {
        "": "v2 v0 v1 v3 s8 s7 s6 s5 s4",
        "code=estimated-vas": "v2 v0 v1 v3",
        "category:missing=true": "v2 v0 v1 v3",
        "category=survey": "s8 s7 s6 s5 s4",
        "code:not=estimated-vas,painad": "s6 s5 s4",
        "code=72514-3,estimated-vas&patient=P-1": "v0 v1 v3 s4",
        "code=http://loinc.org|": "s4",
        f"combo-code={SYSTEM}|cpot": "s5",
        "component-code=share_seen&patient=P-2": "v2",
        "device:missing=true&patient=P-2": "s5",
        "status=entered-in-error": "s7",
        "status=final&code=painad": "s8",
        "performer=Ana": "s6 s4",
        "performer=Practitioner/Ben": "s8 s7",
        "performer:identifier=Zoë\\, RN": "s5",
        "performer=Patient/Ana": "",
        "performer:missing=true&patient=P-2": "v2",
        "value-quantity=gt2&value-quantity=lt6": "v3 s5 s4",
        f"date={at(30)}": "s6",
        f"date={at(0)[:16]}": "v0 s6",
        f"date=gt{at(30)}&date=le{at(60)}&category=survey": "s5 s4",
        f"date=sa{at(600)}": "s8",
        f"_id=score-2,1-{start},score-9,score-01": "v0 s5",
        "_sort=date": "v0 s6 v1 v2 s4 s5 v3 s7 s8",
        "_sort=-date": "s8 s7 v3 s5 s4 v2 v1 s6 v0",
        "_sort=-date&category=survey&patient=P-1": "s8 s7 s4 s6",
    }
    for count in (1, 2, 100):
        assert {query: names(client, f"{query}&_count={count}") for query in expected} == expected
    assert valid(client, "/fhir/Observation?category=survey&_summary=count")["total"] == 5
    for sort in ("", "date", "-date"):
        for cursor in ("0-0", "99999999999999999-999999999999999"):
            valid(client, f"/fhir/Observation?_sort={sort}&_cursor={cursor}")


@pytest.mark.parametrize(
    ("query", "module", "unread"),
    [
        ("code=72514-3", history, "periods"),
        ("category=survey&_sort=date", history, "periods"),
        ("performer=Ana", history, "periods"),
        ("code=estimated-vas", assessments, "search_scores"),
    ],
)
def test_a_search_for_one_kind_does_not_read_the_other(
    client, start, monkeypatch, query, module, unread
):
    monkeypatch.delattr(module, unread)
    assert search(client, query)


def test_scores_are_limited_to_the_callers_wards_and_audited(client, start):
    chart = bearer(client.token("dashboard", "chart", wards=["east"]))
    assert client.get("/fhir/Observation/score-1", headers=chart).status_code == 404
    assert names(client, "category=survey&patient=P-1", headers=chart) == ""
    assert client.items("/v1/audit", who="chart") == []
    for query in ("category=survey", "category=survey&_sort=date", "_id=score-1,score-2"):
        assert names(client, query, headers=chart) == "s5"
    valid(client, "/fhir/Observation/score-2", headers=chart)
    logged = [(each["bed"], each["detail"]) for each in client.items("/v1/audit", who="chart")]
    assert logged == [("b", {"stay": 2, "format": "fhir"})] * 4


def test_a_shadow_alarm_is_no_flag(client):
    client.put("/v1/beds/a", json={"mode": "shadow"}).raise_for_status()
    with client.socket("a") as stream:
        play(stream, grimace, seconds=1)
    (alarm,) = eventually(lambda: client.alarms(shadow=True, kind="pain"))
    assert client.get(f"/fhir/Flag/{alarm['id']}").status_code == 404
    for query in ("", f"_id={alarm['id']}", f"identifier={alarm['uid']}"):
        assert valid(client, f"/fhir/Flag?{query}")["total"] == 0
