"""Where alarms are sent: webhooks, HL7 receivers, and phones, mail and chat."""

import asyncio
import uuid
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from painwatch.api import parts
from painwatch.api.access import HeadAdmin
from painwatch.api.pages import Id, Page
from painwatch.delivery import channels
from painwatch.delivery.message import Message
from painwatch.store import destinations, failing, outbox
from painwatch.store.destinations import Audience, Channel, Destination
from painwatch.store.store import Store
from painwatch.times import now

router = APIRouter(prefix="/v1", tags=["destinations"])


_Url = Annotated[
    str,
    Field(
        max_length=2000,
        pattern=r"^[^\x00-\x1f\x7f]+$",
        description="http(s):// is a webhook and mllp(s):// is HL7; any other is Apprise's",
    ),
]


class NewDestination(Audience):
    """A receiver, and which alarms it gets."""

    url: _Url


class DestinationChange(Audience):
    """What to change. A field that is left out stays as it is."""

    url: _Url | None = Field(None, description="Of the same channel as before")


class Shown(Audience):
    """A destination without its secrets."""

    id: int
    channel: Channel
    url: str = Field(description="Without the parts that may be secret")
    failing: bool
    waiting: int = Field(description="Deliveries not yet made")

    @classmethod
    def of(cls, destination: Destination, waiting: int = 0) -> "Shown":
        """Returns what may be shown of it."""
        fields = destination.model_dump(exclude={"url", "secret", "failing_since"})
        is_failing = destination.failing_since is not None
        return cls(**fields, url=destination.shown_url, failing=is_failing, waiting=waiting)


class Created(Shown):
    """A new destination."""

    secret: str | None = Field(description="What a webhook is signed with; shown this once")


class Tried(BaseModel):
    """How a test message went."""

    delivered: bool
    error: str | None


async def _channel_of(url: str, only: Channel | None) -> Channel:
    try:
        return await asyncio.to_thread(channels.channel_of, url, only)
    except ValueError as error:
        wrong = {"loc": ["body", "url"], "msg": str(error), "type": "value_error"}
        raise HTTPException(422, [wrong]) from None


async def _create(
    store: Store, by: str, new: NewDestination, only: Channel | None = None
) -> Created:
    channel = await _channel_of(new.url, only)
    made = await store.write(destinations.create, by, new, channel, new.url)
    secret = made.secret if channel == "webhook" else None
    return Created.model_validate({**dict(Shown.of(made)), "url": new.url, "secret": secret})


@router.post("/destinations", status_code=201)
async def create_destination(new: NewDestination, caller: HeadAdmin, store: parts.Store) -> Created:
    """Creates a destination. It gets every alarm from now on, unless narrowed."""
    return await _create(store, caller.name, new)


@router.post("/webhooks", status_code=201)
async def create_webhook(new: NewDestination, caller: HeadAdmin, store: parts.Store) -> Created:
    """Creates a destination that must be a webhook."""
    return await _create(store, caller.name, new, "webhook")


@router.get("/destinations")
async def list_destinations(_: HeadAdmin, store: parts.Store) -> Page[Shown]:
    """Every destination, and how it is doing."""
    waiting = await store.read(outbox.waiting)
    found = await store.read(destinations.find_all)
    return Page(items=[Shown.of(each, waiting.get(each.id, 0)) for each in found])


@router.patch("/destinations/{id}")
async def change_destination(
    id: Id, change: DestinationChange, caller: HeadAdmin, store: parts.Store
) -> Shown:
    """Changes its URL, name or audience. Its secret, and all that waits for it, stay."""
    fields = change.model_dump(exclude_unset=True, exclude={"url"})
    if change.url:
        await _channel_of(change.url, (await store.read(destinations.get, id)).channel)
        fields["url"] = change.url
    changed = await store.write(failing.change_destination, caller.name, id, fields)
    return Shown.of(changed, (await store.read(outbox.waiting)).get(id, 0))


@router.delete("/destinations/{id}", status_code=204)
async def delete_destination(id: Id, caller: HeadAdmin, store: parts.Store) -> None:
    """Deletes a destination. What waits for it is dropped, and the record of it all is kept."""
    await store.write(failing.delete_destination, caller.name, id)


@router.post("/destinations/{id}/test")
async def test_destination(id: Id, _: HeadAdmin, store: parts.Store) -> Tried:
    """Sends a message that is no alarm, once, and says how it went."""
    destination = await store.read(destinations.get, id)
    message = Message(uuid.uuid4().hex, "test", now())
    error = await asyncio.to_thread(channels.attempt, destination, message)
    return Tried(delivered=error is None, error=error)
