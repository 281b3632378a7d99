"""Says whose a token is, at once, whatever the database does."""

import hmac
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from painwatch.api.cookies import Cookies, Session
from painwatch.monitor.health import DatabaseHealth
from painwatch.settings import Settings
from painwatch.store import credentials, sessions
from painwatch.store.credentials import ADMIN, Credential
from painwatch.store.database import UNAVAILABLE, Connection
from painwatch.store.store import Store
from painwatch.times import now

_CONFIRM_SECONDS = 0.15
# A token that the copy lacks may have been made a moment ago.
_DISCOVER_SECONDS = 3.0


@dataclass(frozen=True)
class Key:
    """What a caller has shown. With no field set, it opens nothing."""

    is_admin_token: bool = False
    digest: str | None = None
    user: str | None = None
    """A name that the sign-on proxy vouches for."""
    token: str | None = field(default=None, repr=False)
    session: Session | None = None


class Keyring:
    """Keeps a copy of the credentials, which answers when the database is slow to confirm it."""

    def __init__(self, settings: Settings, store: Store, health: DatabaseHealth) -> None:
        self._admin_token = settings.admin_token
        self._proxy_secret = settings.proxy_secret
        self.proxy_header = settings.proxy_header
        self._store = store
        self._health = health
        self.known: dict[str, Credential] = {}
        """By their tokens' digests. The store's one thread replaces it, and never edits it."""
        self.cookies: Cookies
        """Set by the start."""
        self._ended_here: set[str] = set()
        """Logged out on this server, and not yet read back from the database."""
        self._ended_anywhere: frozenset[str] = frozenset()

    @property
    def ended_sessions(self) -> frozenset[str]:
        """The ids of the sessions that were logged out."""
        return self._ended_anywhere | self._ended_here

    async def start(self) -> None:
        """Reads all that it needs from the database."""
        self.cookies = Cookies(await self._store.write(sessions.key))
        await self.refresh()

    def start_from(self, known: dict[str, Credential], key: str) -> None:
        """Starts with what an earlier server knew."""
        self.known = known
        self.cookies = Cookies(key)

    def end(self, *ids: str) -> None:
        """Stops taking these sessions on this server, whatever the database does."""
        self._ended_here.update(ids)

    async def store_ended(self, store: Store) -> None:
        """Tells the database, and so every server, of the log-outs that it lacks."""
        self._ended_here -= self._ended_anywhere
        for id in list(self._ended_here):
            await store.write_unlocked(sessions.end, id)

    def key_of_token(self, token: str) -> Key:
        """Returns the key of a bearer token."""
        admin = self._admin_token
        if admin and hmac.compare_digest(token.encode(), admin.get_secret_value().encode()):
            return Key(is_admin_token=True, token=token)
        return Key(digest=credentials.digest(token), token=token)

    def key_of_session(self, cookies: Mapping[str, str]) -> Key | None:
        """Returns the key of a browser's session, if it has one that still holds."""
        session = self.cookies.open(cookies)
        if session is None or not self._holds(session):
            return None
        return replace(self.key_of_token(session.token), session=session)

    def key_of_user(self, secret: bytes, user: str) -> Key:
        """Returns the key of a user whom the sign-on proxy names, if `secret` is the proxy's."""
        ours = self._proxy_secret
        if ours and hmac.compare_digest(secret, ours.get_secret_value().encode()):
            return Key(user=user)
        return Key()

    def recall(self, key: Key) -> Credential | None:
        """Returns a key's credential as the copy has it."""
        if key.session and not self._holds(key.session):
            return None
        if key.is_admin_token:
            return ADMIN
        if key.digest:
            return self.known.get(key.digest)
        return next((each for each in self.known.values() if each.name == key.user), None)

    async def look_up(self, key: Key) -> Credential | None:
        """Returns a key's credential as the database has it, or else as the copy does."""
        if (key.digest or key.user) and not self._health.unreachable:
            seconds = _CONFIRM_SECONDS if self.recall(key) else _DISCOVER_SECONDS
            with suppress(*UNAVAILABLE):
                await self._store.within(seconds).read(self._confirm, key)
        return self.recall(key)

    async def refresh(self) -> None:
        """Renews the copy."""
        await self._store.read(self._renew)

    def _holds(self, session: Session) -> bool:
        is_ended = session.id in self._ended_here or session.id in self._ended_anywhere
        return not is_ended and now() < session.expires_at

    def _confirm(self, connection: Connection, key: Key) -> None:
        if key.digest:
            stored = credentials.with_digest(connection, key.digest)
        else:
            stored = credentials.named(connection, str(key.user))
        if stored != self.recall(key):
            self._renew(connection)

    def _renew(self, connection: Connection) -> None:
        self.known = credentials.all_by_digest(connection)
        self._ended_anywhere = sessions.ended(connection)
