"""Where alarms are sent."""

import base64
import secrets
from collections.abc import Mapping
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, select

from painwatch.core.alarm import LAST_STEP, Alarm, Cause, Kind, State
from painwatch.core.changes import CALLS, AlarmEvent
from painwatch.core.fields import WHOLE_NUMBER, Name
from painwatch.store import audit
from painwatch.store.errors import NotFoundError
from painwatch.store.tables import destinations
from painwatch.times import now

Channel = Literal["webhook", "hl7", "apprise"]
_Names = Annotated[list[Name], Field(min_length=1, max_length=2000)]
_COLUMNS = [column for column in destinations.c if column.name != "deleted_at"]
_ALL = select(*_COLUMNS).where(destinations.c.deleted_at.is_(None)).order_by(destinations.c.id)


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

    def takes(self, event: AlarmEvent, has_heard: bool) -> bool:
        """Whether it gets an event. Whoever has heard of an alarm hears how it ends."""
        alarm = event.alarm
        if not (has_heard or self.wants(alarm)):
            return False
        if self.channel == "apprise":
            return event.type in CALLS
        if self.channel == "hl7" and alarm.state is State.RESOLVED:
            # An alert ends once, and only for a receiver to whom it has started.
            return has_heard and event.type == "alarm.resolved"
        if self.channel == "hl7":
            # The answer to a latched alert is also its end, which comes next.
            return not (alarm.ended_at and alarm.acknowledged_at)
        return True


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
    made = Destination(**connection.execute(insert.returning(*_COLUMNS)).mappings().one())
    audit.add(
        connection, by, "create_destination", **row, id=made.id, channel=channel, url=made.shown_url
    )
    return made


def change(
    connection: Connection, by: str, destination: Destination, fields: Mapping[str, object]
) -> Destination:
    """Changes a destination's audience or URL. Its secret and its deliveries stay."""
    changed = destination.model_copy(update=fields)
    if fields:
        connection.execute(destinations.update().where(destinations.c.id == changed.id), fields)
        shown = {**fields, "url": changed.shown_url} if "url" in fields else fields
        audit.add(connection, by, "change_destination", **shown, id=changed.id)
    return changed


def delete(connection: Connection, by: str, id: int) -> None:
    """Forgets a destination's URL and secret. Its name stays, for the record of its deliveries."""
    row = {"deleted_at": now(), "url": "", "secret": ""}
    connection.execute(destinations.update().where(destinations.c.id == id), row)
    audit.add(connection, by, "delete_destination", id=id)


def set_failing_since(connection: Connection, id: int, seconds: float | None) -> None:
    """Notes when a destination began to fail, or that it works again."""
    row = {"failing_since": seconds}
    connection.execute(destinations.update().where(destinations.c.id == id), row)
