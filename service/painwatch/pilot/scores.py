"""Pairs each of the nurses' scores with what Painwatch made of the minutes before it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from painwatch.core.assessment import Scale
from painwatch.core.replay import Spell
from painwatch.store import assessments, estimates
from painwatch.store.database import Connection
from painwatch.store.placements import Placement

WINDOW_SECONDS = 300
"""A nurse observes for some minutes, and then enters the score."""
LEAST_SECONDS = 30
"""With fewer seconds of VAS in its window, a score has no estimate."""


class Paired(NamedTuple):
    """A nurse's score, and the mean VAS of its window."""

    patient: int
    time: float
    scale: Scale
    score: int
    blind: bool
    vas: float | None

    @property
    def in_pain(self) -> bool:
        """Whether the score reaches its scale's usual cut-off."""
        return self.score >= self.scale.cut_off

    @property
    def window(self) -> Spell:
        """The time that the score is about."""
        return Spell(self.time - WINDOW_SECONDS, self.time)


def of_placement(connection: Connection, placement: Placement) -> list[Paired]:
    """Returns the scores that stand in a placement, in order of time."""
    entries = assessments.standing_scores_of(connection, placement.stay)
    own = [entry for entry in entries if placement.owns(entry.time.timestamp())]
    ends = [math.ceil(entry.time.timestamp()) for entry in own]
    found = estimates.vas_before(connection, placement.stay, ends, WINDOW_SECONDS)
    paired = []
    for entry, end in zip(own, ends, strict=True):
        assert entry.scale is not None and entry.score is not None
        seconds, vas = found[end]
        # Rounded, so that the order in which a database adds up cannot break a tie.
        vas = round(vas, 4) if vas is not None and seconds >= LEAST_SECONDS else None
        time = entry.time.timestamp()
        paired.append(Paired(placement.patient, time, entry.scale, entry.score, entry.blind, vas))
    return paired


def overlaps(spells: Sequence[Spell], time: Spell) -> bool:
    """Whether any of these spells, which follow one another, reaches into that time."""
    begun = bisect_right(spells, time.end, key=lambda spell: spell.start)
    return begun > 0 and spells[begun - 1].end >= time.start
