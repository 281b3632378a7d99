"""Credentials, and the log of what was done with them."""

from fastapi import APIRouter, HTTPException
from pydantic import Field
from sqlalchemy import Connection

from painwatch.api.access import Admin, Anyone, HeadAdmin
from painwatch.api.pages import Cursor, Limit, Page, page_of
from painwatch.store import audit, credentials
from painwatch.store.credentials import Credential, Name, NameTakenError
from painwatch.store.tables import audit as audit_table

router = APIRouter(prefix="/v1", tags=["staff"])


class Issued(Credential):
    token: str = Field(description="Shown this once")


@router.get("/me")
async def me(caller: Anyone) -> Credential:
    return caller.credential


@router.get("/tokens")
async def list_tokens(caller: HeadAdmin) -> Page[Credential]:
    return Page(items=await caller.service.store.read(credentials.all_credentials))


@router.post("/tokens", status_code=201)
async def create_token(credential: Credential, caller: HeadAdmin) -> Issued:
    def create(connection: Connection) -> str:
        caller.record(connection, "create_token", **credential.model_dump())
        return credentials.create(connection, credential)

    try:
        return Issued(**dict(credential), token=await caller.service.store.write(create))
    except NameTakenError as taken:
        raise HTTPException(409, str(taken)) from None


@router.delete("/tokens/{name}", status_code=204)
async def revoke_token(name: Name, caller: HeadAdmin) -> None:
    def revoke(connection: Connection) -> None:
        if not credentials.revoke(connection, name):
            raise HTTPException(404, f"there is no credential named {name!r}")
        caller.record(connection, "revoke_token", name=name)

    await caller.service.store.write(revoke)


@router.get("/audit")
async def list_audit(
    caller: Admin,
    bed: Name | None = None,
    who: Name | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[audit.Entry]:
    """Newest first."""
    c = audit_table.c
    where = [c[name] == value for name, value in (("bed", bed), ("who", who)) if value]
    where += [c.ward.in_(wards)] if (wards := caller.credential.wards) else []
    where += [] if cursor is None else [c.id < cursor]
    found = await caller.service.store.read(lambda db: audit.find(db, *where, limit=limit + 1))
    return page_of(found, limit)
