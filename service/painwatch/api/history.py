"""What a stay has left: its readings, a spreadsheet of it, and its erasure."""

import csv
import io
from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection

from painwatch.api.access import Admin, Caller, Reader
from painwatch.api.care import Patient
from painwatch.api.pages import LARGEST, Cursor, Id, Limit, Moment, Number, Page, page_of
from painwatch.store import alarms, beds, readings, retention, stays
from painwatch.store.credentials import Name
from painwatch.store.stays import Stay
from painwatch.store.tables import alarms as alarms_table
from painwatch.store.tables import stays as table

router = APIRouter(prefix="/v1", tags=["history"])

Step = Annotated[int, Query(ge=1, le=86_400, description="Seconds a row")]
_COLUMNS = (
    "time", "bed", "row", "status", "level", "score", "vas", "cause", "state", "acknowledged_at",
    "acknowledged_by", "verdict", "nurse_score", "note",
)  # fmt: skip


def one_stay(connection: Connection, id: int, caller: Caller) -> Stay:
    for stay in stays.find(connection, table.c.id == id):
        if caller.credential.sees(stay.ward):
            return stay
    raise HTTPException(404, f"there is no stay {id}")


async def _stay_of(caller: Caller, name: str, id: int | None) -> Stay | None:
    """From the database, as another server may have admitted a new patient a moment ago."""
    await caller.bed(name)

    def find(connection: Connection) -> Stay | None:
        bed = beds.named(connection, name)
        stay = bed and bed.stay if id is None else one_stay(connection, id, caller)
        return stay if stay and stay.bed == name and caller.credential.sees(stay.ward) else None

    return await caller.service.store.read(find)


@router.get("/beds/{bed}/readings")
async def list_readings(
    bed: Name,
    caller: Reader,
    stay: Number = None,
    since: Moment = None,
    until: Moment = None,
    step: Step = 1,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    cursor: Cursor = None,
) -> Page[readings.Period]:
    """The latest stay's history, or `stay`'s, oldest first. Seconds without frames have no row."""
    if not (found := await _stay_of(caller, bed, stay)):
        return Page(items=[])
    start = max(cursor or 0, since.timestamp() if since else 0)
    end = until.timestamp() if until else LARGEST
    rows, more = await caller.service.store.read(
        lambda connection: readings.history(connection, found, start, end, step, limit)
    )
    return Page(items=rows, next=None if more is None else str(more))


def _lines(rows: list[dict[str, object]]) -> str:
    """A spreadsheet would run a cell that starts like a formula."""

    def cell(value: object) -> object:
        risky = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠"))  # noqa: RUF001
        return f"'{value}" if risky else value

    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([cell(row.get(name)) for name in _COLUMNS] for row in rows)
    return text.getvalue()


@router.get(
    "/beds/{bed}/timeline.csv",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {}}}},
)
async def export_timeline(
    bed: Name,
    caller: Reader,
    stay: Number = None,
    since: Moment = None,
    until: Moment = None,
    step: Step = 60,
) -> StreamingResponse:
    """Readings and alarms in one table, in order of time."""
    found, store = await _stay_of(caller, bed, stay), caller.service.store
    end = until.timestamp() if until else LARGEST
    c = alarms_table.c

    def part(stay: Stay, start: float, connection: Connection) -> tuple[str, int | None]:
        periods, more = readings.history(connection, stay, start, end, step, 2000)
        rows = [{"row": "reading", "bed": bed, **each.model_dump(mode="json")} for each in periods]
        rows += [
            {"row": "alarm", **alarm.model_dump(mode="json")}
            for alarm in alarms.find(
                connection, c.stay == stay.id, *alarms.between(start, more or end)
            )
        ]
        return _lines(sorted(rows, key=lambda row: str(row["time"]))), more

    async def parts() -> AsyncIterator[str]:
        # Without the byte order mark, Excel garbles accents.
        yield "\ufeff" + _lines([dict(zip(_COLUMNS, _COLUMNS, strict=True))])
        start: float | None = since.timestamp() if since else 0
        while found and start is not None:
            text, start = await store.read(partial(part, found, start))
            yield text

    headers = {"Content-Disposition": 'attachment; filename="timeline.csv"'}
    return StreamingResponse(parts(), media_type="text/csv", headers=headers)


@router.get("/stays")
async def list_stays(
    caller: Reader,
    bed: Name | None = None,
    patient: Patient | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Stay]:
    """Newest first."""
    where = [table.c[name] == v for name, v in (("bed", bed), ("patient", patient)) if v]
    where += [table.c.ward.in_(wards)] if (wards := caller.credential.wards) else []
    where += [] if cursor is None else [table.c.id < cursor]
    found = await caller.service.store.read(lambda db: stays.find(db, *where, limit=limit + 1))
    return page_of(found, limit)


@router.delete("/stays/{id}", status_code=204)
async def erase_stay(id: Id, caller: Admin) -> None:
    """Deletes a discharged stay with its readings, alarms, pictures and events, for good."""
    service = caller.service

    def check(connection: Connection) -> Stay:
        if (stay := one_stay(connection, id, caller)).discharged_at is None:
            raise HTTPException(409, "discharge the patient first")
        caller.record(connection, "erase_stay", stay.bed, stay.ward, stay=id)
        return stay

    stay = await service.store.write(check)
    await service.store.call(lambda: retention.erase(service.database, stay))
    service.hub.forget()
    await service.ward.refresh()
