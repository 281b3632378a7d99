"""FHIR's search parameters: what each looks at in a resource, and which values match it."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from painwatch.api.fhir import dates
from painwatch.api.fhir.resources import SYSTEM, UCUM, Resource

MOST_VALUES = 100

_OBSERVATION_STATUS = "http://hl7.org/fhir/observation-status"
_FLAG_STATUS = "http://hl7.org/fhir/flag-status"
_MODIFIERS = {
    "token": ("missing", "not"),
    "reference": ("missing", "identifier"),
    "date": ("missing",),
    "quantity": ("missing",),
    "string": ("missing", "exact", "contains"),
    "uri": ("missing",),
}
_QUANTITY = re.compile(r"(eq|ne|gt|ge|lt|le|sa|eb|ap)?(-?[0-9]{1,9}(?:\.([0-9]{1,9}))?)")
_COMPARISONS = {
    "gt": operator.gt,
    "sa": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "eb": operator.lt,
    "le": operator.le,
}


class Token(NamedTuple):
    """A code in its system, or a reference as its type and id. In a search, None matches any."""

    system: str | None
    code: str | None

    def admits(self, other: "Token") -> bool:
        """Whether `other` is what this search value asks for."""
        return self.system in (None, other.system) and self.code in (None, other.code)


class _Range(NamedTuple):
    """The numbers that a search value asks for."""

    prefix: str
    number: float
    precision: float

    def admits(self, value: float) -> bool:
        if self.prefix in _COMPARISONS:
            return bool(_COMPARISONS[self.prefix](value, self.number))
        if self.prefix == "ap":
            return abs(value - self.number) <= max(self.precision, abs(self.number) / 10)
        is_equal = self.number - self.precision <= value < self.number + self.precision
        return is_equal == (self.prefix == "eq")


class Parameter(NamedTuple):
    """One way to search a type of resource."""

    type: Literal["token", "reference", "date", "quantity", "string", "uri"]
    read: Callable[[Resource], Sequence[Any]]
    possible: Sequence[Sequence[Any]] | None = None
    """All that `read` can give, if that is little. A search that matches none needs no query."""


@dataclass(frozen=True)
class Criterion:
    """One parameter of a search. A resource must meet every criterion, by any of its values."""

    name: str
    parameter: Parameter
    values: Sequence[Token | dates.Bounds | _Range]
    is_negated: bool = False
    missing: bool | None = None

    @property
    def is_plain(self) -> bool:
        """Whether just those resources match that have one of its values."""
        return not self.is_negated and self.missing is None

    @property
    def is_hopeless(self) -> bool:
        """Whether no resource here can match."""
        possible = self.parameter.possible
        return possible is not None and not any(map(self.admits, possible))

    def matches(self, resource: Resource) -> bool:
        """Whether a resource meets it."""
        return self.admits(self.parameter.read(resource))

    def admits(self, found: Sequence[Any]) -> bool:
        """Whether a resource with these values meets it."""
        if self.missing is not None:
            return self.missing == (not found)
        is_found = any(value.admits(each) for value in self.values for each in found)
        return is_found != self.is_negated


def criterion(name: str, modifier: str, text: str, parameter: Parameter, base: str) -> Criterion:
    """Reads a parameter's value. Raises ValueError, saying what is wrong."""
    is_type = parameter.type == "reference" and modifier[:1].isupper()
    if modifier and not is_type and modifier not in _MODIFIERS[parameter.type]:
        raise ValueError(f"the modifier :{modifier} is not supported")
    if modifier == "missing":
        if text not in ("true", "false"):
            raise ValueError(":missing is true or false")
        return Criterion(name, parameter, [], missing=text == "true")

    alternatives = _split(text, ",")
    if len(alternatives) > MOST_VALUES or not all(alternatives) or not text.isprintable():
        raise ValueError(f"give 1 to {MOST_VALUES} printable values, and no empty one")
    values: list[Token | dates.Bounds | _Range] = []
    for each in alternatives:
        match parameter.type:
            case "date":
                values += dates.alternatives(each)
            case "quantity":
                values += _quantity(each)
            case "reference":
                values += _reference(each, modifier, base)
            case _:
                values.append(_token(each))
    return Criterion(name, parameter, values, is_negated=modifier == "not")


