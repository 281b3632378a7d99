"""Alarms: listing them, their pictures, and acknowledging them."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Response
from sqlalchemy import Connection

from painwatch.api.access import Caller, Nurse, Reader
from painwatch.api.pages import LARGEST, Cursor, Page
from painwatch.store import alarms
from painwatch.store.alarms import Alarm, Kind, State
from painwatch.store.credentials import Name
from painwatch.store.tables import alarms as table
from painwatch.times import Time, now

router = APIRouter(prefix="/v1/alarms", tags=["alarms"])

Id = Annotated[int, Path(ge=0, le=LARGEST)]


def _one(connection: Connection, id: int, caller: Caller) -> Alarm:
    for alarm in alarms.find(connection, table.c.id == id):
        if caller.credential.sees(alarm.ward):
            return alarm
    raise HTTPException(404, f"there is no alarm {id}")


@router.get("")
async def list_alarms(
    caller: Reader,
    ward: Name | None = None,
    bed: Name | None = None,
    kind: Kind | None = None,
    state: Annotated[list[State] | None, Query(description="May be repeated")] = None,
    since: Time | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    cursor: Cursor = None,
) -> Page[Alarm]:
    """Newest first."""
    c, wards = table.c, caller.credential.wards
    where = [c[name] == v for name, v in (("ward", ward), ("bed", bed), ("kind", kind)) if v]
    where += [c[name].in_(v) for name, v in (("ward", wards), ("state", state)) if v]
    if since:
        where.append(c.time >= since)
    if cursor is not None:
        where.append(c.id < cursor)
    found = await caller.service.read(lambda db: alarms.find(db, *where, limit=limit + 1))
    return Page(items=found[:limit], next=str(found[limit - 1].id) if len(found) > limit else None)


@router.get("/{id}")
async def get_alarm(id: Id, caller: Reader) -> Alarm:
    return await caller.service.read(lambda db: _one(db, id, caller))


@router.get(
    "/{id}/frame", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}}
)
async def get_frame(id: Id, caller: Nurse) -> Response:
    """The head in the frame that raised a pain alarm."""
    jpeg = await caller.service.read(lambda db: alarms.picture(db, _one(db, id, caller).id))
    if jpeg is None:
        raise HTTPException(404, f"alarm {id} has no picture")
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "no-store"})


@router.post("/{id}/acknowledge")
async def acknowledge(id: Id, caller: Nurse) -> Alarm:
    """Records who answered and when. Doing it again changes nothing."""
    who = caller.credential.name
    return await caller.service.write(
        lambda db: alarms.acknowledge(db, _one(db, id, caller), who, now())
    )
