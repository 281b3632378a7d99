"""Readings, nurses' scores and alarms as FHIR resources.

LOINC's pain codes mean pain that the patient reports, so an estimate has codes of our own.
"""

import re
from datetime import timedelta
from typing import Any

from painmodels.labels import Level
from painwatch.core.alarm import Alarm, Cause, State
from painwatch.core.assessment import Assessment, Scale
from painwatch.core.bed import Stay
from painwatch.store.history import Period
from painwatch.times import iso, now

Resource = dict[str, Any]

MINUTE = 60
SYSTEM = "urn:uuid:5b0f6f0e-6f1c-4a55-9a53-7d1c8f0b2a41"
UCUM = "http://unitsofmeasure.org"
SCORE_PREFIX = "score-"
"""Of the id of a nurse's score."""
_TERMS = "http://terminology.hl7.org/CodeSystem"
CATEGORIES = f"{_TERMS}/observation-category"
_REPORTED_BY_PATIENT = {
    "system": "http://loinc.org",
    "code": "72514-3",
    "display": "Pain severity - 0-10 verbal numeric rating [Score] - Reported",
}
_ISSUE_CODES = {
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    406: "not-supported",
    415: "not-supported",
    503: "transient",
}
# By then all of a minute's readings are stored.
FINAL_AFTER = timedelta(seconds=15)
_SECURITY = {
    "cors": False,
    "service": [{"text": "Bearer token"}],
    "description": "Send `Authorization: Bearer TOKEN` with a token that an admin has made for a "
    "dashboard, a nurse or an admin. A token that is limited to wards finds only theirs.",
}
_CODES = {
    "estimated-vas": "Pain estimated from the face, 0 to 10",
    "estimated-level": "Pain level estimated from the face",
    "share_seen": "Share of the period in which the face was scored, 0 to 1",
    "facial-video": "Automatic analysis of facial video; not self-report",
    "nrs": "Pain on a numeric rating scale (NRS), 0 to 10",
    "nrs-on-alarm": "Pain from 0 to 10, given about an alarm; may be the nurse's own judgement",
    "cpot": "Critical-Care Pain Observation Tool (CPOT) total, 0 to 8",
    "bps": "Behavioral Pain Scale (BPS) total, 3 to 12",
    "painad": "Pain Assessment in Advanced Dementia (PAINAD) total, 0 to 10",
    "blind": "Scored while Painwatch's estimate was hidden",
    **{f"level-{level}": str(level).capitalize() for level in Level},
    **{str(cause): f"Alarm: {cause.replace('_', ' ')}" for cause in Cause},
}


def _concept(code: str, system: str = SYSTEM) -> Resource:
    coding = {"system": system, "code": code}
    if system == SYSTEM:
        coding["display"] = _CODES[code]
    return {"coding": [coding]}


def _subject(patient: str | None, bed: str) -> Resource:
    if patient is None:
        return {"type": "Location", "display": f"Bed {bed}"}
    subject: Resource = {"type": "Patient", "identifier": {"value": patient}}
    if re.fullmatch(r"[A-Za-z0-9.-]{1,64}", patient):
        subject["reference"] = f"Patient/{patient}"
    return subject


def _quantity(value: float, unit: str, code: str) -> Resource:
    quantity = {"value": value, "unit": unit, "system": UCUM, "code": code}
    return {"valueQuantity": quantity}


def _absent(why: str) -> Resource:
    reason = _concept("not-performed", f"{_TERMS}/data-absent-reason")
    return {"dataAbsentReason": reason | {"text": why}}


def observation(stay: Stay, minute: Period) -> Resource:
    """Returns the highest estimates of one minute, and how much of it was seen."""
    level = _absent(minute.status)
    vas = _absent(minute.status)
    if minute.level:
        level = {"valueCodeableConcept": _concept(f"level-{minute.level}")}
        vas = _absent("face seen too briefly")
    if minute.vas is not None:
        vas = _quantity(minute.vas, "score", "{score}")
    end = minute.time + timedelta(seconds=MINUTE)
    return {
        "resourceType": "Observation",
        "id": f"{stay.id}-{int(minute.time.timestamp())}",
        "status": "final" if end + FINAL_AFTER < now() else "preliminary",
        "code": _concept("estimated-vas"),
        "subject": _subject(stay.patient, stay.bed),
        "effectivePeriod": {"start": iso(minute.time), "end": iso(end - timedelta(milliseconds=1))},
        **vas,
        "method": _concept("facial-video"),
        "device": {"type": "Device", "display": f"Painwatch, bed {stay.bed}"},
        "component": [
            {"code": _concept("estimated-level"), **level},
            {"code": _concept("share_seen"), **_quantity(minute.share_seen, "1", "1")},
        ],
    }


