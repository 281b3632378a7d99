"""Where alarms are sent: webhooks, HL7 receivers, and phones, mail and chat."""

import asyncio
import uuid

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from painwatch.api.access import Caller, HeadAdmin
from painwatch.api.pages import Id, Page
from painwatch.delivery import channels
from painwatch.delivery.courier import end_its_alarm
from painwatch.delivery.message import Message
from painwatch.store import destinations, outbox
from painwatch.store.destinations import Audience, Channel, Destination
from painwatch.times import now

router = APIRouter(prefix="/v1", tags=["destinations"])


class NewDestination(Audience):
    url: str = Field(
        max_length=2000,
        pattern=r"^[^\x00-\x1f\x7f]+$",
        description="http(s):// is a webhook and mllp(s):// is HL7; any other is Apprise's",
    )


class Shown(Audience):
    id: int
    channel: Channel
    url: str = Field(description="Without the parts that may be secret")
    failing: bool
    waiting: int = Field(description="Deliveries not yet made")

    @classmethod
    def of(cls, destination: Destination, waiting: int = 0) -> "Shown":
        plain = destination.model_dump(exclude={"url", "secret", "failing_since"})
        failing = destination.failing_since is not None
        return cls(**plain, url=channels.shown(destination), failing=failing, waiting=waiting)


class Created(Shown):
    secret: str | None = Field(description="What a webhook is signed with; shown this once")


class Tried(BaseModel):
    delivered: bool
    error: str | None


def _one(connection: Connection, id: int) -> Destination:
    for destination in destinations.everyone(connection):
        if destination.id == id:
            return destination
    raise HTTPException(404, f"there is no destination {id}")


async def _create(new: NewDestination, caller: Caller, only: Channel | None = None) -> Created:
    try:
        channel = await asyncio.to_thread(channels.channel_of, new.url, only)
    except ValueError as error:
        wrong = {"loc": ["body", "url"], "msg": str(error), "type": "value_error"}
        raise HTTPException(422, [wrong]) from None

    def create(connection: Connection) -> Destination:
        made = destinations.create(connection, new, channel, new.url)
        caller.record(connection, "create_destination", **Shown.of(made).model_dump())
        return made

    made = await caller.service.store.write(create)
    secret = made.secret if channel == "webhook" else None
    return Created.model_validate({**dict(Shown.of(made)), "url": new.url, "secret": secret})


@router.post("/destinations", status_code=201)
async def create_destination(new: NewDestination, caller: HeadAdmin) -> Created:
    """It gets every alarm from now on, unless narrowed."""
    return await _create(new, caller)


@router.post("/webhooks", status_code=201)
async def create_webhook(new: NewDestination, caller: HeadAdmin) -> Created:
    """Creates a destination that must be a webhook."""
    return await _create(new, caller, "webhook")


@router.get("/destinations")
async def list_destinations(caller: HeadAdmin) -> Page[Shown]:
    def find(connection: Connection) -> list[Shown]:
        waiting = outbox.waiting(connection)
        return [Shown.of(d, waiting.get(d.id, 0)) for d in destinations.everyone(connection)]

    return Page(items=await caller.service.store.read(find))


@router.delete("/destinations/{id}", status_code=204)
async def delete_destination(id: Id, caller: HeadAdmin) -> None:
    """What it has not yet received is dropped."""

    def delete(connection: Connection) -> None:
        end_its_alarm(connection, _one(connection, id))
        destinations.remove(connection, id)
        caller.record(connection, "delete_destination", id=id)

    await caller.service.store.write(delete)


@router.post("/destinations/{id}/test")
async def test_destination(id: Id, caller: HeadAdmin) -> Tried:
    """Sends a message that is no alarm, once, and says how it went."""
    destination = await caller.service.store.read(lambda db: _one(db, id))
    message = Message(uuid.uuid4().hex, "test", now())
    error = await asyncio.to_thread(channels.attempt, destination, message)
    return Tried(delivered=error is None, error=error)
