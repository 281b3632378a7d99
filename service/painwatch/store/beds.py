"""Beds: their settings, who lies in them, and which server watches them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Connection, select

from painwatch.monitor.levels import RestingFace
from painwatch.monitor.options import BedOptions
from painwatch.store import stays
from painwatch.store.stays import Stay
from painwatch.store.tables import beds
from painwatch.store.tables import stays as stays_table
from painwatch.times import Time

Reason = Literal["washing", "care", "away", "other"]


class Resting(BaseModel):
    face: RestingFace
    declared_at: Time
    declared_by: str


class Pause(BaseModel):
    reason: Reason
    until: Time
    by: str


class Bed(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    ward: str | None = None
    options: BedOptions = BedOptions()
    resting: Resting | None = None
    stay: Stay | None = None
    """The latest, even when it is over."""
    pause: Pause | None = None
    owner: str | None = None
    version: int = 0
    """Counts its changes; 0 until it is stored."""

    @property
    def occupied(self) -> bool:
        return self.stay is not None and self.stay.discharged_at is None

    def paused(self, time: datetime) -> bool:
        return self.pause is not None and time < self.pause.until

    def watched(self, time: datetime) -> bool:
        return self.occupied and not self.paused(time)

    def but(self, **changes: object) -> "Bed":
        return self.model_copy(update=changes)


def find(connection: Connection, *where: ColumnElement[bool]) -> list[Bed]:
    if not (rows := connection.execute(select(beds).where(*where)).mappings().all()):
        return []
    theirs = stays_table.c.id.in_([row["stay"] for row in rows if row["stay"]])
    found = {stay.id: stay for stay in stays.find(connection, theirs)}
    return [Bed(**{**row, "stay": found.get(row["stay"])}) for row in rows]


def named(connection: Connection, name: str) -> Bed | None:
    return next(iter(find(connection, beds.c.name == name)), None)


def versions(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(select(beds.c.name, beds.c.version)).all())


def save(connection: Connection, bed: Bed) -> Bed:
    bed = bed.but(version=bed.version + 1)
    values = bed.model_dump(mode="json") | {"stay": bed.stay and bed.stay.id}
    if not connection.execute(beds.update().where(beds.c.name == bed.name), values).rowcount:
        connection.execute(beds.insert(), values)
    return bed
