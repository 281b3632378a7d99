"""Reads the values of a FHIR search parameter, and says which resources match them."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from painwatch.api.fhir import dates
from painwatch.api.fhir.resources import UCUM, Resource

MOST_VALUES = 100

Kind = Literal["minute", "score", "flag"]
"""What a resource is made from. An Observation is a minute of estimates, or a nurse's score."""

_TARGETS = ("Patient", "Location", "Device", "Group", "Practitioner")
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
    possible: Mapping[Kind, Sequence[Sequence[Any]]] = {}
    """All that `read` can give, where that is little. A search that matches none needs no query."""
    target: str = "Patient"
    """The type of resource that a reference means if it names none."""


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

    def rules_out(self, kind: Kind) -> bool:
        """Whether no resource of this kind can match."""
        possible = self.parameter.possible.get(kind)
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
                values += _reference(each, modifier, base, parameter.target)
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


def _reference(text: str, modifier: str, base: str, target: str) -> list[Token]:
    if modifier == "identifier":
        identifier = _token(text)
        # A patient's reference and a nurse's name are stored without a system.
        return [] if identifier.system else [Token(target, identifier.code)]
    text = _unescaped(text).removeprefix(f"{base}/")
    kind, _, id = text.partition("/")
    if kind not in _TARGETS or not id:
        return [Token(modifier or target, text)]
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
