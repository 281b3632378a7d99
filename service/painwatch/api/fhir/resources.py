"""Readings and alarms as FHIR resources.

LOINC's pain codes mean pain that the patient reports, so an estimate has codes of our own.
"""

import re
from datetime import timedelta
from typing import Any

from painmodels.labels import Level
from painwatch.core.alarm import Alarm, State
from painwatch.core.changes import Cause
from painwatch.store.readings import Period
from painwatch.store.stays import Stay
from painwatch.times import iso, now

Resource = dict[str, Any]

MINUTE = 60
SYSTEM = "urn:uuid:5b0f6f0e-6f1c-4a55-9a53-7d1c8f0b2a41"
_TERMS = "http://terminology.hl7.org/CodeSystem"
_CODES = {
    "estimated-vas": "Pain estimated from the face, 0 to 10",
    "estimated-level": "Pain level estimated from the face",
    "facial-video": "Automatic analysis of facial video; not self-report",
    **{f"level-{level}": str(level).capitalize() for level in Level},
    **{str(cause): f"Alarm: {cause.replace('_', ' ')}" for cause in Cause},
}
SEARCHES = {
    "Observation": {"patient": "reference", "subject": "reference", "date": "date"},
    "Flag": {"patient": "reference", "subject": "reference", "date": "date"},
}


def _concept(code: str, system: str = SYSTEM) -> Resource:
    display = {"display": _CODES[code]} if system == SYSTEM else {}
    return {"coding": [{"system": system, "code": code, **display}]}


def _subject(patient: str | None, bed: str) -> Resource:
    if patient is None:
        return {"type": "Location", "display": f"Bed {bed}"}
    plain = re.fullmatch(r"[A-Za-z0-9.-]{1,64}", patient)
    reference = {"reference": f"Patient/{patient}"} if plain else {}
    return {**reference, "type": "Patient", "identifier": {"value": patient}}


def observation(stay: Stay, minute: Period) -> Resource:
    """The highest estimates of one minute."""
    end = minute.time + timedelta(seconds=MINUTE)
    absent = {"dataAbsentReason": _concept("not-performed", f"{_TERMS}/data-absent-reason")}
    absent["dataAbsentReason"]["text"] = "face seen too briefly" if minute.level else minute.status
    quantity = {"value": minute.vas, "unit": "score", "system": "http://unitsofmeasure.org"}
    level = {"valueCodeableConcept": _concept(f"level-{minute.level}")} if minute.level else absent
    return {
        "resourceType": "Observation",
        "id": f"{stay.id}-{int(minute.time.timestamp())}",
        "status": "final" if end + timedelta(seconds=15) < now() else "preliminary",
        "code": _concept("estimated-vas"),
        "subject": _subject(stay.patient, stay.bed),
        "effectivePeriod": {"start": iso(minute.time), "end": iso(end - timedelta(milliseconds=1))},
        **(absent if minute.vas is None else {"valueQuantity": quantity | {"code": "{score}"}}),
        "method": _concept("facial-video"),
        "device": {"type": "Device", "display": f"Painwatch, bed {stay.bed}"},
        "component": [{"code": _concept("estimated-level"), **level}],
    }


def flag(alarm: Alarm) -> Resource:
    over = alarm.state is State.RESOLVED
    ends = [time for time in (alarm.time, alarm.ended_at, alarm.acknowledged_at) if time]
    end = max(ends if alarm.kind == "pain" else ends[:2])
    return {
        "resourceType": "Flag",
        "id": str(alarm.id),
        "identifier": [{"system": SYSTEM, "value": alarm.uid}],
        "status": "inactive" if over else "active",
        "category": [
            _concept("clinical" if alarm.kind == "pain" else "safety", f"{_TERMS}/flag-category")
        ],
        "code": _concept(alarm.cause) | {"text": f"{alarm.words}, bed {alarm.bed}"},
        "subject": _subject(alarm.patient, alarm.bed),
        "period": {"start": iso(alarm.time), **({"end": iso(end)} if over else {})},
        "author": {"type": "Device", "display": f"Painwatch, bundle {alarm.bundle}"},
    }


def searchset(base: str, found: list[Resource], links: dict[str, str]) -> Resource:
    entries = [
        {
            "fullUrl": f"{base}/{r['resourceType']}/{r['id']}",
            "resource": r,
            "search": {"mode": "match"},
        }
        for r in found
    ]
    return {
        "resourceType": "Bundle",
        "type": "searchset",
        "link": [{"relation": relation, "url": url} for relation, url in links.items()],
        **({"entry": entries} if entries else {}),
    }


def outcome(status: int, message: str) -> Resource:
    code = {401: "login", 403: "forbidden", 404: "not-found", 503: "transient"}.get(
        status, "invalid"
    )
    issue = {"severity": "error", "code": code, "diagnostics": message}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def code_system() -> Resource:
    return {
        "resourceType": "CodeSystem",
        "id": "painwatch",
        "url": SYSTEM,
        "name": "Painwatch",
        "status": "active",
        "caseSensitive": True,
        "content": "complete",
        "concept": [{"code": code, "display": display} for code, display in _CODES.items()],
    }


def capabilities(base: str, version: str) -> Resource:
    read, search = {"code": "read"}, {"code": "search-type"}
    resources: list[Resource] = [
        {
            "type": kind,
            "interaction": [read, search],
            "searchParam": [{"name": name, "type": type} for name, type in parameters.items()],
        }
        for kind, parameters in SEARCHES.items()
    ]
    return {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": "2027-01-02",
        "kind": "instance",
        "software": {"name": "Painwatch", "version": version},
        "implementation": {"description": "Pain estimates and alarms", "url": base},
        "fhirVersion": "4.0.1",
        "format": ["json"],
        "rest": [
            {
                "mode": "server",
                "resource": [*resources, {"type": "CodeSystem", "interaction": [read]}],
            }
        ],
    }
