"""Named tokens. Only a token's SHA-256 is stored; being random, it needs no slow hash."""

import hashlib
import secrets
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Connection, bindparam, select

from painwatch.core.actions import ConflictError
from painwatch.core.fields import Name
from painwatch.store import audit
from painwatch.store.errors import NotFoundError
from painwatch.store.tables import credentials
from painwatch.times import now


class Role(StrEnum):
    """What a credential may do."""

    ADMIN = "admin"
    NURSE = "nurse"
    DASHBOARD = "dashboard"
    CAMERA = "camera"


class Credential(BaseModel):
    """A person or a device, and the limits of what they may see."""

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

    @property
    def is_head_admin(self) -> bool:
        """Whether it is an admin of all wards, who alone manages credentials and destinations."""
        return self.role is Role.ADMIN and self.wards is None

    def sees(self, ward: str | None) -> bool:
        """Whether it may see the beds of this ward."""
        return self.wards is None or ward in self.wards


ADMIN = Credential(name="admin", role=Role.ADMIN)

_ALL = select(*(credentials.c[name] for name in Credential.model_fields))
_BY_DIGEST = _ALL.where(credentials.c.digest == bindparam("digest"))
_BY_NAME = _ALL.where(credentials.c.name == bindparam("name"))


def digest(token: str) -> str:
    """Returns what is stored of a token."""
    return hashlib.sha256(token.encode()).hexdigest()


def new_token() -> str:
    """Returns 256 random bits as a token."""
    return "pw_" + secrets.token_urlsafe(32)


def create(connection: Connection, credential: Credential, by: str | None = None) -> str:
    """Stores a credential and returns its token. The audit log says who it was made `by`."""
    if named(connection, credential.name):
        raise ConflictError(f"a credential named {credential.name!r} exists already")
    token = new_token()
    row = {**credential.model_dump(), "digest": digest(token), "created_at": now()}
    connection.execute(credentials.insert(), row)
    if by:
        audit.add(connection, by, "create_token", **credential.model_dump())
    return token


def create_first_admin(connection: Connection) -> str | None:
    """Returns a new admin's token if there is no admin of all wards yet."""
    for credential in find_all(connection):
        if credential.is_head_admin or credential.name == ADMIN.name:
            return None
    return create(connection, ADMIN)


def revoke(connection: Connection, name: str, by: str, may_be_last_admin: bool = False) -> None:
    """Deletes a credential. Only a caller who has another way in may delete the last admin's."""
    head_admins = [each.name for each in find_all(connection) if each.is_head_admin]
    if head_admins == [name] and not may_be_last_admin:
        raise ConflictError("this is the last admin of all wards: make another one first")
    deleted = connection.execute(credentials.delete().where(credentials.c.name == name))
    if not deleted.rowcount:
        raise NotFoundError(f"there is no credential named {name!r}")
    audit.add(connection, by, "revoke_token", name=name)


def with_digest(connection: Connection, token_digest: str) -> Credential | None:
    """Returns the credential whose token has this digest."""
    row = connection.execute(_BY_DIGEST, {"digest": token_digest}).mappings().first()
    return Credential(**row) if row else None


def named(connection: Connection, name: str) -> Credential | None:
    """Returns the credential with this name."""
    row = connection.execute(_BY_NAME, {"name": name}).mappings().first()
    return Credential(**row) if row else None


def all_by_digest(connection: Connection) -> dict[str, Credential]:
    """Returns every credential, by its token's digest."""
    found = {}
    for row in connection.execute(_ALL.add_columns(credentials.c.digest)).mappings():
        fields = dict(row)
        token_digest = fields.pop("digest")
        found[token_digest] = Credential(**fields)
    return found


def find_all(connection: Connection) -> list[Credential]:
    """Returns every credential, in order of name."""
    rows = connection.execute(_ALL.order_by(credentials.c.name)).mappings()
    return [Credential(**row) for row in rows]
