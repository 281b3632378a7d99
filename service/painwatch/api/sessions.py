"""Logs a browser in and out. Its session is a cookie that scripts cannot read."""

import uuid
from contextlib import suppress
from datetime import timedelta

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from painwatch.api import parts
from painwatch.api.access import Anyone, CallersKey
from painwatch.api.cookies import Session
from painwatch.store import sessions
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import UNAVAILABLE
from painwatch.times import Time, now

router = APIRouter(prefix="/v1/session", tags=["staff"])

SHIFT = timedelta(hours=12)
_LOG_OUT_SECONDS = 2.0


class LoggingIn(BaseModel):
    """What kind of session is wanted."""

    model_config = ConfigDict(extra="forbid", strict=True)

    unattended: bool = Field(
        False, description="For a nurse's ward screen. A dashboard's and a camera's always is"
    )


class Login(BaseModel):
    """Who is logged in, and until when."""

    credential: Credential
    expires_at: Time | None = Field(description="Null without a session, as behind a sign-on proxy")
    unattended: bool = Field(description="Whether it lasts 30 days, and its page renews it alone")

    @classmethod
    def of(cls, credential: Credential, session: Session | None) -> "Login":
        """Describes a caller's login."""
        if session is None:
            return cls(credential=credential, expires_at=None, unattended=False)
        return cls(
            credential=credential, expires_at=session.expires_at, unattended=session.unattended
        )


@router.get("")
async def get_session(caller: Anyone, key: CallersKey) -> Login:
    """The caller's own login."""
    return Login.of(caller, key.session)


@router.post("")
async def log_in(
    request: Request,
    response: Response,
    caller: Anyone,
    key: CallersKey,
    keyring: parts.Keyring,
    body: LoggingIn | None = None,
) -> Login:
    """With a bearer token, begins a session. With a session, renews it."""
    if key.token is None:
        raise HTTPException(409, "a user of the sign-on proxy needs no session")
    id = uuid.uuid4().hex
    unattended = _may_be_unattended(caller, (body or LoggingIn()).unattended)
    if key.session:
        id = key.session.id
        unattended = key.session.unattended
    life = sessions.LONGEST_LIFE if unattended else SHIFT
    session = Session(id=id, token=key.token, expires_at=now() + life, unattended=unattended)
    response.set_cookie(
        keyring.cookies.name,
        keyring.cookies.seal(session),
        max_age=int(life.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=request.url.scheme == "https",
    )
    return Login.of(caller, session)


@router.delete("", status_code=204)
async def log_out(
    response: Response,
    _: Anyone,
    key: CallersKey,
    keyring: parts.Keyring,
    store: parts.Store,
    keep_on_disk: parts.KeepOnDisk,
) -> None:
    """Ends the session, in every tab. A copy of its cookie is worth nothing afterwards."""
    response.delete_cookie(keyring.cookies.name, httponly=True, samesite="strict")
    if key.session:
        keyring.end(key.session.id)
        await keep_on_disk()
        with suppress(*UNAVAILABLE):
            await store.within(_LOG_OUT_SECONDS).write_unlocked(sessions.end, key.session.id)


def _may_be_unattended(caller: Credential, is_asked_for: bool) -> bool:
    if caller.role is Role.NURSE:
        return is_asked_for
    return caller.role is not Role.ADMIN
