"""Decides when a picture is searched for a face that is lost, and at which quarter turns.

A whole search costs as much as several scored frames. So a bed has a few in reserve, for a face
that has only just gone. After those, the four turns are searched one by one over `ROUND_SECONDS`.
"""

import math
from itertools import cycle

from painmodels.detector import ALL_TURNS, GLANCE, USUAL, Reach
from painmodels.scene import MOVEMENT_GREY_LEVELS, Scene

ROUND_SECONDS = 0.75
"""Each turn is searched this often, so that a face which appears is scored within a second."""

_FIRST_RESERVE = 3
_MOST_RESERVE = 6
_FOLLOWED_SECONDS_A_SEARCH = 2.0
_EAGER_INTERVAL_SECONDS = 0.08
_LONG_LOST_SECONDS = 3.0
# Five, which no number of turns divides, so that each turn has its share of the usual reach.
_REACHES = (GLANCE, GLANCE, GLANCE, GLANCE, USUAL)


class SearchSchedule:
    """One camera's budget for searching. A `thorough` one searches each picture that changed."""

    def __init__(self, thorough: bool = False) -> None:
        self._thorough = thorough
        self._reserve = float(_FIRST_RESERVE)
        self._followed_at = -math.inf
        self._searched: Scene | None = None
        """The last picture that was searched at all turns, while the face has been lost."""
        self._searched_at = -math.inf
        self._due_at = dict.fromkeys(ALL_TURNS, -math.inf)
        self._reaches = cycle(_REACHES)

    def note_followed(self, at: float) -> None:
        """Notes that the patient was found in this picture, which earns searches for later."""
        if self._searched is None:
            earned = min(at - self._followed_at, 1.0) / _FOLLOWED_SECONDS_A_SEARCH
            self._reserve = min(self._reserve + earned, _MOST_RESERVE)
        self._followed_at = at
        self._searched = None

    def can_skip(self, scene: Scene, at: float) -> bool:
        """Whether the face has been lost for so long that not even its last place need be tried."""
        if self._thorough or at - self._followed_at <= _LONG_LOST_SECONDS:
            return False
        return not self.turns_due(scene, at)

    def turns_due(self, scene: Scene, at: float) -> tuple[int, ...]:
        """Returns the quarter turns at which this picture is to be searched, if any."""
        last = self._searched
        # A camera sends a larger picture now and then, in which a small head may show.
        if last is None or max(scene.shape) > max(last.shape):
            return ALL_TURNS
        if self._may_be_eager(at) and scene.changed_share(last, MOVEMENT_GREY_LEVELS) > 0:
            return ALL_TURNS
        return tuple(turn for turn in ALL_TURNS if self._due_at[turn] <= at)

    def reach_for(self, turns: tuple[int, ...]) -> Reach:
        """Returns how closely to search now. Most searches of single turns are only glances."""
        if turns == ALL_TURNS or self._thorough:
            return USUAL
        return next(self._reaches)

    def note_search(self, turns: tuple[int, ...], scene: Scene, at: float, saw_faces: bool) -> None:
        """Notes a search that did not find the patient."""
        if turns != ALL_TURNS:
            self._due_at |= dict.fromkeys(turns, at + ROUND_SECONDS)
            return
        if at < max(self._due_at.values()):
            self._reserve = max(self._reserve - 1, 0)
        self._searched = scene
        self._searched_at = at
        for turn in ALL_TURNS:
            # Who is who can only be decided from all the faces of one picture.
            share = 1 if saw_faces else (turn + 1) / len(ALL_TURNS)
            self._due_at[turn] = at + share * ROUND_SECONDS

    def _may_be_eager(self, at: float) -> bool:
        if self._thorough:
            return True
        return self._reserve >= 1 and at - self._searched_at >= _EAGER_INTERVAL_SECONDS
