"""Writes the parts of an HL7 version 2 message."""

from collections.abc import Mapping
from datetime import datetime

# The hl7 library's escaping also turns accents into hex, which few receivers turn back.
_DELIMITER_ESCAPES = {"|": "\\F\\", "^": "\\S\\", "~": "\\R\\", "\\": "\\E\\", "&": "\\T\\"}
_CONTROL_ESCAPES = {chr(code): f"\\X{code:02X}\\" for code in range(32)}
_ESCAPES = str.maketrans(_DELIMITER_ESCAPES | _CONTROL_ESCAPES)


def segment(name: str, fields: Mapping[int, object]) -> str:
    """Joins fields, given by their numbers in the standard. Those between stay empty."""
    values = [str(fields.get(number, "")) for number in range(1, max(fields) + 1)]
    if name == "MSH":
        # Its first two fields are the delimiters themselves.
        values[:2] = ["^~\\&"]
    return "|".join([name, *values]) + "\r"


def escape(value: str | None) -> str:
    """Returns text that no parser takes for anything else."""
    # Two double quotes alone would mean "delete this value".
    if value == '""':
        return "\\X2222\\"
    return (value or "").translate(_ESCAPES)


def timestamp(time: datetime) -> str:
    """Writes a time in UTC."""
    return f"{time:%Y%m%d%H%M%S}.{time.microsecond // 1000:03}+0000"
