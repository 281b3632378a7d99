"""Reads the few fields of an ADT message that matter, and writes its ACK."""

import uuid
from dataclasses import dataclass
from enum import Enum

import hl7

from painwatch.adt.config import LOCATION_PARTS, Location, location_of
from painwatch.hl7v2 import escape, segment, timestamp
from painwatch.times import now

# Names, addresses and diagnoses in the other segments are never even parsed.
_READ_SEGMENTS = (b"MSH", b"PID", b"PV1", b"MRG")
_MOST_SEGMENTS = 8
_LONGEST_SEGMENT = 8192
_CODECS = {"8859/1": "latin-1", "8859/2": "iso8859-2", "8859/15": "iso8859-15"}


class Fault(Enum):
    """What is wrong with a message, with its code in HL7's table 0357."""

    SEGMENT = "100^Segment sequence error"
    MISSING_FIELD = "101^Required field missing"
    DATA_TYPE = "102^Data type error"
    MESSAGE_TYPE = "200^Unsupported message type"
    PROCESSING_ID = "202^Unsupported processing id"
    VERSION = "203^Unsupported version id"
    UNKNOWN_KEY = "204^Unknown key identifier"
    LOCKED = "206^Application record locked"
    INTERNAL = "207^Application internal error"


class RefusedError(Exception):
    """A message is not accepted. The text goes into the ACK and the log, and names no patient."""

    def __init__(self, fault: Fault, text: str, is_rejected: bool = False) -> None:
        super().__init__(text)
        self.fault = fault
        self.is_rejected = is_rejected
        """Whether it is refused for another reason than its content."""


@dataclass(frozen=True)
class Identifier:
    """One of a patient's identifiers."""

    value: str
    authority: str
    type: str


class Message:
    """A parsed message. A field that is not there reads as empty."""

    def __init__(self, block: bytes) -> None:
        """Raises RefusedError if it is no HL7 at all."""
        lines = [line for line in block.strip().splitlines() if line.startswith(_READ_SEGMENTS)]
        is_too_long = len(lines) > _MOST_SEGMENTS or any(len(x) > _LONGEST_SEGMENT for x in lines)
        if not block.lstrip().startswith(b"MSH") or is_too_long:
            raise RefusedError(Fault.SEGMENT, "this is not one HL7 message", is_rejected=True)
        try:
            # Latin-1 keeps every byte as it is, until MSH-18 has said what they mean.
            self._parsed = hl7.parse(b"\r".join(lines).decode("latin-1"))
        except (hl7.HL7Exception, LookupError, ValueError, AssertionError):
            raise RefusedError(Fault.SEGMENT, "its MSH cannot be read", is_rejected=True) from None
        self.codec = "utf-8"
        self.codec = _CODECS.get(self.text("MSH", 18), self.codec)

    def count(self, name: str) -> int:
        """Returns how many segments have this name."""
        return sum(each[0][0] == name for each in self._parsed)

    def text(self, name: str, field: int, component: int = 1, nth: int = 1, repeat: int = 1) -> str:
        """Returns a component of the `nth` segment of that name, without escapes."""
        try:
            found: str = self._parsed.extract_field(name, nth, field, repeat, component, 1)
        except (LookupError, ValueError):
            return ""
        text = found.encode("latin-1", "replace").decode(self.codec, "replace").strip()
        return "" if text == '""' else text

    def location(self, field: int, nth: int = 1) -> Location:
        """Returns a location in PV1."""
        parts = range(1, LOCATION_PARTS + 1)
        return location_of([self.text("PV1", field, part, nth) for part in parts])

    def identifiers(self, name: str, field: int, nth: int = 1) -> list[Identifier]:
        """Returns the repetitions of a list of identifiers that have a value."""
        if nth > self.count(name) or field >= len(self._parsed.segments(name)(nth)):
            return []
        repeats = range(1, len(self._parsed.segments(name)(nth)(field)) + 1)
        found = [
            Identifier(*(self.text(name, field, part, nth, repeat) for part in (1, 4, 5)))
            for repeat in repeats
        ]
        return [identifier for identifier in found if identifier.value]


def ack(message: Message | None, refusal: RefusedError | None) -> bytes | None:
    """Returns the one answer that a message asks for, if it asks for any."""

    def header(field: int, component: int = 1) -> str:
        return escape(message.text("MSH", field, component)) if message else ""

    code = _ack_code(header(15), header(16), refusal)
    if code is None:
        return None
    fields = {
        3: header(5) or "PAINWATCH",
        4: header(6),
        5: header(3),
        6: header(4),
        7: timestamp(now()),
        9: f"ACK^{header(9, 2)}^ACK",
        10: uuid.uuid4().hex[:20],
        11: header(11) or "P",
        12: header(12) if header(12).startswith("2.") else "2.5",
    }
    if header(18):
        fields[18] = header(18)
    answer = {1: code, 2: header(10)}
    errors = ""
    if refusal:
        answer[3] = escape(str(refusal)[:80])
        errors = segment(
            "ERR", {3: f"{refusal.fault.value}^HL70357", 4: "E", 8: escape(str(refusal))}
        )
    text = segment("MSH", fields) + segment("MSA", answer) + errors
    return text.encode(message.codec if message else "utf-8", "replace")


def _ack_code(accept: str, application: str, refusal: RefusedError | None) -> str | None:
    """Follows the original mode, or the enhanced one if MSH-15 or MSH-16 is set."""
    asking = ("AL", "ER" if refusal else "SU")
    if accept in asking:
        if refusal is None:
            return "CA"
        return "CR" if refusal.is_rejected and refusal.fault is not Fault.INTERNAL else "CE"
    if application in ("NE", "ER", "SU") and application not in asking:
        return None
    if refusal is None:
        return "AA"
    return "AR" if refusal.is_rejected else "AE"
