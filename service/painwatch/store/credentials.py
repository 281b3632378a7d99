"""Named tokens. Only a token's SHA-256 is stored; being random, it needs no slow hash."""

import hashlib
import secrets
from enum import StrEnum
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator
from sqlalchemy import Connection, bindparam, select

from painwatch.store.tables import credentials
from painwatch.times import now

Name = Annotated[
    str, StringConstraints(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f\x7f/]+$")
]
"""Of a bed, ward or credential: any text that can be one step of a URL's path."""


class NameTakenError(Exception):
    pass


class Role(StrEnum):
    ADMIN = "admin"
    NURSE = "nurse"
    DASHBOARD = "dashboard"
    CAMERA = "camera"


class Credential(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    role: Role
    bed: Name | None = Field(None, description="The one bed that a camera streams to")
    wards: list[Name] | None = Field(None, min_length=1, description="Null: every ward")

    @model_validator(mode="after")
    def _fits_role(self) -> Self:
        if (self.role is Role.CAMERA) != (self.bed is not None):
            raise ValueError("a camera needs a bed, and no other role takes one")
        if self.role is Role.CAMERA and self.wards:
            raise ValueError("a camera is limited by its bed, not by wards")
        return self

    def sees(self, ward: str | None) -> bool:
        return self.wards is None or ward in self.wards


_SHOWN = select(*(credentials.c[name] for name in Credential.model_fields))
_BY = {name: _SHOWN.where(credentials.c[name] == bindparam("value")) for name in ("digest", "name")}


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_token() -> str:
    return "pw_" + secrets.token_urlsafe(32)


def create(connection: Connection, credential: Credential) -> str:
    if connection.scalar(_SHOWN.where(credentials.c.name == credential.name)):
        raise NameTakenError(f"a credential named {credential.name!r} exists already")
    token = new_token()
    row = {**credential.model_dump(), "digest": digest(token), "created_at": now()}
    connection.execute(credentials.insert(), row)
    return token


def find(connection: Connection, column: str, value: str) -> Credential | None:
    """By `digest` or by `name`."""
    rows = connection.execute(_BY[column], {"value": value}).mappings()
    return next((Credential(**row) for row in rows.all()), None)


def by_digest(connection: Connection) -> dict[str, Credential]:
    rows = map(dict, connection.execute(_SHOWN.add_columns(credentials.c.digest)).mappings())
    return {str(row.pop("digest")): Credential(**row) for row in rows}


def all_credentials(connection: Connection) -> list[Credential]:
    rows = connection.execute(_SHOWN.order_by(credentials.c.name)).mappings()
    return [Credential(**row) for row in rows]


def revoke(connection: Connection, name: str) -> bool:
    return connection.execute(credentials.delete().where(credentials.c.name == name)).rowcount > 0