def score_code(scale: Scale, is_on_alarm: bool) -> Resource:
    """Returns what a score is of. Only a bedside NRS is known to be the patient's own report."""
    codings = _concept(scale.lower())["coding"]
    if scale is Scale.NRS and is_on_alarm:
        return {"coding": [*_concept("nrs-on-alarm")["coding"], *codings]}
    if scale is Scale.NRS:
        return {"coding": [_REPORTED_BY_PATIENT, *codings]}
    return {"coding": codings}


def score(stay: Stay, entry: Assessment, stands: bool) -> Resource:
    """Returns a nurse's score. One that was corrected or taken back is entered in error."""
    assert entry.scale is not None and entry.score is not None
    nurse = {"type": "Practitioner", "identifier": {"value": entry.by}, "display": entry.by}
    resource = {
        "resourceType": "Observation",
        "id": f"{SCORE_PREFIX}{entry.id}",
        "status": "final" if stands else "entered-in-error",
        "category": [_concept("survey", CATEGORIES)],
        "code": score_code(entry.scale, entry.alarm is not None),
        "subject": _subject(stay.patient, stay.bed),
        "effectiveDateTime": iso(entry.time),
        "issued": iso(entry.recorded_at),
        "performer": [nurse],
        **_quantity(entry.score, "score", "{score}"),
    }
    if entry.note and not entry.note.isspace():
        resource["note"] = [{"text": entry.note}]
    if entry.blind:
        resource["method"] = _concept("blind")
    return resource


def flag(alarm: Alarm) -> Resource:
    """Returns an alarm as a Flag, which is active until the alarm is resolved."""
    is_resolved = alarm.state is State.RESOLVED
    period = {"start": iso(alarm.time)}
    if is_resolved:
        ends = [alarm.time, alarm.ended_at]
        if alarm.kind == "pain":
            ends.append(alarm.acknowledged_at)
        period["end"] = iso(max(time for time in ends if time))
    category = "clinical" if alarm.kind == "pain" else "safety"
    return {
        "resourceType": "Flag",
        "id": str(alarm.id),
        "identifier": [{"system": SYSTEM, "value": alarm.uid}],
        "status": "inactive" if is_resolved else "active",
        "category": [_concept(category, f"{_TERMS}/flag-category")],
        "code": _concept(alarm.cause) | {"text": f"{alarm.words}, bed {alarm.bed}"},
        "subject": _subject(alarm.patient, alarm.bed),
        "period": period,
        "author": {"type": "Device", "display": f"Painwatch, bundle {alarm.bundle}"},
    }


def searchset(
    base: str, found: list[Resource], links: dict[str, str], total: int | None
) -> Resource:
    """Returns a search's Bundle. FHIR allows no empty list, so one without matches has none."""
    bundle: Resource = {
        "resourceType": "Bundle",
        "type": "searchset",
        "link": [{"relation": relation, "url": url} for relation, url in links.items()],
    }
    if total is not None:
        bundle["total"] = total
    for resource in found:
        url = f"{base}/{resource['resourceType']}/{resource['id']}"
        entry = {"fullUrl": url, "resource": resource, "search": {"mode": "match"}}
        bundle.setdefault("entry", []).append(entry)
    return bundle


def outcome(status: int, message: str) -> Resource:
    """Returns a refusal as an OperationOutcome."""
    code = _ISSUE_CODES.get(status, "invalid")
    issue = {"severity": "error", "code": code, "diagnostics": message}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def code_system() -> Resource:
    """Returns Painwatch's own codes."""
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


def capabilities(base: str, version: str, searches: dict[str, dict[str, str]]) -> Resource:
    """Returns the CapabilityStatement. `searches` has each resource's parameters and types."""
    read = {"code": "read"}
    search = {"code": "search-type"}
    resources: list[Resource] = [
        {
            "type": kind,
            "interaction": [read, search],
            "searchParam": [{"name": name, "type": type} for name, type in parameters.items()],
        }
        for kind, parameters in searches.items()
    ]
    return {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": "2027-01-04",
        "kind": "instance",
        "software": {"name": "Painwatch", "version": version},
        "implementation": {"description": "Pain estimates, scores and alarms", "url": base},
        "fhirVersion": "4.0.1",
        "format": ["json"],
        "rest": [
            {
                "mode": "server",
                "security": _SECURITY,
                "resource": [*resources, {"type": "CodeSystem", "interaction": [read]}],
            }
        ],
    }
