"""Who did what. It holds no patient reference and no note, so erasing a stay need not touch it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, select

from painwatch.store.tables import audit
from painwatch.times import Time, now


class Entry(BaseModel):
    """One thing that someone did."""

    id: int
    time: Time
    who: str
    action: str
    bed: str | None
    ward: str | None
    detail: dict[str, Any]


class Exported(NamedTuple):
    """Whose data an export held."""

    bed: str
    ward: str | None
    stay: int | None


def add(
    connection: Connection,
    who: str,
    action: str,
    bed: str | None = None,
    ward: str | None = None,
    time: datetime | None = None,
    /,
    **detail: object,
) -> None:
    """Adds an entry, in the same transaction as what it records."""
    row = {"who": who, "action": action, "bed": bed, "ward": ward, "detail": detail}
    connection.execute(audit.insert(), row | {"time": time or now()})


def add_export(connection: Connection, who: str, format: str, of: Iterable[Exported]) -> None:
    """Adds an entry for each stay that something was exported from."""
    for bed, ward, stay in dict.fromkeys(of):
        add(connection, who, "export", bed, ward, stay=stay, format=format)


def search(
    connection: Connection,
    wards: list[str] | None,
    bed: str | None,
    who: str | None,
    actions: Sequence[str],
    before: int | None,
    limit: int,
) -> list[Entry]:
    """Returns entries with an id below `before`, newest first."""
    query = select(audit).order_by(audit.c.id.desc()).limit(limit)
    if wards:
        query = query.where(audit.c.ward.in_(wards))
    if bed:
        query = query.where(audit.c.bed == bed)
    if who:
        query = query.where(audit.c.who == who)
    if actions:
        query = query.where(audit.c.action.in_(actions))
    if before is not None:
        query = query.where(audit.c.id < before)
    return [Entry(**row) for row in connection.execute(query).mappings()]
