"""One patient's time in one bed."""

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, select

from painwatch.store.tables import stays
from painwatch.times import Time, now


class Stay(BaseModel):
    id: int
    bed: str
    ward: str | None
    patient: str | None = Field(description="The hospital's own reference; null if anonymous")
    admitted_at: Time
    discharged_at: Time | None


def find(
    connection: Connection, *where: ColumnElement[bool], limit: int | None = None
) -> list[Stay]:
    """Newest first."""
    query = select(stays).where(*where).order_by(stays.c.id.desc()).limit(limit)
    return [Stay(**row) for row in connection.execute(query).mappings()]


def begin(connection: Connection, bed: str, ward: str | None, patient: str | None) -> Stay:
    row = {"bed": bed, "ward": ward, "patient": patient, "admitted_at": now(), "recorded_at": now()}
    return Stay(**connection.execute(stays.insert().returning(stays), row).mappings().one())


def change(connection: Connection, stay: Stay, **values: object) -> Stay:
    connection.execute(stays.update().where(stays.c.id == stay.id), values)
    return stay.model_copy(update=values)
