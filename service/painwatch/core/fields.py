"""Types of field that many of the core's records share."""

from typing import Annotated

from pydantic import BeforeValidator, StringConstraints


def _as_integer(number: object) -> object:
    if isinstance(number, float) and number.is_integer():
        return int(number)
    return number


WHOLE_NUMBER = BeforeValidator(_as_integer)
"""Lets a strict integer field take 9.0, which JSON does not tell from 9."""

Name = Annotated[
    str, StringConstraints(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f/]+$")
]
"""Of a bed, ward or credential: any text that can be one step of a URL's path."""

Patient = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f]+$", max_length=128)]
"""The hospital's own reference for a patient."""

Note = Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")]
