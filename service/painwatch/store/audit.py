"""Who did what. It holds no patient reference and no note, so erasing a stay need not touch it."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, select

from painwatch.store.tables import audit
from painwatch.times import Time, now


class Entry(BaseModel):
    id: int
    time: Time
    who: str
    action: str
    bed: str | None
    ward: str | None
    detail: dict[str, Any]


def add(
    connection: Connection,
    who: str,
    action: str,
    bed: str | None = None,
    ward: str | None = None,
    /,
    **detail: object,
) -> None:
    row = {"time": now(), "who": who, "action": action, "bed": bed, "ward": ward, "detail": detail}
    connection.execute(audit.insert(), row)


def find(connection: Connection, *where: ColumnElement[bool], limit: int) -> list[Entry]:
    """Newest first."""
    query = select(audit).where(*where).order_by(audit.c.id.desc()).limit(limit)
    return [Entry(**row) for row in connection.execute(query).mappings()]
