"""What a stay has left: its readings, its gaps, and a spreadsheet of it all."""

from collections.abc import AsyncIterator
from datetime import timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Depends, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from painwatch.api import parts, spreadsheet
from painwatch.api.access import Reader
from painwatch.api.pages import LARGEST, Cursor, Limit, OptionalTime, Page, StayId, seconds_of
from painwatch.core.bed import Gap, Stay
from painwatch.core.fields import Name
from painwatch.store import audit, beds, gaps, history, stays, timeline
from painwatch.store.history import Period, Span
from painwatch.times import now

router = APIRouter(prefix="/v1/beds/{bed}", tags=["history"])

Step = Annotated[int, Query(ge=1, le=86_400, description="Seconds a row")]
_MICROSECONDS = 1_000_000


async def _stay(bed: Name, caller: Reader, store: parts.Store, stay: StayId = None) -> Stay | None:
    """Asks the database, as another server may have admitted a new patient a moment ago."""
    return await store.read(stays.of_bed, caller, bed, stay)


AskedStay = Annotated[Stay | None, Depends(_stay)]


@router.get("/readings")
async def list_readings(
    stay: AskedStay,
    store: parts.History,
    since: OptionalTime = None,
    until: OptionalTime = None,
    step: Step = 1,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    cursor: Cursor = None,
) -> Page[Period]:
    """The latest stay's history or `stay`'s, oldest first. With a `step`, gaps have rows too."""
    if stay is None:
        return Page(items=[])
    span = Span(max(cursor or 0, seconds_of(since, 0)), seconds_of(until, LARGEST), step)
    periods, more = await store.read(history.periods, stay, span, limit, now())
    hidden_since = await store.read(beds.hidden_since, stay, now())
    if hidden_since:
        last_shown = hidden_since - timedelta(seconds=step)
        periods = [p if p.time <= last_shown else p.without_estimates() for p in periods]
    return Page(items=periods, next=None if more is None else str(more))


@router.get("/gaps")
async def list_gaps(
    stay: AskedStay,
    store: parts.History,
    since: OptionalTime = None,
    until: OptionalTime = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Gap]:
    """The times without any reading and their reasons, oldest first."""
    if stay is None:
        return Page(items=[])
    start = max((cursor or 0) / _MICROSECONDS, seconds_of(since, 0))
    end = seconds_of(until, LARGEST)
    found = await store.read(gaps.overlapping, stay.id, start, end, limit + 1)
    if len(found) <= limit:
        return Page(items=found)
    following = round(found[limit].since.timestamp() * _MICROSECONDS)
    return Page(items=found[:limit], next=str(following))


@router.get(
    "/timeline.csv",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {}}}},
)
async def export_timeline(
    caller: Reader,
    stay: AskedStay,
    store: parts.History,
    since: OptionalTime = None,
    until: OptionalTime = None,
    step: Step = 60,
    zone: Annotated[ZoneInfo | None, Query(description="Of `local_time`")] = None,
) -> StreamingResponse:
    """Readings, gaps, alarms, their repeats and nurses' entries in one table, in order of time."""
    if stay:
        whose = [audit.Exported(stay.bed, stay.ward, stay.id)]
        await store.write_unlocked(audit.add_export, caller.name, "csv", whose)

    async def text() -> AsyncIterator[str]:
        yield spreadsheet.header()
        span = Span(seconds_of(since, 0), seconds_of(until, LARGEST), step)
        start: float | None = span.since
        while stay and start is not None:
            entries, start = await store.read(timeline.page, stay, span, start, now())
            yield await run_in_threadpool(spreadsheet.lines, stay, entries, zone)

    headers = {"Content-Disposition": 'attachment; filename="timeline.csv"'}
    headers["Cache-Control"] = "no-store"
    return StreamingResponse(text(), media_type="text/csv", headers=headers)
