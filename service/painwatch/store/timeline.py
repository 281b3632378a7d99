"""All that happened in a stay, a page at a time."""

from datetime import datetime

from sqlalchemy import Connection

from painwatch.core.alarm import Alarm, Episode
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Gap, Stay
from painwatch.core.charting import Intervention
from painwatch.store import alarms, assessments, gaps, history, interventions
from painwatch.store.history import Period, Span

Entry = Period | Gap | Alarm | Episode | Assessment | Intervention

_PERIODS_A_PAGE = 2000


def page(
    connection: Connection, stay: Stay, span: Span, start: float, now: datetime
) -> tuple[list[Entry], int | None]:
    """Returns the part of `span` from `start` on, in no order, and where the next page starts."""
    rest = Span(start, span.until, span.step)
    periods, more = history.periods(connection, stay, rest, _PERIODS_A_PAGE, now)
    end = more or span.until
    entries: list[Entry] = list(periods)
    for gap in gaps.overlapping(connection, stay.id, start, end):
        # One that reaches over several pages goes on the first.
        if start == span.since or gap.since.timestamp() >= start:
            entries.append(gap)
    entries += alarms.of_stay(connection, stay.id, start, end)
    entries += alarms.repeats_of_stay(connection, stay.id, start, end)
    entries += assessments.between(connection, stay.id, start, end)
    entries += interventions.between(connection, stay.id, start, end)
    return entries, more
