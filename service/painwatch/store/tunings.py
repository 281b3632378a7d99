"""Keeps each tuning's progress and result, so that every server can show them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from painwatch.core.actions import ConflictError
from painwatch.store import audit, servers
from painwatch.store.credentials import Credential
from painwatch.store.errors import NotFoundError
from painwatch.store.tables import tunings
from painwatch.times import now

Row = dict[str, Any]

_ABANDONED_AFTER_SECONDS = 20.0
_ABANDONED = "it was cut short, as when its server stops: start it again"


def find(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Row]:
    """Returns tunings, newest first. One that nobody works on any more has an `error`."""
    query = select(tunings).where(*where).order_by(tunings.c.id.desc()).limit(limit)
    rows = [dict(row) for row in connection.execute(query).mappings()]
    time = servers.clock(connection)
    for row in rows:
        is_silent = abs(time - row.pop("seen")) > _ABANDONED_AFTER_SECONDS
        if is_silent and _is_running(row):
            row["error"] = _ABANDONED
    return rows


def _is_running(row: Row) -> bool:
    return row["result"] is None and row["error"] is None


def of_ward(connection: Connection, ward: str, before: int | None, limit: int) -> list[Row]:
    """Returns a ward's tunings with an id below `before`, newest first."""
    if before is None:
        return find(connection, tunings.c.ward == ward, limit=limit)
    return find(connection, tunings.c.ward == ward, tunings.c.id < before, limit=limit)


def get(connection: Connection, viewer: Credential, ward: str, id: int) -> Row:
    """Returns one tuning of a ward that `viewer` may see."""
    for row in find(connection, tunings.c.ward == ward, tunings.c.id == id):
        if viewer.sees(ward):
            return row
    raise NotFoundError(f"ward {ward!r} has no tuning {id}")


def begin(
    connection: Connection, by: Credential, ward: str, since: datetime, until: datetime
) -> Row:
    """Stores a new tuning. Only one runs at a time, so that they cannot crowd out live work."""
    if any(map(_is_running, find(connection, limit=1))):
        raise ConflictError("another tuning is running: wait until it is done")
    row = {"ward": ward, "by": by.name, "time": now(), "since": since, "until": until}
    insert = tunings.insert().values(**row, seen=servers.clock(connection), progress=0)
    id = connection.execute(insert.returning(tunings.c.id)).scalar_one()
    audit.add(connection, by.name, "tune_ward", None, ward, tuning=id)
    return get(connection, by, ward, id)


def update(connection: Connection, id: int, **fields: object) -> None:
    """Sets a tuning's `progress`, `result` or `error`, and notes that somebody works on it."""
    row = {**fields, "seen": servers.clock(connection)}
    connection.execute(tunings.update().where(tunings.c.id == id), row)
