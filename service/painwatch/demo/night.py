"""Makes up a night's history for the demo's beds. No camera or model had any part in it."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from painmodels.labels import LEVELS, Level
from painmodels.observation import Status
from painwatch.core import actions, findings
from painwatch.core.alarm import Cause, EndReason
from painwatch.core.assessment import Assessment, Scale
from painwatch.core.bed import Bed, PauseReason
from painwatch.core.charting import Intervention
from painwatch.core.reading import Unwatched
from painwatch.core.seconds import Second
from painwatch.store import beds, care, entries, readings
from painwatch.store.credentials import Credential, Role
from painwatch.store.database import Connection

HOURS = 8
_BUNDLE = "made-up"
_NURSE = Credential(name="Made-up nurse", role=Role.NURSE)
_VAS = {Level.LOW: 3.2, Level.MODERATE: 5.4, Level.SEVERE: 7.6}
_SIGNS = {"AU4": 0.62, "AU7": 0.48, "AU6": 0.35}
_ANSWERED_AFTER = timedelta(seconds=70)


@dataclass(frozen=True)
class Spell:
    """Something that began so many minutes ago, and lasted for a while."""

    minutes_ago: int
    minutes: int
    what: Level | Status | Unwatched
    note: str | None = None


@dataclass(frozen=True)
class Score:
    """A nurse's score at the bedside."""

    minutes_ago: int
    scale: Scale
    score: int


@dataclass(frozen=True)
class Done:
    """An intervention, and after how many minutes it asks for a score."""

    minutes_ago: int
    what: str
    reassess_minutes: int | None = 30


Happening = Spell | Score | Done


def write(
    connection: Connection,
    name: str,
    patient: str,
    night: Sequence[Happening],
    end: datetime,
    picture: bytes | None,
) -> None:
    """Admits a patient at the start of the night, and stores all that has happened since.

    Each pain alarm gets `picture` as its face.
    """
    start = end - timedelta(hours=HOURS)
    bed = care.act(connection, _NURSE, name, None, actions.Admit(start, patient), {})
    assert bed.stay_id is not None
    for happening in sorted(night, key=lambda each: -each.minutes_ago):
        time = end - timedelta(minutes=happening.minutes_ago)
        match happening:
            case Spell():
                _spell(connection, bed, happening, time, picture)
            case Score():
                _score(connection, bed, happening, time)
            case Done():
                _intervene(connection, bed, happening, time)
    spells = [each for each in night if isinstance(each, Spell)]
    readings.add(connection, _seconds(bed.stay_id, spells, int(end.timestamp())))


def _spell(
    connection: Connection, bed: Bed, spell: Spell, since: datetime, picture: bytes | None
) -> None:
    until = since + timedelta(minutes=spell.minutes)
    if isinstance(spell.what, Level):
        _pain(connection, bed, spell.what, since, until, spell.note, picture)
    elif spell.what is Unwatched.PAUSED:
        reason: PauseReason = "away" if spell.minutes > 60 else "washing"
        pause = actions.BeginPause(since, _NURSE.name, reason, spell.minutes)
        care.act(connection, _NURSE, bed.name, None, pause, {})
    else:
        _fault(connection, bed.name, spell.what, since, until)


def _score(connection: Connection, bed: Bed, score: Score, time: datetime) -> None:
    entry = Assessment(
        by=_NURSE.name, time=time, recorded_at=time, scale=score.scale, score=score.score
    )
    entries.assess(connection, _NURSE, bed.name, bed.stay_id, entry)


def _intervene(connection: Connection, bed: Bed, done: Done, time: datetime) -> None:
    entry = Intervention(
        by=_NURSE.name,
        time=time,
        recorded_at=time,
        what=done.what,
        reassess_minutes=done.reassess_minutes,
    )
    entries.intervene(connection, _NURSE, bed.name, bed.stay_id, entry)


def _find(
    connection: Connection, name: str, *found: findings.Finding, picture: bytes | None = None
) -> int | None:
    """Stores findings, and returns the id of the bed's newest open alarm."""
    bed = beds.load(connection, name)
    assert bed is not None
    for finding in found:
        bed = beds.apply(connection, bed, finding, picture).bed
    return bed.alarms[-1].id if bed.alarms else None


def _pain(
    connection: Connection,
    bed: Bed,
    level: Level,
    since: datetime,
    until: datetime,
    note: str | None,
    picture: bytes | None,
) -> None:
    frame = findings.PainFrame(uuid.uuid4().hex, _BUNDLE, 0, Cause.PAIN, level, _SIGNS)
    id = _find(
        connection,
        bed.name,
        findings.Pain(since, frame, level, level, _VAS[level]),
        picture=picture,
    )
    assert id is not None
    if not bed.in_shadow:
        _answer(connection, id, level, since + _ANSWERED_AFTER, note)
    _find(connection, bed.name, findings.PainOver(until, EndReason.RELAXED, Level.NONE))


def _answer(
    connection: Connection, id: int, level: Level, time: datetime, note: str | None
) -> None:
    found = Assessment(
        by=_NURSE.name,
        time=time,
        recorded_at=time,
        scale=Scale.NRS,
        score=round(_VAS[level]),
        verdict="true_alarm",
        note=note,
    )
    care.acknowledge(connection, _NURSE, id, found)


def _fault(
    connection: Connection, name: str, what: Status | Unwatched, since: datetime, until: datetime
) -> None:
    cause = Cause.FACE_OUT_OF_SIGHT
    if isinstance(what, Unwatched):
        cause = Cause.CAMERA_LOST
        _find(connection, name, findings.Coverage(since, what), findings.Coverage(until, None))
    fault = findings.Fault(since + timedelta(minutes=1), cause, uuid.uuid4().hex, _BUNDLE)
    _find(connection, name, fault, findings.FaultOver(until, cause))


def _seconds(stay: int, spells: Sequence[Spell], end: int) -> list[Second]:
    rng = Random(stay)
    by_minute = {s.minutes_ago - passed: s.what for s in spells for passed in range(s.minutes)}
    seconds = []
    vas = 0.5
    for ago in range(HOURS * 3600, 0, -1):
        what = by_minute.get(math.ceil(ago / 60), Level.NONE)
        if isinstance(what, Status):
            seconds.append(Second(stay, end - ago, what, 10))
        elif isinstance(what, Level):
            aim = _VAS.get(what, 0.7 + 0.4 * math.sin(ago / 1500 + stay))
            vas = max(vas + (aim - vas) / 25 + rng.gauss(0, 0.04), 0)
            score = 0.05 if what is Level.NONE else 0.9
            level = LEVELS.index(what)
            seconds.append(Second(stay, end - ago, Status.OK, 10, 10, level, score, round(vas, 1)))
    return seconds
