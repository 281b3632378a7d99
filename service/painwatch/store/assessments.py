"""Finds what nurses have entered."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    String,
    bindparam,
    cast,
    false,
    or_,
    select,
    tuple_,
)

from painwatch.core.assessment import Assessment, Scale, standing_scores
from painwatch.store.credentials import Credential
from painwatch.store.tables import assessments, stays
from painwatch.times import MAX_EPOCH_SECONDS, from_seconds

# Far more than the time between a score and one that corrects it.
_NEARBY = timedelta(minutes=30)
# Only scores, and entries that take one back, decide which scores stand.
_ABOUT_SCORES = (
    select(assessments)
    .where(assessments.c.stay == bindparam("stay"))
    .where(assessments.c.scale.is_not(None) | (cast(assessments.c.clears, String) != "[]"))
    .order_by(assessments.c.id)
)


@dataclass(frozen=True)
class ScoreSearch:
    """Which scores to list. None lets any through, and times are in seconds since 1970."""

    patients: Collection[str] | None
    authors: Collection[str] | None
    bedside_scales: Collection[Scale]
    alarm_scales: Collection[Scale]
    """For the scores that are about an alarm."""
    values: Collection[int]
    since: float
    until: float
    order: Literal["latest_entry", "oldest", "newest"]


def _find(connection: Connection, *where: ColumnElement[bool]) -> list[Assessment]:
    query = select(assessments).where(*where).order_by(assessments.c.id)
    return [Assessment(**row) for row in connection.execute(query).mappings()]


def of_alarm(connection: Connection, alarm: int) -> list[Assessment]:
    """Returns an alarm's entries in the order that they were made."""
    return _find(connection, assessments.c.alarm == alarm)


def standing_scores_of(connection: Connection, stay: int) -> list[Assessment]:
    """Returns a stay's scores that were neither corrected nor taken back, in order of time."""
    result = connection.execute(_ABOUT_SCORES, {"stay": stay})
    names = list(result.keys())
    return standing_scores([Assessment(**dict(zip(names, row, strict=True))) for row in result])


def between(connection: Connection, stay: int, start: float, end: float) -> list[Assessment]:
    """Returns a stay's entries from `start` to before `end`, in seconds since 1970."""
    time = assessments.c.time
    within = (time >= from_seconds(start)) & (time < from_seconds(end))
    return _find(connection, assessments.c.stay == stay, within)


def of_stay(connection: Connection, stay: int, before: int | None, limit: int) -> list[Assessment]:
    """Returns a stay's entries with an id below `before`, newest first."""
    query = select(assessments).where(assessments.c.stay == stay)
    if before is not None:
        query = query.where(assessments.c.id < before)
    query = query.order_by(assessments.c.id.desc()).limit(limit)
    return [Assessment(**row) for row in connection.execute(query).mappings()]


def score(connection: Connection, viewer: Credential, id: int) -> Assessment | None:
    """Returns an entry that has a score, if `viewer` may see its stay."""
    found = _find(
        connection, assessments.c.id == id, assessments.c.scale.is_not(None), _is_seen_by(viewer)
    )
    return found[0] if found else None


def search_scores(
    connection: Connection,
    viewer: Credential,
    asked: ScoreSearch,
    start: tuple[datetime, int] | None,
    limit: int,
) -> list[Assessment]:
    """Returns the scores of the stays that `viewer` may see, from a time and an id on."""
    c = assessments.c
    # Whether there is an alarm says too little for the index on it to help.
    is_bedside = (c.alarm + 0).is_(None)
    scales = ((is_bedside, asked.bedside_scales), (~is_bedside, asked.alarm_scales))
    query = select(assessments).limit(limit)
    query = query.where(
        or_(false(), *(where & c.scale.in_(own) for where, own in scales if own)),
        c.score.in_(asked.values),
        _is_seen_by(viewer),
    )
    if asked.since > 0:
        query = query.where(c.time >= from_seconds(asked.since))
    if asked.until < MAX_EPOCH_SECONDS:
        query = query.where(c.time < from_seconds(asked.until))
    if asked.patients is not None:
        theirs = select(stays.c.id).where(stays.c.patient.in_(asked.patients))
        query = query.where(c.stay.in_(theirs))
    if asked.authors is not None:
        query = query.where(c.by.in_(asked.authors))

    place = tuple_(c.time, c.id)
    match asked.order:
        case "latest_entry":
            query = query.order_by(c.id.desc())
            rest = start and c.id <= start[1]
        case "oldest":
            query = query.order_by(c.time, c.id)
            rest = start and place >= start
        case "newest":
            query = query.order_by(c.time.desc(), c.id.desc())
            rest = start and place <= start
    if rest is not None:
        query = query.where(rest)
    return [Assessment(**row) for row in connection.execute(query).mappings()]


def standing_among(connection: Connection, scores: Sequence[Assessment]) -> list[Assessment]:
    """Returns those of these scores that stand. It reads only the entries that could fell one."""
    if not scores:
        return []
    c = assessments.c
    times = [each.time for each in scores]
    is_near = c.time.between(min(times) - _NEARBY, max(times) + _NEARBY)
    is_on_same_alarm = c.alarm.in_({each.alarm for each in scores if each.alarm})
    entries = _find(
        connection,
        c.stay.in_({each.stay for each in scores}),
        c.by.in_({each.by for each in scores}),
        is_near | is_on_same_alarm,
    )
    by_stay = defaultdict(list)
    for entry in entries:
        by_stay[entry.stay].append(entry)
    standing = {entry.id for own in by_stay.values() for entry in standing_scores(own)}
    return [each for each in scores if each.id in standing]


def _is_seen_by(viewer: Credential) -> ColumnElement[bool]:
    """Returns the condition that an entry has a stay, in one of the viewer's wards."""
    stay = select(stays.c.id).where(stays.c.id == assessments.c.stay)
    if viewer.wards:
        stay = stay.where(stays.c.ward.in_(viewer.wards))
    return stay.exists()
