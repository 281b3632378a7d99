"""Sums up a stay in periods, each of which says how much of it was seen."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Row, func, literal_column, select

from painmodels.labels import LEVELS, Level
from painmodels.observation import Status
from painwatch.core.bed import Gap, Stay
from painwatch.core.reading import Unwatched
from painwatch.core.sight import LEAST_SHARE_SEEN
from painwatch.store import gaps
from painwatch.store.seen import SECONDS_SEEN
from painwatch.store.tables import readings
from painwatch.times import Time

Cursor = tuple[int, int]
"""A stay, and a second in it."""

# The latest readings may not be stored yet, and are not counted as missing.
_UNSTORED_SECONDS = 2.0
# Pain that was seen for this long is shown, however little else of its period was seen.
_ENOUGH_PAIN_SECONDS = 0.5
# Reading this many seconds costs about as much as another query.
_JOIN_SECONDS = 3600


class Period(BaseModel):
    """A row of history. One that was hardly seen has no level, score or VAS unless it saw pain."""

    time: Time = Field(description="Its start")
    status: Status | Unwatched = Field(description="`ok`, or why it has no level")
    level: Level | None = Field(description="The highest of its seconds' median levels")
    score: float | None = Field(description="The mean")
    vas: float | None = Field(description="The highest")
    frames: int
    scored: int
    share_seen: float = Field(description="How much of it the face was scored for, from 0 to 1")

    def without_estimates(self) -> "Period":
        """Returns it as a blind ward shows it."""
        return self.model_copy(update={"level": None, "score": None, "vas": None})


@dataclass(frozen=True)
class Span:
    """A time in seconds since 1970, from `since` to before `until`, cut into steps."""

    since: float
    until: float
    step: int


@dataclass
class _Bucket:
    """What is known of one period."""

    totals: Row[*tuple[Any, ...]] | None = None
    unseen: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    """Seconds, by the reason."""


def periods(
    connection: Connection, stay: Stay, span: Span, limit: int, now: datetime
) -> tuple[list[Period], int | None]:
    """Returns up to `limit` periods, and the second at which more begin.

    With a step of one second, only seconds with frames have a row. With a longer one, so have the
    periods that lie in a gap.
    """
    end_of_stay = now.timestamp() - _UNSTORED_SECONDS
    if stay.discharged_at:
        end_of_stay = stay.discharged_at.timestamp()
    watched = Span(
        max(span.since, stay.admitted_at.timestamp()), min(span.until, end_of_stay), span.step
    )

    found: list[Period] = []
    first = _first_second(connection, stay, span.since, span, watched)
    while first is not None and len(found) < limit:
        # Knowing where the page ends keeps its cost to its own rows, however long the history.
        end = min((first // span.step + limit - len(found)) * span.step, span.until)
        buckets = _buckets(connection, stay, Span(first, end, span.step), watched)
        found += [_period(index, buckets[index], watched) for index in sorted(buckets)]
        first = _first_second(connection, stay, math.ceil(end), span, watched)
    return found, first


def stay_by_stay(
    connection: Connection,
    newest_first: Sequence[Stay],
    span: Span,
    cursor: Cursor | None,
    limit: int,
    now: datetime,
) -> tuple[list[tuple[Stay, Period]], Cursor | None]:
    """Returns the periods of each of these stays in turn, and where more begin."""
    found: list[tuple[Stay, Period]] = []
    for stay in newest_first:
        rest = span
        if cursor and stay.id > cursor[0]:
            continue
        if cursor and stay.id == cursor[0]:
            rest = Span(max(span.since, cursor[1]), span.until, span.step)
        own, more = periods(connection, stay, rest, limit - len(found), now)
        found += [(stay, period) for period in own]
        if more is not None:
            return found, (stay.id, more)
    return found, None


def by_time(
    connection: Connection,
    of: Sequence[Stay],
    span: Span,
    cursor: Cursor | None,
    limit: int,
    now: datetime,
    newest_first: bool,
) -> list[tuple[Stay, Period]]:
    """Returns the periods of these stays in order of time and stay, from `cursor` on."""
    found = []
    for stay in of:
        if newest_first:
            until = cursor[1] + span.step * (stay.id <= cursor[0]) if cursor else span.until
            rest = Span(span.since, min(span.until, until), span.step)
            own = _last_periods(connection, stay, rest, limit, now)
        else:
            since = cursor[1] + span.step * (stay.id < cursor[0]) if cursor else span.since
            rest = Span(max(span.since, since), span.until, span.step)
            own, _ = periods(connection, stay, rest, limit, now)
        found += [(stay, period) for period in own]
    found.sort(key=lambda pair: (pair[1].time, pair[0].id), reverse=newest_first)
    return found[:limit]


def _last_periods(
    connection: Connection, stay: Stay, span: Span, limit: int, now: datetime
) -> list[Period]:
    """Returns at least the last `limit` periods, by looking back twice as far each time."""
    last = (stay.discharged_at or now).timestamp()
    end = min(span.until, (last // span.step + 2) * span.step)
    steps = limit + 2
    found: list[Period] = []
    while len(found) < limit and end > span.since:
        start = max(end - steps * span.step, span.since)
        found += periods(connection, stay, Span(start, end, span.step), steps, now)[0]
        if periods(connection, stay, Span(span.since, start, span.step), 0, now)[1] is None:
            break
        end = start
        steps *= 2
    return found


def _first_second(
    connection: Connection, stay: Stay, start: float, span: Span, watched: Span
) -> int | None:
    """Returns the first second from `start` on that belongs to a row."""
    within = _within(stay, Span(start, span.until, 1))
    candidates = [connection.scalar(select(func.min(readings.c.second)).where(within))]
    if span.step > 1 and start < watched.until:
        for gap in gaps.overlapping(connection, stay.id, start, watched.until, limit=1):
            candidates.append(int(max(gap.since.timestamp(), start)))
    return min((second for second in candidates if second is not None), default=None)


def _within(stay: Stay, span: Span) -> ColumnElement[bool]:
    second = readings.c.second
    return (
        (readings.c.stay == stay.id)
        & (second >= int(span.since))
        & (second < math.ceil(span.until))
    )


def _buckets(connection: Connection, stay: Stay, page: Span, watched: Span) -> dict[int, _Bucket]:
    """Returns what is known of each period of a page, by its start divided by the step."""
    c = readings.c
    index = (c.second // literal_column(str(int(page.step)), c.second.type)).label("bucket")
    totals = select(
        index,
        func.count().label("seconds"),
        func.sum(SECONDS_SEEN).label("seconds_seen"),
        func.max(c.level).label("level"),
        func.avg(c.score).label("score"),
        func.max(c.vas).label("vas"),
        func.sum(c.frames).label("frames"),
        func.sum(c.scored).label("scored"),
    )
    buckets: dict[int, _Bucket] = defaultdict(_Bucket)
    poor = []
    for row in connection.execute(totals.where(_within(stay, page)).group_by(index)):
        buckets[row.bucket].totals = row
        if row.seconds_seen < LEAST_SHARE_SEEN * page.step:
            poor.append(row.bucket)

    # Only a period that may be hardly seen needs its reasons, so the others are not read twice.
    for within in _runs(poor, page):
        unscored = select(index, c.status, func.count()).where(_within(stay, within), c.scored == 0)
        for bucket, status, seconds in connection.execute(unscored.group_by(index, c.status)):
            buckets[bucket].unseen[status] += seconds

    if page.step > 1:
        past = Span(page.since, min(page.until, watched.until), page.step)
        for gap in gaps.overlapping(connection, stay.id, past.since, past.until):
            for bucket, overlap in _spread(gap, past):
                buckets[bucket].unseen[gap.reason] += overlap
    return buckets


def _runs(indexes: list[int], page: Span) -> list[Span]:
    """Returns a few spans within a page that cover these periods, joining those that are near."""
    runs: list[Span] = []
    for index in sorted(indexes):
        since = max(index * page.step, page.since)
        if runs and since - runs[-1].until < _JOIN_SECONDS:
            since = runs.pop().since
        runs.append(Span(since, min((index + 1) * page.step, page.until), page.step))
    return runs


def _spread(gap: Gap, span: Span) -> Iterator[tuple[int, float]]:
    """Yields each period that a gap reaches into, and for how many seconds."""
    start = max(gap.since.timestamp(), span.since)
    end = span.until
    if gap.until:
        end = min(end, gap.until.timestamp())
    while start < end:
        index = int(start // span.step)
        stop = min((index + 1) * span.step, end)
        yield index, stop - start
        start = stop


def _period(index: int, bucket: _Bucket, watched: Span) -> Period:
    start = index * watched.step
    time = datetime.fromtimestamp(start, UTC)
    totals = bucket.totals
    if totals is None:
        return _unseen_period(time, _main_reason(bucket), 0, 0, 0.0)

    # A period counts only as far as it lies within the stay and has passed.
    length = min(start + watched.step, watched.until) - max(start, watched.since)
    seconds_seen = float(totals.seconds_seen)
    share_seen = round(seconds_seen / max(length, totals.seconds), 4)
    saw_pain = bool(totals.level) and seconds_seen >= _ENOUGH_PAIN_SECONDS
    hardly_seen = watched.step > 1 and share_seen < LEAST_SHARE_SEEN and not saw_pain
    if not totals.scored or hardly_seen:
        missing = max(length - totals.seconds, 0)
        reason = _main_reason(bucket, mostly_missing=missing > totals.seconds)
        return _unseen_period(time, reason, totals.frames, totals.scored, share_seen)
    return Period(
        time=time,
        status=Status.OK,
        level=LEVELS[totals.level],
        score=round(totals.score, 4),
        vas=totals.vas,
        frames=totals.frames,
        scored=totals.scored,
        share_seen=share_seen,
    )


def _main_reason(bucket: _Bucket, mostly_missing: bool = False) -> str:
    """Returns the reason that accounts for most of the unseen time."""
    if bucket.unseen:
        return max(bucket.unseen, key=lambda reason: bucket.unseen[reason])
    # No whole second went unscored, and no break was long enough to be a gap.
    if mostly_missing:
        return Unwatched.NO_CAMERA
    return Status.NO_FACE


def _unseen_period(
    time: datetime, reason: str, frames: int, scored: int, share_seen: float
) -> Period:
    nothing = {"level": None, "score": None, "vas": None}
    counts = {"frames": frames, "scored": scored, "share_seen": share_seen}
    return Period.model_validate({"time": time, "status": reason, **nothing, **counts})
