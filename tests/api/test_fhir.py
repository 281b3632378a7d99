"""R4B differs from R4 in none of these resources, and is what the library has."""

import pytest
from fhir.resources.R4B import get_fhir_model_class
from fhirclient.client import FHIRClient
from fhirclient.models.flag import Flag
from fhirclient.models.observation import Observation

from painwatch.core.bed import Stay
from painwatch.core.seconds import Second
from painwatch.store import readings
from painwatch.times import from_seconds, iso
from support import bearer, eventually


def valid(client, url, **query):
    response = client.get(url, params=query or None)
    assert response.headers["content-type"] == "application/fhir+json"
    resource = response.json()
    return get_fhir_model_class(resource["resourceType"]).model_validate(resource)


def search(client, url, **query):
    bundle = valid(client, url, **query)
    more = [link.url for link in bundle.link if link.relation == "next"]
    found = [entry.resource for entry in bundle.entry or ()]
    return found + (search(client, more[0]) if more else [])


@pytest.fixture
def start(client, service):
    """Each of two patients has five minutes, the last of them without a face."""
    for bed, patient in (("a", "P-1"), ("b", "Ö 2")):
        client.put(f"/v1/beds/{bed}", json={})
        stay = Stay(**client.make(f"/v1/beds/{bed}/admit", patient=patient)["stay"])
        if bed == "a":
            first = int(stay.admitted_at.timestamp()) // 60 * 60 - 600
        seconds = [Second(stay.id, first + 60 * n, "ok", 10, 10, 1, 0.5, n) for n in range(4)]
        seconds.append(Second(stay.id, first + 240, "no_face", 10))
        with service.database.write() as connection:
            readings.add(connection, seconds)
    return first


def test_observations_are_searched_by_patient_and_date_and_paged(client, start):
    assert len(search(client, "/fhir/Observation", _count=3)) == 10
    *seen, unseen = search(client, "/fhir/Observation", patient="Patient/P-1", _count=2)
    assert [each.valueQuantity.value for each in seen] == [0, 1, 2, 3]
    assert (unseen.valueQuantity, unseen.dataAbsentReason.text) == (None, "no_face")
    shares = [each.component[1].valueQuantity.value for each in (seen[0], unseen)]
    assert (seen[0].component[1].code.coding[0].code, shares) == ("share_seen", [1, 0])
    assert valid(client, f"/fhir/Observation/{unseen.id}") == unseen
    assert "loinc" not in client.get("/fhir/Observation").text
    dates = [f"ge{iso(from_seconds(start + 60))}", f"lt{iso(from_seconds(start + 180))}"]
    found = search(client, "/fhir/Observation", date=dates, **{"patient:identifier": "Ö 2"})
    assert [each.valueQuantity.value for each in found] == [1, 2]
    assert search(client, "/fhir/Observation", date="2001") == []


def test_an_alarm_is_a_flag_that_is_active_until_resolved(client, start):
    for bed in "ab":
        client.raise_alarm(bed)
    client.make("/v1/beds/a/discharge")
    assert [flag.status for flag in search(client, "/fhir/Flag", _count=1)] == [
        "active",
        "inactive",
    ]
    (flag,) = search(client, "/fhir/Flag", patient="P-1", date="gt2020")
    assert flag.subject.reference == "Patient/P-1" and flag.period.end >= flag.period.start
    assert valid(client, f"/fhir/Flag/{flag.id}") == flag


def test_the_server_describes_itself_and_its_refusals(client):
    kinds = [each.type for each in valid(client, "/fhir/metadata").rest[0].resource]
    assert kinds == ["Observation", "Flag", "CodeSystem"]
    assert valid(client, "/fhir/CodeSystem/painwatch").concept
    for url in ("Flag/9", "Flag?date=2027-13", "Observation?patient.name=x"):
        assert valid(client, f"/fhir/{url}").issue[0].severity == "error"


def test_a_minute_in_a_pause_is_an_observation_that_says_so(client):
    client.put("/v1/beds/a", json={})
    client.make("/v1/beds/a/pause")
    minute = eventually(lambda: search(client, "/fhir/Observation"))[-1]
    assert (minute.valueQuantity, minute.dataAbsentReason.text) == (None, "paused")
    assert minute.component[0].dataAbsentReason.text == "paused"


def values(client, query):
    """Each match as its patient and VAS, such as `P1`."""
    found = search(client, f"/fhir/Observation?{query}")
    return " ".join(
        f"{each.subject.identifier.value[0]}{each.valueQuantity.value:.0f}"
        for each in found
        if each.valueQuantity
    )


