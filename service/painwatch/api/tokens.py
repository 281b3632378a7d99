"""Credentials."""

from fastapi import APIRouter, Depends, HTTPException
from pydantic import Field

from painwatch.api.access import Admin, Running
from painwatch.api.pages import Page
from painwatch.store import credentials
from painwatch.store.credentials import Credential, Name, NameTakenError


async def _unlimited(caller: Admin) -> None:
    if caller.credential.wards is not None:
        raise HTTPException(403, "only an admin of all wards manages tokens")


router = APIRouter(prefix="/v1/tokens", tags=["tokens"], dependencies=[Depends(_unlimited)])


class Issued(Credential):
    token: str = Field(description="Shown this once")


@router.get("")
async def list_tokens(service: Running) -> Page[Credential]:
    return Page(items=await service.read(credentials.all_credentials))


@router.post("", status_code=201)
async def create_token(credential: Credential, service: Running) -> Issued:
    try:
        token = await service.write(lambda db: credentials.create(db, credential))
    except NameTakenError as taken:
        raise HTTPException(409, str(taken)) from None
    return Issued(**dict(credential), token=token)


@router.delete("/{name}", status_code=204)
async def revoke_token(name: Name, service: Running) -> None:
    if not await service.write(lambda db: credentials.revoke(db, name)):
        raise HTTPException(404, f"there is no credential named {name!r}")
