"""Carries a snapshot from the server that has the camera to the one that was asked.

It passes through the database sealed, with a key that exists only in the asking server's memory
for that one request. So no log or backup of the database can ever show the picture.
"""

from collections.abc import Collection

from sqlalchemy import Connection, select

from painwatch.store import servers
from painwatch.store.tables import snapshots

_ABANDONED_SECONDS = 60


def ask(connection: Connection, bed: str, key: bytes) -> None:
    """Asks for a bed's snapshot, sealed with this public key."""
    time = servers.clock(connection)
    connection.execute(snapshots.delete().where(snapshots.c.asked_at < time - _ABANDONED_SECONDS))
    connection.execute(snapshots.insert(), {"key": key, "bed": bed, "asked_at": time})


def waiting(connection: Connection, beds: Collection[str]) -> dict[bytes, str]:
    """Returns the beds among these that are asked for, by the keys of the requests."""
    recent = snapshots.c.asked_at > servers.clock(connection) - _ABANDONED_SECONDS
    query = select(snapshots.c.key, snapshots.c.bed).where(recent, snapshots.c.sealed.is_(None))
    return {key: bed for key, bed in connection.execute(query) if bed in beds}


def answer(connection: Connection, key: bytes, sealed: bytes) -> None:
    """Answers a request, unless it has been given up."""
    connection.execute(snapshots.update().where(snapshots.c.key == key), {"sealed": sealed})


def collect(connection: Connection, key: bytes) -> bytes | None:
    """Returns a request's answer, once there is one."""
    sealed: bytes | None = connection.scalar(
        select(snapshots.c.sealed).where(snapshots.c.key == key)
    )
    return sealed


def remove(connection: Connection, key: bytes) -> None:
    """Ends a request."""
    connection.execute(snapshots.delete().where(snapshots.c.key == key))
