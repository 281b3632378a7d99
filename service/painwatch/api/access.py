"""Who is asking, and whether they may."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.exc import SQLAlchemyError

from painwatch.monitor.ward import LiveBed
from painwatch.service import Service
from painwatch.store.credentials import Credential, Role

RECHECK_EVERY = 5.0
"""Seconds within which revoking a token ends its open streams."""


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


Running = Annotated[Service, Depends(_service)]


@dataclass(frozen=True)
class Caller:
    service: Service
    credential: Credential
    token: str

    @classmethod
    async def admit(cls, service: Service, token: str | None, *roles: Role) -> "Caller":
        credential = await service.identify(token) if token else None
        if not token or not credential:
            message = "send a valid token as `Authorization: Bearer TOKEN`"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        if credential.role not in (Role.ADMIN, *roles):
            raise HTTPException(403, f"the role {credential.role} may not do this")
        return cls(service, credential, token)

    async def revoked(self) -> bool:
        try:
            return await self.service.identify(self.token) is None
        except SQLAlchemyError:
            return False  # A database that is down must not also cut off the cameras.

    def bed(self, name: str) -> LiveBed:
        """A bed in another ward is answered like one that does not exist."""
        live = self.service.ward.beds.get(name)
        if live is None or not self.credential.sees(live.bed.ward):
            raise HTTPException(404, f"there is no bed {name!r}; an admin creates it with PUT")
        return live


_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _allowing(*roles: Role) -> Callable[..., Awaitable[Caller]]:
    async def caller(service: Running, bearer: _Bearer) -> Caller:
        return await Caller.admit(service, bearer.credentials if bearer else None, *roles)

    return caller


Admin = Annotated[Caller, Depends(_allowing())]
Nurse = Annotated[Caller, Depends(_allowing(Role.NURSE))]
Reader = Annotated[Caller, Depends(_allowing(Role.NURSE, Role.DASHBOARD))]
