"""Who is asking, and whether their role allows it."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from painwatch.api import parts
from painwatch.api.keyring import Key, Keyring
from painwatch.store.credentials import Credential, Role

RECHECK_SECONDS = 1.0
"""How often an open stream looks whether its token has been revoked."""

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def authorise(keyring: Keyring, key: Key, *roles: Role) -> Credential:
    """Returns the caller's credential if it is an admin's or has one of `roles`."""
    credential = await keyring.look_up(key)
    if credential is None:
        message = "send a valid token as `Authorization: Bearer TOKEN`"
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    if credential.role not in (Role.ADMIN, *roles):
        raise HTTPException(403, f"the role {credential.role} may not do this")
    return credential


async def _key(request: Request, bearer: _Bearer, keyring: parts.Keyring) -> Key:
    if bearer:
        return keyring.key_of_token(bearer.credentials)
    return _signed_on(request, keyring)


def _signed_on(request: Request, keyring: Keyring) -> Key:
    """Identifies the user whom the sign-on proxy names."""
    users = request.headers.getlist(keyring.proxy_header)
    secret = ""
    if len(users) == 1 and _is_from_our_page(request):
        secret = request.headers.get("x-painwatch-proxy", "")
    user = "".join(users).encode("latin-1").decode(errors="replace")
    return keyring.key_of_user(secret.encode("latin-1"), user)


def _is_from_our_page(request: Request) -> bool:
    """A proxy vouches for whatever the browser sends, so another site's page must not count."""
    site = request.headers.get("sec-fetch-site")
    if site is not None:
        return site in ("same-origin", "none")
    # On plain HTTP a browser says where it comes from only by Origin.
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


CallersKey = Annotated[Key, Depends(_key)]


def _allowing(*roles: Role) -> Callable[[Keyring, Key], Awaitable[Credential]]:
    async def caller(keyring: parts.Keyring, key: CallersKey) -> Credential:
        return await authorise(keyring, key, *roles)

    return caller


Admin = Annotated[Credential, Depends(_allowing())]
Nurse = Annotated[Credential, Depends(_allowing(Role.NURSE))]
Reader = Annotated[Credential, Depends(_allowing(Role.NURSE, Role.DASHBOARD))]
Anyone = Annotated[Credential, Depends(_allowing(*Role))]


async def _of_all_wards(caller: Admin) -> Credential:
    if not caller.is_head_admin:
        raise HTTPException(403, "only an admin of all wards may do this")
    return caller


HeadAdmin = Annotated[Credential, Depends(_of_all_wards)]
