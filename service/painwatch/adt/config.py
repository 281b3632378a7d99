"""Reads the file that turns the feed on: who may send, and which location is which bed."""

import tomllib
from ipaddress import ip_address
from pathlib import Path
from typing import Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    IPvAnyNetwork,
    ValidationError,
    field_validator,
)

from painwatch.core.fields import Name
from painwatch.settings import SettingsError

Location = tuple[str, ...]
"""Point of care, room, bed and facility, as PV1-3 gives them."""

LOCATION_PARTS = 4


def location_of(parts: list[str]) -> Location:
    """Returns a location that compares equal whatever its letter case and padding."""
    padded = [*parts, *[""] * LOCATION_PARTS][:LOCATION_PARTS]
    return tuple(part.strip().casefold() for part in padded)


class Sender(BaseModel):
    """A system whose messages count. Anybody can write its name, so its addresses count too."""

    model_config = ConfigDict(extra="forbid")

    application: Name
    facility: str | None = None
    addresses: list[IPvAnyNetwork] = Field(min_length=1)

    def is_at(self, address: str) -> bool:
        """Whether it may connect from there."""
        return any(ip_address(address) in network for network in self.addresses)

    def is_named(self, application: str, facility: str) -> bool:
        """Whether MSH-3 and MSH-4 name it."""
        is_facility = self.facility is None or self.facility.casefold() == facility.casefold()
        return is_facility and self.application.casefold() == application.casefold()


class FeedConfig(BaseModel):
    """The whole file."""

    model_config = ConfigDict(extra="forbid")

    host: str = "127.0.0.1"
    port: int = Field(2575, ge=1, le=65535)
    certificate: FilePath | None = None
    """A PEM file with the key and the chain, for TLS."""
    processing_id: str = Field("P", pattern="^[PTD]$")
    identifier_type: str | None = None
    assigning_authority: str | None = None
    senders: list[Sender] = Field(alias="sender", min_length=1)
    beds: dict[Location, Name] = Field(min_length=1)

    @field_validator("beds", mode="before")
    @classmethod
    def _split_locations(cls, beds: object) -> object:
        if not isinstance(beds, dict):
            return beds
        found = {}
        for text, bed in beds.items():
            parts = text.split("^")
            location = location_of(parts)
            if len(parts) > LOCATION_PARTS or not any(location[:3]):
                raise ValueError(f'"{text}" is not like "UNIT^ROOM^BED" or "UNIT^ROOM^BED^SITE"')
            if location in found:
                raise ValueError(f'the location "{text}" is there twice')
            found[location] = bed
        return found

    @classmethod
    def read(cls, file: Path) -> Self:
        """Raises SettingsError, naming the file and what is wrong in it."""
        try:
            return cls.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            why = "; ".join(": ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
        except UnicodeError:
            why = "it is not UTF-8 text: save it as UTF-8"
        except (OSError, tomllib.TOMLDecodeError) as error:
            why = str(error)
        raise SettingsError(f"PAINWATCH_ADT_FILE {file}: {why}")

    def bed_at(self, location: Location) -> str | None:
        """Returns the bed at a location. An entry without a facility stands for any."""
        return self.beds.get(location) or self.beds.get((*location[:3], ""))

    def has_unit(self, location: Location) -> bool:
        """Whether any of the beds is in that location's point of care."""
        unit, *_, facility = location
        return any(known[0] == unit and known[3] in ("", facility) for known in self.beds)
