"""Who is asking, and whether they may."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Connection

from painwatch.monitor.live import LiveBed
from painwatch.monitor.ward import NoSuchBedError
from painwatch.service import Service
from painwatch.store import audit
from painwatch.store.beds import Bed
from painwatch.store.credentials import Credential, Role

RECHECK_EVERY = 4.0
"""Revoking a token ends its open streams within a second more than this."""

Identify = Callable[[], Awaitable[Credential | None]]


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]


@dataclass(frozen=True)
class Caller:
    service: Service
    credential: Credential
    identify: Identify

    @classmethod
    async def admit(cls, service: Service, identify: Identify, *roles: Role) -> "Caller":
        if not (credential := await identify()):
            message = "send a valid token as `Authorization: Bearer TOKEN`"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        if credential.role not in (Role.ADMIN, *roles):
            raise HTTPException(403, f"the role {credential.role} may not do this")
        return cls(service, credential, identify)

    async def revoked(self) -> bool:
        return await self.identify() != self.credential

    async def bed(self, name: str) -> LiveBed:
        """A bed in another ward is answered like one that does not exist."""
        ward = self.service.ward
        if name not in ward.beds and not self.service.database_down:
            await ward.refresh()  # Another server may have made it a moment ago.
        if name not in ward.beds or not self.credential.sees(ward.beds[name].bed.ward):
            raise NoSuchBedError(name)
        return ward.beds[name]

    async def change_bed(
        self, name: str, action: str, change: Callable[[Connection, Bed], Bed], **detail: object
    ) -> LiveBed:
        def audited(connection: Connection, bed: Bed) -> Bed:
            if not self.credential.sees(bed.ward):
                raise NoSuchBedError(name)
            bed = change(connection, bed)
            self.record(connection, action, name, bed.ward, stay=bed.stay and bed.stay.id, **detail)
            return bed

        return await self.service.ward.change(name, audited)

    def record(
        self,
        connection: Connection,
        action: str,
        bed: str | None = None,
        ward: str | None = None,
        /,
        **detail: object,
    ) -> None:
        audit.add(connection, self.credential.name, action, bed, ward, **detail)


def _signed_on(service: Service, request: Request) -> Identify:
    """A proxy vouches for whatever the browser sends, so another site's page must not count."""
    headers = request.headers
    users = headers.getlist(service.settings.proxy_header)
    # On plain HTTP a browser says where it comes from only by Origin.
    origin = headers.get("origin")
    own = origin is None or origin.partition("://")[2] == headers.get("host")
    site = headers.get("sec-fetch-site", "same-origin" if own else "cross-site")
    trusted = len(users) == 1 and site in ("same-origin", "none")
    secret = headers.get("x-painwatch-proxy", "") if trusted else ""
    user = "".join(users).encode("latin-1").decode(errors="replace")
    return partial(service.keyring.by_proxy, secret.encode("latin-1"), user)


_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _allowing(*roles: Role) -> Callable[..., Awaitable[Caller]]:
    async def caller(request: Request, bearer: _Bearer) -> Caller:
        service: Service = request.app.state.service
        if bearer:
            identify: Identify = partial(service.keyring.by_token, bearer.credentials)
        else:
            identify = _signed_on(service, request)
        return await Caller.admit(service, identify, *roles)

    return caller


Admin = Annotated[Caller, Depends(_allowing())]
Nurse = Annotated[Caller, Depends(_allowing(Role.NURSE))]
Reader = Annotated[Caller, Depends(_allowing(Role.NURSE, Role.DASHBOARD))]
Anyone = Annotated[Caller, Depends(_allowing(*Role))]


async def _unlimited(caller: Admin) -> Caller:
    if caller.credential.wards is not None:
        raise HTTPException(403, "only an admin of all wards may do this")
    return caller


HeadAdmin = Annotated[Caller, Depends(_unlimited)]
