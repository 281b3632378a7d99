"""Keeps each frame's margin of pain, so that alarms can be replayed under other limits.

A second's mean would lose a short grimace, and every frame of a stay would be too much. So all
the frames of a second are kept if any of them could count under some setting, or if the face is
lost soon after such a frame. The other seconds are replayed as calm.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from painwatch.core.grading import Grade, sensitivity_odds
from painwatch.core.limits import Limits

LOWEST_REPLAYED_VAS = 3
UNSEEN = -1
NO_VAS = 255

FRAME = np.dtype(
    [
        ("offset", "<f2"),  # Its time, from the start of its second.
        ("passed", "<f4"),  # Since the frame before, on the bed's clock.
        ("evidence", "<f2"),  # At the usual sensitivity, like the strength.
        ("strength", "<f2"),
        ("doubt", "<f2"),
        ("rank", "i1"),  # Of its level if it counts as pain, or UNSEEN.
        ("vas_tenths", "u1"),  # Or NO_VAS.
        ("has_rest", "?"),
    ]
)
Frames = NDArray[np.void]

_LEAST_EVIDENCE = -sensitivity_odds(1)
# Evidence goes at another speed while the face is not seen, and some may be left for this long.
_EVIDENCE_LASTS_SECONDS = 60.0


class Weighed(NamedTuple):
    """What the pain rules made of one frame."""

    passed: float
    grade: Grade | None
    vas: float | None
    doubt: float


class Margins(NamedTuple):
    """The frames of one second, and the limits that were in force."""

    frames: Frames
    limits: Limits


def of_second(weighed: Sequence[Weighed], offsets: Sequence[float], limits: Limits) -> Margins:
    """Returns the margins of a second's frames."""
    rows = [_row(each, offset) for each, offset in zip(weighed, offsets, strict=True)]
    return Margins(np.array(rows, FRAME), limits)


def could_count(weighed: Weighed, limits: Limits) -> bool:
    """Whether a frame is a sign of pain under any setting that can be replayed."""
    grade = weighed.grade
    if grade is None:
        return False
    if grade.level_if_pain.rank and grade.usual_evidence > _LEAST_EVIDENCE:
        return True
    lowest_vas = min(limits.vas_threshold or LOWEST_REPLAYED_VAS, LOWEST_REPLAYED_VAS)
    return grade.has_rest and (weighed.vas or 0) >= lowest_vas


def is_kept(weighed: Weighed, since_could_count: float) -> bool:
    """Whether a replay needs a frame, which is so many seconds after the last that could count."""
    if weighed.grade is None:
        return since_could_count < _EVIDENCE_LASTS_SECONDS
    return since_could_count == 0


def _row(weighed: Weighed, offset: float) -> tuple[float, ...]:
    grade = weighed.grade
    if grade is None:
        return offset, weighed.passed, 0, 0, 0, UNSEEN, NO_VAS, False
    vas_tenths = NO_VAS
    if weighed.vas is not None:
        vas_tenths = round(10 * weighed.vas)
    return (
        offset,
        weighed.passed,
        grade.usual_evidence,
        grade.strength - grade.shift,
        weighed.doubt,
        grade.level_if_pain.rank,
        vas_tenths,
        grade.has_rest,
    )