def _split(text: str, separator: str) -> list[str]:
    """Splits at each separator that no backslash escapes, and leaves the escapes in."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\,|$])", r"\1", text)


def _token(text: str) -> Token:
    """Reads `code`, `system|code`, `|code` for one with no system, or `system|` for any code."""
    parts = [_unescaped(part) for part in _split(text, "|")]
    if len(parts) == 1:
        return Token(None, parts[0])
    if len(parts) > 2:
        raise ValueError("a token is like code or system|code")
    return Token(parts[0], parts[1] or None)


def _reference(text: str, modifier: str, base: str) -> list[Token]:
    if modifier == "identifier":
        identifier = _token(text)
        # A patient's reference is stored without a system.
        return [] if identifier.system else [Token("Patient", identifier.code)]
    text = _unescaped(text).removeprefix(f"{base}/")
    kind, _, id = text.partition("/")
    if kind not in ("Patient", "Location", "Device", "Group") or not id:
        return [Token(modifier or "Patient", text)]
    return [Token(kind, id)] if modifier in ("", kind) else []


def _quantity(text: str) -> list[_Range]:
    number, *unit = _split(text, "|")
    found = _QUANTITY.fullmatch(number)
    if not found or len(unit) not in (0, 2):
        raise ValueError("a quantity is like gt4.5, or gt4.5|system|code")
    if unit not in ([], [UCUM, "{score}"], ["", "{score}"], ["", "score"]):
        return []
    prefix, value, decimals = found.groups()
    return [_Range(prefix or "eq", float(value), 0.5 / 10 ** len(decimals or ""))]


def _codes(*concepts: Resource) -> list[Token]:
    codings = [coding for concept in concepts for coding in concept.get("coding", ())]
    return [Token(coding["system"], coding["code"]) for coding in codings]


def _of_components(name: str) -> Callable[[Resource], list[Token]]:
    return lambda resource: _codes(*(each.get(name, {}) for each in resource["component"]))


def _subject(resource: Resource) -> list[Token]:
    subject = resource["subject"]
    return [Token(subject["type"], subject.get("identifier", {}).get("value"))]


def _patient(resource: Resource) -> list[Token]:
    return [token for token in _subject(resource) if token.system == "Patient"]


def _period(name: str) -> Callable[[Resource], list[tuple[float, float]]]:
    def read(resource: Resource) -> list[tuple[float, float]]:
        period = resource[name]
        start = datetime.fromisoformat(period["start"]).timestamp()
        if "end" not in period:
            return [(start, math.inf)]
        # An end includes its own last millisecond.
        return [(start, round(datetime.fromisoformat(period["end"]).timestamp() + 0.001, 3))]

    return read


def _always(kind: Any, *values: Token) -> Parameter:
    """Returns a parameter for something that is the same, or absent, in every resource."""
    return Parameter(kind, lambda _: values, [values])


def _status(system: str, *codes: str) -> Parameter:
    possible = [[Token(system, code)] for code in codes]
    return Parameter("token", lambda resource: [Token(system, resource["status"])], possible)


def _vas(resource: Resource) -> list[float]:
    return [resource["valueQuantity"]["value"]] if "valueQuantity" in resource else []


_VAS = Token(SYSTEM, "estimated-vas")
_COMPONENTS = (Token(SYSTEM, "estimated-level"), Token(SYSTEM, "share_seen"))
_A_DEVICE = _always("reference", Token("Device", None))
_OF_ALL = {
    "_id": Parameter("token", lambda resource: [Token("", resource["id"])]),
    "patient": Parameter("reference", _patient),
    "subject": Parameter("reference", _subject),
    "encounter": _always("reference"),
    "_tag": _always("token"),
    "_security": _always("token"),
    "_profile": _always("uri"),
}
_NO_SUCH_REFERENCES = (
    "based-on", "derived-from", "focus", "has-member", "part-of", "performer", "specimen",
)  # fmt: skip

PARAMETERS: dict[str, dict[str, Parameter]] = {
    "Observation": {
        **_OF_ALL,
        "date": Parameter("date", _period("effectivePeriod")),
        "status": _status(_OBSERVATION_STATUS, "final", "preliminary"),
        "code": _always("token", _VAS),
        "component-code": _always("token", *_COMPONENTS),
        "combo-code": _always("token", _VAS, *_COMPONENTS),
        "method": _always("token", Token(SYSTEM, "facial-video")),
        "value-quantity": Parameter("quantity", _vas),
        "component-value-concept": Parameter("token", _of_components("valueCodeableConcept")),
        "data-absent-reason": Parameter("token", lambda r: _codes(r.get("dataAbsentReason", {}))),
        "device": _A_DEVICE,
        "category": _always("token"),
        "identifier": _always("token"),
        "value-concept": _always("token"),
        "value-date": _always("date"),
        "value-string": _always("string"),
        **dict.fromkeys(_NO_SUCH_REFERENCES, _always("reference")),
    },
    "Flag": {
        **_OF_ALL,
        "date": Parameter("date", _period("period")),
        "status": _status(_FLAG_STATUS, "active", "inactive"),
        "identifier": Parameter("token", lambda r: [Token(SYSTEM, r["identifier"][0]["value"])]),
        "code": Parameter("token", lambda resource: _codes(resource["code"])),
        "category": Parameter("token", lambda resource: _codes(*resource["category"])),
        "author": _A_DEVICE,
    },
}
