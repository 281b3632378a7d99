"""Where alarms are sent."""

import base64
import secrets
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, select

from painwatch.core.alarm import LAST_STEP, WHOLE, Alarm
from painwatch.core.changes import Cause, Kind
from painwatch.store.credentials import Name
from painwatch.store.tables import deliveries, destinations

Channel = Literal["webhook", "hl7", "apprise"]
_Names = Annotated[list[Name], Field(min_length=1, max_length=2000)]
_ALL = select(destinations).order_by(destinations.c.id)


class Audience(BaseModel):
    """Which alarms it gets. With both wards and beds, those of either."""

    model_config = ConfigDict(extra="forbid")

    name: Name | None = None
    wards: _Names | None = None
    beds: _Names | None = None
    kinds: list[Kind] | None = Field(None, min_length=1)
    step: Annotated[
        int, Field(ge=0, le=LAST_STEP, strict=True, description="0 is at once"), WHOLE
    ] = 0

    def covers(self, bed: str, ward: str | None, kind: Kind) -> bool:
        everywhere = self.wards is None and self.beds is None
        placed = everywhere or ward in (self.wards or ()) or bed in (self.beds or ())
        return placed and (self.kinds is None or kind in self.kinds)


class Destination(Audience):
    id: int
    channel: Channel
    url: str = Field(repr=False)
    secret: str = Field(repr=False)
    failing_since: float | None

    @property
    def label(self) -> str:
        return f"{self.name or self.channel} (destination {self.id})"

    def wants(self, alarm: Alarm) -> bool:
        own_fault = alarm.cause is Cause.UNDELIVERED and alarm.detail == self.label
        reached = alarm.escalation >= self.step
        return reached and not own_fault and self.covers(alarm.bed, alarm.ward, alarm.kind)

    def tells_of(self, event: str) -> bool:
        """A person's phone rings only for what needs them; a system follows the whole alarm."""
        return self.channel != "apprise" or event in ("alarm.raised", "alarm.escalated")


def everyone(connection: Connection) -> list[Destination]:
    return [Destination(**row) for row in connection.execute(_ALL).mappings()]


def create(connection: Connection, audience: Audience, channel: Channel, url: str) -> Destination:
    row = {name: getattr(audience, name) for name in Audience.model_fields}
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    insert = destinations.insert().values(**row, channel=channel, url=url, secret=secret)
    return Destination(**connection.execute(insert.returning(destinations)).mappings().one())


def mark(connection: Connection, id: int, failing_since: float | None) -> None:
    row = {"failing_since": failing_since}
    connection.execute(destinations.update().where(destinations.c.id == id), row)


def remove(connection: Connection, id: int) -> None:
    connection.execute(deliveries.delete().where(deliveries.c.destination == id))
    connection.execute(destinations.delete().where(destinations.c.id == id))
