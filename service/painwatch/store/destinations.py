"""Where alarms are sent."""

import base64
import secrets
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, select

from painwatch.core.alarm import LAST_STEP, Alarm, Cause, Kind
from painwatch.core.fields import WHOLE_NUMBER, Name
from painwatch.store import audit
from painwatch.store.errors import NotFoundError
from painwatch.store.tables import destinations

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
        int, Field(ge=0, le=LAST_STEP, strict=True, description="0 is at once"), WHOLE_NUMBER
    ] = 0

    def covers(self, bed: str, ward: str | None, kind: Kind) -> bool:
        """Whether it is meant to get this bed's alarms of this kind."""
        everywhere = self.wards is None and self.beds is None
        placed = everywhere or ward in (self.wards or ()) or bed in (self.beds or ())
        return placed and (self.kinds is None or kind in self.kinds)


class Destination(Audience):
    """A receiver of alarms."""

    id: int
    channel: Channel
    url: str = Field(repr=False)
    secret: str = Field(repr=False)
    failing_since: float | None
    """On the database's clock. None while it accepts messages."""

    @property
    def label(self) -> str:
        """How alarms and logs name it."""
        return f"{self.name or self.channel} (destination {self.id})"

    @property
    def shown_url(self) -> str:
        """Its URL without the parts that may be secret. For a chat service even the host is."""
        if self.channel == "apprise":
            return self.url.partition("://")[0] + "://"
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    def wants(self, alarm: Alarm) -> bool:
        """Whether it is to be told of this alarm at the step that the alarm has reached."""
        if alarm.cause is Cause.DELIVERY_FAILING and alarm.detail == self.label:
            return False
        return alarm.escalation >= self.step and self.covers(alarm.bed, alarm.ward, alarm.kind)

    def takes(self, event_type: str) -> bool:
        """Whether it gets this type of event. A phone rings only for what needs a person."""
        return self.channel != "apprise" or event_type in ("alarm.raised", "alarm.escalated")


def find_all(connection: Connection) -> list[Destination]:
    """Returns every destination, oldest first."""
    return [Destination(**row) for row in connection.execute(_ALL).mappings()]


def get(connection: Connection, id: int) -> Destination:
    """Returns one destination."""
    for destination in find_all(connection):
        if destination.id == id:
            return destination
    raise NotFoundError(f"there is no destination {id}")


def create(
    connection: Connection, by: str, audience: Audience, channel: Channel, url: str
) -> Destination:
    """Stores a destination, with a new signing secret."""
    row = {name: getattr(audience, name) for name in Audience.model_fields}
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    insert = destinations.insert().values(**row, channel=channel, url=url, secret=secret)
    made = Destination(**connection.execute(insert.returning(destinations)).mappings().one())
    audit.add(
        connection, by, "create_destination", **row, id=made.id, channel=channel, url=made.shown_url
    )
    return made


def set_failing_since(connection: Connection, id: int, seconds: float | None) -> None:
    """Notes when a destination began to fail, or that it works again."""
    row = {"failing_since": seconds}
    connection.execute(destinations.update().where(destinations.c.id == id), row)
