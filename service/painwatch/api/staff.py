"""Credentials, and the log of what was done with them."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from painwatch.api import parts
from painwatch.api.access import Admin, Anyone, CallersKey, HeadAdmin
from painwatch.api.pages import Cursor, Limit, Page, page_of
from painwatch.core.fields import Name
from painwatch.store import audit, credentials
from painwatch.store.credentials import Credential
from painwatch.store.database import UNAVAILABLE

router = APIRouter(prefix="/v1", tags=["staff"])


class Issued(Credential):
    """A new credential with its token."""

    token: str = Field(description="Shown this once")


@router.get("/me")
async def me(caller: Anyone) -> Credential:
    """The caller's own credential."""
    return caller


@router.get("/tokens")
async def list_tokens(_: HeadAdmin, store: parts.Store) -> Page[Credential]:
    """Every credential, without its token."""
    return Page(items=await store.read(credentials.find_all))


@router.post("/tokens", status_code=201)
async def create_token(
    credential: Credential, caller: HeadAdmin, store: parts.Store, keyring: parts.Keyring
) -> Issued:
    """Creates a credential."""
    token = await store.write(credentials.create, credential, caller.name)
    with suppress(*UNAVAILABLE):
        await keyring.refresh()
    return Issued(**dict(credential), token=token)


@router.delete("/tokens/{name}", status_code=204)
async def revoke_token(
    name: Name, caller: HeadAdmin, key: CallersKey, store: parts.Store, keyring: parts.Keyring
) -> None:
    """Revokes a credential. Its open streams end within five seconds."""
    await store.write(credentials.revoke, name, caller.name, may_be_last_admin=key.is_admin_token)
    with suppress(*UNAVAILABLE):
        await keyring.refresh()


@router.get("/audit")
async def list_audit(
    caller: Admin,
    store: parts.History,
    bed: Name | None = None,
    who: Name | None = None,
    action: Annotated[list[Name] | None, Query(description="May be repeated")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[audit.Entry]:
    """Newest first."""
    asked = (bed, who, action or ())
    return page_of(await store.read(audit.search, caller.wards, *asked, cursor, limit + 1), limit)
