"""What servers must share to know browsers' sessions, which are themselves stored nowhere."""

import secrets
from datetime import timedelta

from sqlalchemy import Connection, select

from painwatch.store.rows import insert_missing
from painwatch.store.tables import ended_sessions, session_keys
from painwatch.times import now

LONGEST_LIFE = timedelta(days=30)


def new_key() -> str:
    """Returns a key that no session was sealed with."""
    return secrets.token_hex(32)


def key(connection: Connection) -> str:
    """Returns the key that seals sessions, in hex, and makes it the first time."""
    found: str | None = connection.scalar(select(session_keys.c.key))
    if found is None:
        found = new_key()
        connection.execute(session_keys.insert(), {"key": found})
    return found


def end(connection: Connection, id: str) -> None:
    """Notes that a session was logged out, and forgets those that have expired anyway."""
    expired = ended_sessions.c.ended_at < now() - LONGEST_LIFE
    connection.execute(ended_sessions.delete().where(expired))
    insert_missing(connection, ended_sessions, [{"id": id, "ended_at": now()}])


def ended(connection: Connection) -> frozenset[str]:
    """Returns the ids of the sessions that were logged out."""
    return frozenset(connection.scalars(select(ended_sessions.c.id)))
