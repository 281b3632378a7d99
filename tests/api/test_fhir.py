"""R4B differs from R4 in none of these resources, and is what the library has."""

import pytest
from fhir.resources.R4B import get_fhir_model_class

from painwatch.core.bed import Stay
from painwatch.core.seconds import Second
from painwatch.store import readings
from painwatch.times import from_seconds, iso
from support import eventually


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