def test_commas_are_alternatives_and_repeats_must_all_hold(client, start):
    def minute(number):
        return iso(from_seconds(start + 60 * number))[:16]

    own = "urn:uuid:5b0f6f0e-6f1c-4a55-9a53-7d1c8f0b2a41"
    of_p, of_both = "P0 P1 P2 P3", "Ö0 Ö1 Ö2 Ö3 P0 P1 P2 P3"
    expected = {
        "code=72514-3": "",
        "code=http://loinc.org|72514-3,estimated-vas": of_both,
        f"code={own}|&category:missing=true": of_both,
        "code=|estimated-vas": "",
        "code:not=estimated-vas": "",
        "category=vital-signs": "",
        "encounter=1": "",
        "patient=P-1,Ö 2": of_both,
        "patient=P-1&patient=Ö 2": "",
        "patient=P-1,x&subject=Patient/P-1,Ö 2": of_p,
        f"patient={client.url}/fhir/Patient/P-1": of_p,
        "subject:Patient=P-1": of_p,
        "subject=Location/P-1": "",
        "patient=P-1\\,x": "",
        "patient:identifier=|P-1": of_p,
        "patient:identifier=urn:other|P-1": "",
        "patient:missing=true": "",
        f"_id=1-{start + 60},2-{start},1-1,x": "Ö0 P1",
        f"_id=1-{start}&patient=Ö 2": "",
        "status=final&patient=P-1": of_p,
        "status=preliminary,cancelled": "",
        "status:not=final": "",
        f"date={minute(0)},{minute(2)}&patient=P-1&_count=1": "P0 P2",
        f"date=ne{minute(1)}&patient=P-1": "P0 P2 P3",
        f"date=sa{minute(0)}&date=eb{minute(3)}&patient=P-1": "P1 P2",
        "value-quantity=gt1&value-quantity=ne3&_count=1": "Ö2 P2",
        "component-value-concept=level-severe": "",
        "_sort=date&_count=3": "P0 Ö0 P1 Ö1 P2 Ö2 P3 Ö3",
        "_sort=-date&_count=1": "Ö3 P3 Ö2 P2 Ö1 P1 Ö0 P0",
        "patient=P-1&code=&_format=json": of_p,
    }
    assert {query: values(client, query) for query in expected} == expected
    assert valid(client, "/fhir/Observation?patient=P-1&_summary=count").total == 5


def test_flags_are_searched_by_id_status_and_identifier_and_sorted(client, start):
    def ids(query):
        return [int(flag.id) for flag in search(client, f"/fhir/Flag?{query}")]

    uid = [client.raise_alarm(bed)["uid"] for bed in "ab"][1]
    client.make("/v1/beds/a/discharge")
    expected = {
        "status=active": [2],
        "status:not=active": [1],
        "_id=1,9": [1],
        f"identifier={uid}": [2],
        "patient=P-1,Ö 2&_count=1": [2, 1],
        "_sort=date&_count=1": [1, 2],
        "category=safety": [],
        "date=gt2200": [2],
    }
    assert {query: ids(query) for query in expected} == expected


def test_what_cannot_be_honoured_is_refused_or_left_out_of_the_self_link(client, start):
    bundle = valid(client, "/fhir/Observation?colour=red&_sort=code&patient=P-1")
    assert bundle.link[0].url == f"{client.url}/fhir/Observation?patient=P-1"
    strict = {"Prefer": "return=minimal, handling=strict"}
    assert client.get("/fhir/Flag?patient=P-1&_count=5", headers=strict).status_code == 200
    for query in ("colour=red", "_sort=code", "_include=Flag:subject"):
        assert client.get(f"/fhir/Flag?{query}", headers=strict).status_code == 400
    for query in (
        "code:text=pain",
        "patient=",
        "patient=a,",
        "subject:Patient.name=x",
        "_count=-1",
    ):
        assert client.get(f"/fhir/Observation?{query}").status_code == 400
    assert client.get("/fhir/Flag?_cursor=99999999999999999-1&date=0001,9899").status_code == 200
    assert client.get("/fhir/Flag?_format=xml").status_code == 406


def test_a_search_can_be_posted(client, start):
    url = "/fhir/Observation/_search?patient=P-1,Ö 2"
    bundle = client.post(url, data={"patient": "P-1", "_count": 3}).json()
    assert len(bundle["entry"]) + len(search(client, bundle["link"][1]["url"])) == 5
    assert client.post(url, json={"patient": "P-1"}).status_code == 415


def test_a_fhir_client_library_finds_its_way(client, start):
    server = FHIRClient(settings={"app_id": "chart", "api_base": f"{client.url}/fhir"}).server
    server.session.trust_env = False
    with server.session:
        assert "Bearer" in server.capabilityStatement.rest[0].security.description
        server.session.headers.update(bearer(client.token("dashboard")))
        asked = {"patient": {"$or": ["P-1", "nobody"]}, "date": "ge2020", "_count": "2"}
        found = list(Observation.where(asked).perform_resources_iter(server))
        assert [each.valueQuantity.value for each in found[:-1]] == [0, 1, 2, 3]
        assert Observation.read(found[0].id, server).as_json() == found[0].as_json()
        assert list(Observation.where({"code": "72514-3"}).perform_resources_iter(server)) == []
        assert Flag.read(str(client.raise_alarm("a")["id"]), server).status == "active"


def test_exports_are_audited_by_stay_and_without_the_patient(client, start):
    chart = bearer(client.token("dashboard", "chart"))
    client.raise_alarm("a")
    for path in ("/fhir/Observation", "/fhir/Flag/1", "/v1/beds/b/timeline.csv"):
        client.get(path, headers=chart).raise_for_status()
    logged = client.items("/v1/audit", who="chart")[::-1]
    assert [(e["action"], e["bed"], e["detail"]["format"]) for e in logged] == [
        ("export", "b", "fhir"),
        ("export", "a", "fhir"),
        ("export", "a", "fhir"),
        ("export", "b", "csv"),
    ]
    assert "P-1" not in str(logged)
