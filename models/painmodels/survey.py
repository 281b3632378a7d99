"""Decides when a picture is searched for other faces beside the one that is followed."""

import math
from itertools import cycle

from painmodels.crop import Box
from painmodels.detector import ALL_TURNS, SMALLEST_HEAD, Reach
from painmodels.people import People
from painmodels.scene import MOVEMENT_GREY_LEVELS, Scene

_INTERVAL_SECONDS = 1.5
_DOUBTFUL_INTERVAL_SECONDS = 0.7
_EAGER_INTERVAL_SECONDS = 0.3
_FULL_INTERVAL_SECONDS = 4.0
_ARRIVAL_SHARE = 0.01
# Beside a large head in a large picture, a survey leaves out the heads that are far smaller.
_SMALLEST_RIVAL_SHARE = 1 / 5
_FULLY_SURVEYED_SIDE = 640
# Visitors stand or sit, so every other survey is upright.
_TURNS = (0, 1, 0, 3, 0, 2)


class SurveySchedule:
    """One camera's surveys: a quarter turn now and then, and all four when the room changes."""

    def __init__(self, people: People) -> None:
        self._people = people
        self._turns = cycle(_TURNS)
        self._surveyed_at = -math.inf
        self._fully_surveyed: Scene | None = None
        self._fully_surveyed_at = -math.inf

    def turns_due(self, scene: Scene, head: Box, at: float) -> tuple[int, ...]:
        """Returns the quarter turns at which this picture is to be surveyed, if any."""
        if self._somebody_may_have_come(scene, head, at):
            return ALL_TURNS
        interval_seconds = _INTERVAL_SECONDS
        if self._people.is_in_doubt:
            interval_seconds = _DOUBTFUL_INTERVAL_SECONDS
        if at - self._surveyed_at < interval_seconds:
            return ()
        return tuple({next(self._turns), *self._people.turns_of_others(at)})

    def note_survey(self, turns: tuple[int, ...], scene: Scene, at: float) -> None:
        """Notes that this picture is searched at these turns."""
        self._surveyed_at = at
        if turns == ALL_TURNS:
            self._fully_surveyed = scene
            self._fully_surveyed_at = at

    def _somebody_may_have_come(self, scene: Scene, head: Box, at: float) -> bool:
        """A newcomer matters at once if the followed face may be a picture."""
        if self._fully_surveyed is None:
            return True
        interval_seconds = _FULL_INTERVAL_SECONDS
        if self._people.may_be_picture and not self._people.is_in_doubt:
            interval_seconds = _EAGER_INTERVAL_SECONDS
        if at - self._fully_surveyed_at < interval_seconds:
            return False
        changed_share = scene.changed_share(self._fully_surveyed, MOVEMENT_GREY_LEVELS, head)
        return changed_share >= _ARRIVAL_SHARE


def reach_beside(head: Box, scene: Scene) -> Reach:
    """Returns which heads a survey must find beside the patient's.

    A glance will not do: a nurse whom it misses can pass for the patient whose face she covers.
    """
    in_a_small_picture = SMALLEST_HEAD * max(scene.shape) / _FULLY_SURVEYED_SIDE
    return Reach(max(min(head.side * _SMALLEST_RIVAL_SHARE, in_a_small_picture), SMALLEST_HEAD))
