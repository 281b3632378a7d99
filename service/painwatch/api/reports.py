"""A ward's report of some days, and its handover of one shift."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from painwatch.api import parts
from painwatch.api.access import Reader
from painwatch.core.fields import Name
from painwatch.pilot import handover, report_csv, report_html, scope
from painwatch.pilot.handover import Handover
from painwatch.pilot.report import Report
from painwatch.pilot.scope import Bound, RangeError, Scope
from painwatch.store import audit
from painwatch.times import Zone, now

router = APIRouter(prefix="/v1", tags=["pilot"])

_LONGEST_HANDOVER = timedelta(hours=48)


async def _scope(
    caller: Reader,
    store: parts.Store,
    ward: Annotated[Name | None, Query(description="Without it, all the caller's beds")] = None,
    zone: Annotated[Zone | None, Query(description="If the ward has none; else UTC")] = None,
) -> Scope:
    return await store.read(scope.find, caller, ward, zone)


AskedScope = Annotated[Scope, Depends(_scope)]


async def _report(
    asked: AskedScope,
    reporter: parts.Reporter,
    since: Annotated[Bound | None, Query(description="By default, a week before `until`")] = None,
    until: Annotated[Bound | None, Query(description="A day is included; by default today")] = None,
) -> Report:
    time = now()
    return await reporter.make(asked, *asked.days(since, until, time), time)


AskedReport = Annotated[Report, Depends(_report)]


@router.get("/report")
async def get_report(made: AskedReport) -> Report:
    """Alarms, time seen, and agreement with the nurses' scores. Days are the ward's own."""
    return made


@router.get(
    "/report.html", response_class=Response, responses={200: {"content": {"text/html": {}}}}
)
async def get_report_html(made: AskedReport, reporter: parts.Reporter) -> Response:
    """The report as one file with plots, to keep or print."""
    return _attachment(await reporter.run(report_html.render, made), "html")


@router.get("/report.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def get_report_csv(made: AskedReport, reporter: parts.Reporter) -> Response:
    """The report with one line for each figure. It holds no patient reference."""
    return _attachment(await reporter.run(report_csv.render, made), "csv")


def _attachment(text: str, format: str) -> Response:
    headers = {
        "Content-Disposition": f'attachment; filename="report.{format}"',
        "Cache-Control": "no-store",
    }
    return Response(text, media_type=f"text/{format}", headers=headers)


@router.get("/handover")
async def get_handover(
    caller: Reader,
    asked: AskedScope,
    store: parts.History,
    at: Annotated[Bound | None, Query(description="A time in the shift; by default now")] = None,
    since: Annotated[Bound | None, Query(description="In place of the shift's start")] = None,
    until: Annotated[Bound | None, Query(description="In place of its end")] = None,
) -> Handover:
    """Each patient's time in pain and seen, alarms, scores, interventions and what is overdue."""
    time = now()
    start, end = asked.shift(asked.instant(at) if at else time)
    start, end = asked.days(since or start, until or end, time)
    if min(end, time) - start > _LONGEST_HANDOVER:
        raise RangeError("a handover covers 48 hours at most")
    made = await store.snapshot(handover.make, asked, start, end, time)
    whose = [audit.Exported(each.stay.bed, each.stay.ward, each.stay.id) for each in made.patients]
    await store.write_unlocked(audit.add_export, caller.name, "handover", whose)
    return made
