"""FHIR's search parameters, and what each looks at in a resource."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any, get_args

from painwatch.api.fhir.criteria import Kind, Parameter, Token
from painwatch.api.fhir.resources import CATEGORIES, SYSTEM, Resource, score_code
from painwatch.core.assessment import Scale

KINDS: dict[str, tuple[Kind, ...]] = {"Observation": ("minute", "score"), "Flag": ("flag",)}

_OBSERVATION_STATUS = "http://hl7.org/fhir/observation-status"
_FLAG_STATUS = "http://hl7.org/fhir/flag-status"

_Reader = Callable[[Resource], list[Token]]


def _codes(*concepts: Resource) -> list[Token]:
    codings = [coding for concept in concepts for coding in concept.get("coding", ())]
    return [Token(coding["system"], coding["code"]) for coding in codings]


def _of(name: str) -> _Reader:
    return lambda resource: _codes(resource.get(name, {}))


def _of_components(name: str) -> _Reader:
    return lambda resource: _codes(*(each.get(name, {}) for each in resource.get("component", ())))


def _all_codes(resource: Resource) -> list[Token]:
    return _codes(resource["code"]) + _of_components("code")(resource)


def _categories(resource: Resource) -> list[Token]:
    return _codes(*resource.get("category", ()))


def _references(*references: Resource) -> list[Token]:
    return [Token(each["type"], each.get("identifier", {}).get("value")) for each in references]


def _subject(resource: Resource) -> list[Token]:
    return _references(resource["subject"])


def _patient(resource: Resource) -> list[Token]:
    return [token for token in _subject(resource) if token.system == "Patient"]


def _performers(resource: Resource) -> list[Token]:
    return _references(*resource.get("performer", ()))


def _device(resource: Resource) -> list[Token]:
    return _references(resource["device"]) if "device" in resource else []


def _period(period: Resource) -> list[tuple[float, float]]:
    start = datetime.fromisoformat(period["start"]).timestamp()
    if "end" not in period:
        return [(start, math.inf)]
    # An end includes its own last millisecond.
    return [(start, round(datetime.fromisoformat(period["end"]).timestamp() + 0.001, 3))]


def _effective(resource: Resource) -> list[tuple[float, float]]:
    if "effectivePeriod" in resource:
        return _period(resource["effectivePeriod"])
    return _period(dict.fromkeys(("start", "end"), resource["effectiveDateTime"]))


def _value(resource: Resource) -> list[float]:
    return [resource["valueQuantity"]["value"]] if "valueQuantity" in resource else []


def _always(type: Any, *values: Token) -> Parameter:
    """Returns a parameter for something that is the same, or absent, in every resource."""
    return Parameter(type, lambda _: values, dict.fromkeys(get_args(Kind), (values,)))


def _status(system: str, codes: dict[Kind, tuple[str, ...]]) -> Parameter:
    possible = {kind: [[Token(system, code)] for code in own] for kind, own in codes.items()}
    return Parameter("token", lambda resource: [Token(system, resource["status"])], possible)


_VAS = Token(SYSTEM, "estimated-vas")
_COMPONENTS = [Token(SYSTEM, "estimated-level"), Token(SYSTEM, "share_seen")]
_SCORE_CODES = [
    _codes(score_code(scale, is_on_alarm)) for scale in Scale for is_on_alarm in (False, True)
]
_DEVICE = Token("Device", None)
_ABSENT: list[list[Token]] = [[]]
_OF_ALL = {
    "_id": Parameter("token", lambda resource: [Token("", resource["id"])]),
    "patient": Parameter("reference", _patient),
    "subject": Parameter("reference", _subject),
    "encounter": _always("reference"),
    "_tag": _always("token"),
    "_security": _always("token"),
    "_profile": _always("uri"),
}
_NO_SUCH_REFERENCES = ("based-on", "derived-from", "focus", "has-member", "part-of", "specimen")

PARAMETERS: dict[str, dict[str, Parameter]] = {
    "Observation": {
        **_OF_ALL,
        "date": Parameter("date", _effective),
        "status": _status(
            _OBSERVATION_STATUS,
            {"minute": ("final", "preliminary"), "score": ("final", "entered-in-error")},
        ),
        "code": Parameter("token", _of("code"), {"minute": [[_VAS]], "score": _SCORE_CODES}),
        "component-code": Parameter(
            "token", _of_components("code"), {"minute": [_COMPONENTS], "score": _ABSENT}
        ),
        "combo-code": Parameter(
            "token", _all_codes, {"minute": [[_VAS, *_COMPONENTS]], "score": _SCORE_CODES}
        ),
        "method": Parameter(
            "token",
            _of("method"),
            {"minute": [[Token(SYSTEM, "facial-video")]], "score": [[], [Token(SYSTEM, "blind")]]},
        ),
        "value-quantity": Parameter("quantity", _value),
        "component-value-concept": Parameter(
            "token", _of_components("valueCodeableConcept"), {"score": _ABSENT}
        ),
        "data-absent-reason": Parameter("token", _of("dataAbsentReason"), {"score": _ABSENT}),
        "device": Parameter("reference", _device, {"minute": [[_DEVICE]], "score": _ABSENT}),
        "category": Parameter(
            "token", _categories, {"minute": _ABSENT, "score": [[Token(CATEGORIES, "survey")]]}
        ),
        "performer": Parameter("reference", _performers, {"minute": _ABSENT}, "Practitioner"),
        "identifier": _always("token"),
        "value-concept": _always("token"),
        "value-date": _always("date"),
        "value-string": _always("string"),
        **dict.fromkeys(_NO_SUCH_REFERENCES, _always("reference")),
    },
    "Flag": {
        **_OF_ALL,
        "date": Parameter("date", lambda resource: _period(resource["period"])),
        "status": _status(_FLAG_STATUS, {"flag": ("active", "inactive")}),
        "identifier": Parameter("token", lambda r: [Token(SYSTEM, r["identifier"][0]["value"])]),
        "code": Parameter("token", _of("code")),
        "category": Parameter("token", _categories),
        "author": _always("reference", _DEVICE),
    },
}
