"""Beds and their settings."""

from pydantic import BaseModel
from sqlalchemy import Connection, select

from painwatch.monitor.levels import RestingFace
from painwatch.monitor.options import BedOptions
from painwatch.store.tables import beds
from painwatch.times import Time


class Resting(BaseModel):
    face: RestingFace
    declared_at: Time
    declared_by: str


class Bed(BaseModel):
    name: str
    ward: str | None = None
    options: BedOptions = BedOptions()
    resting: Resting | None = None
    had_camera: bool = False


def all_beds(connection: Connection) -> list[Bed]:
    return [Bed(**row) for row in connection.execute(select(beds)).mappings()]


def save(connection: Connection, bed: Bed) -> None:
    values = bed.model_dump(mode="json")
    if not connection.execute(beds.update().where(beds.c.name == bed.name), values).rowcount:
        connection.execute(beds.insert(), values)
