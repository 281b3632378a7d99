"""Alarms: listing them, their pictures and deliveries, and answering them."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, func, select

from painwatch.api.access import Caller, Nurse, Reader
from painwatch.api.pages import Cursor, Id, Limit, Moment, Number, Page, page_of
from painwatch.core.alarm import Alarm, Assessment, State
from painwatch.core.changes import Kind
from painwatch.store import alarms, episodes, outbox
from painwatch.store.credentials import Name
from painwatch.store.tables import alarms as table
from painwatch.store.tables import beds
from painwatch.times import now

router = APIRouter(prefix="/v1/alarms", tags=["alarms"])


class Silence(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seconds: float = Field(120, gt=0, le=900, strict=True)


def one_alarm(connection: Connection, id: int, caller: Caller) -> Alarm:
    for alarm in alarms.find(connection, table.c.id == id):
        if caller.credential.sees(alarm.ward):
            return alarm
    raise HTTPException(404, f"there is no alarm {id}")


@router.get("")
async def list_alarms(
    caller: Reader,
    ward: Name | None = None,
    bed: Annotated[
        Name | None, Query(description="Its latest stay's, unless `stay` is given")
    ] = None,
    stay: Number = None,
    kind: Kind | None = None,
    state: Annotated[list[State] | None, Query(description="May be repeated")] = None,
    since: Moment = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Alarm]:
    """Newest first."""
    c, wards = table.c, caller.credential.wards
    narrowest_first = (
        ("bed", bed and [bed]),
        ("ward", ward and [ward]),
        ("ward", wards),
        ("kind", kind and [kind]),
        ("state", state),
    )
    where = [] if stay is None else [c.stay == stay]
    for name, values in narrowest_first:
        if values:  # SQLite knows nothing of how rare a value is, so only the first gets its index.
            where.append((c[name].concat("") if where else c[name]).in_(values))
    if bed and stay is None:
        latest = select(beds.c.stay).where(beds.c.name == bed).scalar_subquery()
        where.append(c.stay == func.coalesce(latest, 0))
    if cursor is not None:
        where.append(c.id < cursor)
    if not bed and stay is None and kind != "technical":
        caller.service.hub.polled([ward] if ward and caller.credential.sees(ward) else wards)

    def find(connection: Connection) -> list[Alarm]:
        recent = alarms.since(connection, since) if since else []
        if state and State.RESOLVED not in state:
            return alarms.unresolved(connection, *where, *recent, limit=limit + 1)
        return alarms.find(connection, *where, *recent, limit=limit + 1)

    return page_of(await caller.service.store.read(find), limit)


@router.get("/{id}")
async def get_alarm(id: Id, caller: Reader) -> Alarm:
    return await caller.service.store.read(lambda db: one_alarm(db, id, caller))


@router.get(
    "/{id}/frame", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
async def get_frame(id: Id, caller: Nurse) -> Response:
    """The head in the frame that raised a pain alarm. Each viewing goes to the audit log."""

    def view(connection: Connection) -> bytes:
        alarm = one_alarm(connection, id, caller)
        if (jpeg := alarms.picture(connection, id)) is None:
            raise HTTPException(404, f"alarm {id} has no picture, or it has expired")
        caller.record(connection, "view_picture", alarm.bed, alarm.ward, alarm=id)
        return jpeg

    jpeg = await caller.service.store.write(view)
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-store"})


@router.get("/{id}/deliveries")
async def list_deliveries(id: Id, caller: Reader) -> Page[outbox.Delivery]:
    """Where each of its events went, or why it has not yet."""

    def find(connection: Connection) -> list[outbox.Delivery]:
        one_alarm(connection, id, caller)
        return outbox.of_alarm(connection, id)

    return Page(items=await caller.service.store.read(find))


@router.post("/{id}/acknowledge")
async def acknowledge(id: Id, caller: Nurse, found: Assessment | None = None) -> Alarm:
    """Records who answered and when, once. What the nurse found can be sent then or later."""

    def answer(connection: Connection) -> Alarm:
        before, who = one_alarm(connection, id, caller), caller.credential.name
        alarm = episodes.acknowledge(connection, before, who, now(), found or Assessment())
        if alarm != before:
            action = "assess" if before.acknowledged_at else "acknowledge"
            caller.record(connection, action, alarm.bed, alarm.ward, alarm=id)
        return alarm

    return await caller.service.store.write(answer)


@router.post("/{id}/silence")
async def silence(id: Id, caller: Nurse, asked: Silence | None = None) -> Alarm:
    """Stops its sound for a while. It stays lit, and sounds again if it worsens or escalates."""
    seconds = (asked or Silence()).seconds

    def quieten(connection: Connection) -> Alarm:
        if (alarm := one_alarm(connection, id, caller)).state is not State.RAISED:
            return alarm
        caller.record(connection, "silence", alarm.bed, alarm.ward, alarm=id, seconds=seconds)
        until = now() + timedelta(seconds=seconds)
        return episodes.update(connection, alarm, "updated", silenced_until=until)

    return await caller.service.store.write(quieten)
