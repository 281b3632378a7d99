"""Says whose a token is, also while the database is down."""

import hmac
from contextlib import suppress

from painwatch.monitor.health import DatabaseHealth
from painwatch.settings import Settings
from painwatch.store import credentials
from painwatch.store.credentials import ADMIN, Credential
from painwatch.store.database import UNAVAILABLE
from painwatch.store.store import Store


class Keyring:
    """Asks the database each time, and keeps a copy of the credentials for when it cannot."""

    def __init__(self, settings: Settings, store: Store, health: DatabaseHealth) -> None:
        self._admin_token = settings.admin_token
        self._proxy_secret = settings.proxy_secret
        self.proxy_header = settings.proxy_header
        self._store = store
        self._health = health
        self._known: dict[str, Credential] = {}

    async def refresh(self, store: Store) -> None:
        """Renews the copy."""
        self._known = await store.read(credentials.all_by_digest)

    async def by_token(self, token: str) -> Credential | None:
        """Returns the credential that a token belongs to."""
        admin = self._admin_token
        if admin and hmac.compare_digest(token.encode(), admin.get_secret_value().encode()):
            return ADMIN
        digest = credentials.digest(token)
        if not self._health.unreachable:
            with suppress(*UNAVAILABLE):
                found = await self._store.read(credentials.with_digest, digest)
                if found:
                    self._known[digest] = found
                else:
                    self._known.pop(digest, None)
        return self._known.get(digest)

    async def by_proxy(self, secret: bytes, user: str) -> Credential | None:
        """Returns the credential with the name that the sign-on proxy vouches for."""
        ours = self._proxy_secret
        if not ours or not hmac.compare_digest(secret, ours.get_secret_value().encode()):
            return None
        if not self._health.unreachable:
            with suppress(*UNAVAILABLE):
                return await self._store.read(credentials.named, user)
        return next((known for known in self._known.values() if known.name == user), None)
