"""Says whose a token is, also while the database is down."""

import hmac
import time
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from painwatch.settings import Settings
from painwatch.store import credentials
from painwatch.store.credentials import Credential, Role
from painwatch.store.store import Store

_ADMIN = Credential(name="admin", role=Role.ADMIN)
_REFRESH_EVERY = 2.0


class Keyring:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._known: dict[str, Credential] = {}
        self._read_at = time.monotonic() - _REFRESH_EVERY
        self.offline = False

    def first_token(self) -> str | None:
        """Makes an admin's token when nobody could get in otherwise."""
        if self._settings.admin_token:
            return None
        with self._store.database.write() as connection:
            known = credentials.all_credentials(connection)
            if any(each.role is Role.ADMIN or each.name == _ADMIN.name for each in known):
                return None
            return credentials.create(connection, _ADMIN)

    async def refresh(self, store: Store) -> None:
        if time.monotonic() - self._read_at >= _REFRESH_EVERY:
            self._known, self._read_at = await store.read(credentials.by_digest), time.monotonic()

    async def by_token(self, token: str) -> Credential | None:
        admin = self._settings.admin_token
        if admin and hmac.compare_digest(token.encode(), admin.get_secret_value().encode()):
            return _ADMIN
        digest = credentials.digest(token)
        if not self.offline:
            with suppress(SQLAlchemyError):
                found = await self._store.read(lambda db: credentials.find(db, "digest", digest))
                self._known.update({digest: found}) if found else self._known.pop(digest, None)
        return self._known.get(digest)

    async def by_proxy(self, secret: bytes, user: str) -> Credential | None:
        """The credential with the name that the sign-on proxy vouches for."""
        ours = self._settings.proxy_secret
        if not ours or not hmac.compare_digest(secret, ours.get_secret_value().encode()):
            return None
        if not self.offline:
            with suppress(SQLAlchemyError):
                return await self._store.read(lambda db: credentials.find(db, "name", user))
        return next((each for each in self._known.values() if each.name == user), None)
