"""Seals a token into a browser's session cookie.

The cookie holds the token itself, encrypted. So it works on any server and without the database,
and whoever reads the database still cannot make one.
"""

import hashlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping

from nacl.exceptions import CryptoError
from nacl.secret import SecretBox
from pydantic import BaseModel, ConfigDict, Field

from painwatch.times import Time


class Session(BaseModel):
    """One browser's login."""

    model_config = ConfigDict(frozen=True)

    id: str
    token: str = Field(repr=False)
    expires_at: Time
    unattended: bool


class Cookies:
    """Writes and reads the cookies of one installation."""

    def __init__(self, key: str) -> None:
        self.key = key
        self._box = SecretBox(bytes.fromhex(key))
        # Browsers share cookies between ports, so two installations on one host need two names.
        self.name = "painwatch_" + hashlib.sha256(key.encode()).hexdigest()[:8]

    def seal(self, session: Session) -> str:
        """Returns a cookie's value."""
        sealed = self._box.encrypt(session.model_dump_json().encode())
        return urlsafe_b64encode(sealed).decode().rstrip("=")

    def open(self, cookies: Mapping[str, str]) -> Session | None:
        """Returns the session among a request's cookies, if there is one of ours."""
        try:
            sealed = urlsafe_b64decode(cookies[self.name] + "==")
            return Session.model_validate_json(self._box.decrypt(sealed))
        except (KeyError, ValueError, CryptoError):
            return None
