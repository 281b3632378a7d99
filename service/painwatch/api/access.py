"""Who is asking, and whether their role allows it."""

from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request, WebSocket
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param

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
    return _key_of_browser(request, keyring)


def key_of_socket(socket: WebSocket, keyring: Keyring) -> Key:
    """Returns a WebSocket's key. Another site's page can set no header but the protocols."""
    for protocol in socket.scope.get("subprotocols", ()):
        if protocol.startswith("bearer."):
            return keyring.key_of_token(unquote(protocol.removeprefix("bearer.")))
    scheme, token = get_authorization_scheme_param(socket.headers.get("authorization"))
    if scheme.lower() == "bearer":
        return keyring.key_of_token(token)
    return _key_of_browser(socket, keyring)


async def refuse_socket(
    socket: WebSocket, refusal: HTTPException, protocol: str | None = None
) -> None:
    """Accepts and closes, since a page is told why a socket closed, but not why it was refused."""
    await socket.accept(protocol)
    reason = refusal.detail.encode()[:120].decode(errors="ignore")
    await socket.close(4000 + refusal.status_code, reason)


def _key_of_browser(request: HTTPConnection, keyring: Keyring) -> Key:
    """Returns the key of a session, or else of the user whom the sign-on proxy names."""
    if not _is_from_our_page(request):
        return Key()
    of_session = keyring.key_of_session(request.cookies)
    users = request.headers.getlist(keyring.proxy_header)
    if of_session or len(users) != 1:
        return of_session or Key()
    secret = request.headers.get("x-painwatch-proxy", "").encode("latin-1")
    return keyring.key_of_user(secret, users[0].encode("latin-1").decode(errors="replace"))


def _is_from_our_page(request: HTTPConnection) -> bool:
    """A browser adds its cookie, and a proxy its word, also to what another page sends."""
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
