"""Replays one placement under each setting, and holds its episodes against the nurses' word."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from painmodels.arrays import Array
from painwatch.core.fit import MEMORY_SECONDS
from painwatch.core.replay import Replay, Spell
from painwatch.pilot import scores
from painwatch.pilot.scores import LEAST_SECONDS, WINDOW_SECONDS, Paired, overlaps
from painwatch.store import margins, placements, readings
from painwatch.store.database import HISTORY_STATEMENT_SECONDS, Connection, Database
from painwatch.store.placements import Placement

Changes = Mapping[str, object]

TOLERANCE_SECONDS = 2.0
"""A replayed episode is the one that was raised if they begin no further apart."""

# An episode that is going on at the start of the range is not a new one, so the replay runs up.
_RUN_UP_SECONDS = 3600


class Counts(NamedTuple):
    """Moments that nurses have spoken of, or those of them in which an episode was going on."""

    confirmed_pain: int
    """The scores in pain, and the true alarms that no such score is about."""
    scores_in_pain: int
    calm_scores: int
    true_alarms: int
    false_alarms: int


@dataclass(frozen=True)
class Replayed:
    """What one placement gives. The first setting is the one that changes nothing."""

    patient: int
    seconds: float
    moments: Counts
    alarms: list[int]
    """For each setting, like `alarmed`."""
    alarmed: list[Counts]
    raised: int
    """The episodes that were really raised."""
    matched: int
    lessons: list[tuple[Paired, Array]]
    """Each score that has an estimate, with the cues that a fit would have had for it."""


def replay(
    database: Database, placement: Placement, settings: Sequence[Changes], bundle: str
) -> Replayed | None:
    """Returns None for a placement that has no stored features."""
    with database.read(HISTORY_STATEMENT_SECONDS) as connection:
        first = readings.first_with_cues(connection, placement.stay)
        if first is None or first >= placement.until:
            return None
        if first - placement.since > WINDOW_SECONDS:
            # The earlier ones have expired, or the face was not seen until then.
            placement = replace(placement, since=first, owns_from=first)
        paired = scores.of_placement(connection, placement)
        paired = [score for score in paired if score.vas is not None]
        raised, first_of_alarm = placements.spells_of(connection, placement.stay)
        moments = _moments(connection, placement, paired, first_of_alarm)
        lessons = _lessons(connection, placement.stay, paired, bundle)

    episodes = _episodes(database, placement, settings)
    starts = [_starts(each, placement) for each in episodes]
    raised_starts = _starts(raised, placement)
    return Replayed(
        patient=placement.patient,
        seconds=placement.until - placement.since,
        moments=Counts(*map(len, moments)),
        alarms=[len(each) for each in starts],
        alarmed=[_alarmed(moments, each) for each in episodes],
        raised=len(raised_starts),
        matched=_matched(raised_starts, starts[0]),
        lessons=lessons,
    )


def _episodes(
    database: Database, placement: Placement, settings: Sequence[Changes]
) -> list[list[Spell]]:
    """Reads the margins once, a page at a time, and returns each setting's episodes."""
    replays = [Replay(changes) for changes in settings]
    start: int | None = int(placement.owns_from) - _RUN_UP_SECONDS
    end = math.ceil(placement.owns_until)
    after = 0.0
    while start is not None:
        with database.read(HISTORY_STATEMENT_SECONDS) as connection:
            stretches, start = margins.page(connection, placement.stay, start, end, after)
        for stretch in stretches:
            after = stretch.times.item(-1)
            for each in replays:
                each.add(stretch)
    return [each.episodes for each in replays]


def _moments(
    connection: Connection,
    placement: Placement,
    paired: Sequence[Paired],
    first_of_alarm: Mapping[int, Spell],
) -> list[list[Spell]]:
    """Returns the times that nurses have spoken of, in the order of the fields of `Counts`."""
    in_pain = [score.window for score in paired if score.in_pain]
    calm = [score.window for score in paired if not score.in_pain]
    judged: dict[str | None, list[Spell]] = {"true_alarm": [], "false_alarm": [], None: []}
    for alarm in placements.alarms_of(connection, placement):
        if alarm.id in first_of_alarm:
            judged[alarm.verdict].append(first_of_alarm[alarm.id])
    unscored = [spell for spell in judged["true_alarm"] if not overlaps(in_pain, spell)]
    return [in_pain + unscored, in_pain, calm, judged["true_alarm"], judged["false_alarm"]]


def _alarmed(moments: Sequence[Sequence[Spell]], episodes: Sequence[Spell]) -> Counts:
    return Counts(*(sum(overlaps(episodes, time) for time in kind) for kind in moments))


def _starts(episodes: Sequence[Spell], placement: Placement) -> list[float]:
    return [episode.start for episode in episodes if placement.owns(episode.start)]


def _matched(raised: Sequence[float], replayed: Sequence[float]) -> int:
    """Counts the pairs of starts that agree. No start is in two pairs."""
    waiting = list(reversed(replayed))
    count = 0
    for start in raised:
        while waiting and waiting[-1] < start - TOLERANCE_SECONDS:
            waiting.pop()
        if waiting and waiting[-1] <= start + TOLERANCE_SECONDS:
            waiting.pop()
            count += 1
    return count


def _lessons(
    connection: Connection, stay: int, paired: Sequence[Paired], bundle: str
) -> list[tuple[Paired, Array]]:
    lessons = []
    for score in paired:
        end = math.ceil(score.time)
        seconds, cues = readings.cues_between(connection, stay, bundle, end - WINDOW_SECONDS, end)
        if len(seconds) >= LEAST_SECONDS:
            weights = np.exp((np.array(seconds) - end) / MEMORY_SECONDS)
            lessons.append((score, np.average(cues, axis=0, weights=weights)))
    return lessons
