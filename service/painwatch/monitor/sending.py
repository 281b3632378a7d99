"""Tells a camera what to send: no more pixels than are needed, and no more than its link carries.

The server decides this for every kind of camera, as it alone knows where the head is.
"""

import math
from typing import NamedTuple

from painmodels.crop import Box
from painmodels.people import Mark

_LARGEST_SIDE = 1920


class Setting(NamedTuple):
    """How a camera is to prepare its pictures."""

    side: int
    """The longer side, in pixels."""
    quality: int
    """Of the JPEG, from 1 to 100."""
    sharp: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom of the part that needs detail, in fractions of the picture."""
    coarse_side: int | None = None
    """Outside that part, the picture needs only the detail of one with this longer side."""


class _Step(NamedTuple):
    """One step of thrift. Each takes about two thirds of the bytes of the one before."""

    head_pixels: int
    coarse_head_pixels: int
    """The detail that a head of the patient's size has outside the sharp part."""
    least_side: int
    search_side: int
    quality: int


_STEPS = (
    _Step(144, 38, 400, 960, 70),
    _Step(128, 30, 352, 832, 55),
    _Step(104, 24, 320, 704, 48),
    _Step(84, 20, 288, 608, 44),
    _Step(68, 16, 256, 512, 40),
    _Step(56, 14, 224, 448, 32),
)
_BYTES_A_STEP = 2 / 3

_LEAST_RATE = 6.0
_AIMED_RATE = 7.0
_AMPLE_RATE = _AIMED_RATE / _BYTES_A_STEP
_MEASURING_SECONDS = 1.5
_FIRST_TRIAL_SECONDS = 10.0
_LONGEST_TRIAL_SECONDS = 640.0

_SHARP_HEADS = 2.1
_MOVED_HEADS = 0.25
_RESIZED_RATIO = 1.2
_LEAST_COARSE_SIDE = 200
# The detector looks at no larger picture than this.
_MOST_COARSE_SIDE = 704
_WORTH_BLURRING = 0.6

_LOST_SECONDS = 1.0
_FULL_VIEW_INTERVAL_SECONDS = 4.0
_FULL_VIEW_QUALITY = 40


class Link:
    """Finds the least thrift at which a link carries enough frames a second."""

    def __init__(self) -> None:
        self.step = 0
        self._start: tuple[float, int] | None = None
        """When the present measurement began, and the number of the frame then."""
        self._frames = 0
        self._is_settling = False
        self._changed_at = 0.0
        self._on_trial = False
        self._trial_seconds = _FIRST_TRIAL_SECONDS

    def arrive(self, number: int, at: float) -> None:
        """Counts a frame. A camera numbers the frames that it drops too, which leaves gaps."""
        if self._start is None:
            self._start = (at, number)
            return
        self._frames += 1
        start_at, start_number = self._start
        if at - start_at < _MEASURING_SECONDS:
            return
        if self._is_settling:
            self._is_settling = False  # Frames of the step before were still on their way.
        else:
            drops_frames = number - start_number > self._frames
            self._adjust(self._frames / (at - start_at), drops_frames, at)
        self._start = (at, number)
        self._frames = 0

    def _adjust(self, rate: float, drops_frames: bool, at: float) -> None:
        if drops_frames and rate < _LEAST_RATE:
            if self._on_trial:
                self._trial_seconds = min(4 * self._trial_seconds, _LONGEST_TRIAL_SECONDS)
            self._change(math.ceil(math.log(rate / _AIMED_RATE, _BYTES_A_STEP)), at)
        elif self.step > 0 and at - self._changed_at >= self._trial_seconds:
            if self._on_trial:
                self._trial_seconds = _FIRST_TRIAL_SECONDS
            if not drops_frames or rate >= _AMPLE_RATE:
                self._change(-1, at)

    def _change(self, steps: int, at: float) -> None:
        self.step = min(self.step + steps, len(_STEPS) - 1)
        self._on_trial = steps < 0
        self._changed_at = at
        self._is_settling = True


class Sending:
    """What one connected camera has been told. Boxes are in widths of the picture."""

    def __init__(self) -> None:
        self._link = Link()
        self._size: tuple[int, int] | None = None
        self._head: Box | None = None
        self._head_has_moved = False
        self._full_view_due = -math.inf
        self._told: Setting | None = None

    @property
    def is_wanted(self) -> bool:
        """Whether the camera has asked to be told, by giving its size."""
        return self._size is not None

    def arrive(self, number: int, size: tuple[int, int], at: float) -> None:
        """Notes a frame of a camera whose own picture has this width and height."""
        self._link.arrive(number, at)
        if size != self._size:
            self._size = size
            self._head = None

    def instructions(self, head: Mark | None, at: float) -> dict[str, object]:
        """Returns what to add to a reading, given its head. It is empty unless there is news."""
        assert self._size is not None
        if head:
            self._full_view_due = at + _LOST_SECONDS
            self._head_has_moved = head.has_moved
            if self._head is None or _has_left(self._head, head.place):
                self._head = head.place
        told: dict[str, object] = {}
        full_side = min(max(self._size), _LARGEST_SIDE)
        setting = self._setting(self._size, full_side)
        if setting != self._told:
            self._told = setting
            told["send"] = setting._asdict()
        # While no face shows, it may be one that is too small for the present setting.
        hides_detail = setting.side < full_side or setting.sharp is not None
        if hides_detail and at >= self._full_view_due:
            self._full_view_due = at + _FULL_VIEW_INTERVAL_SECONDS
            told["send_once"] = Setting(full_side, _FULL_VIEW_QUALITY)._asdict()
        return told

    def _setting(self, size: tuple[int, int], full_side: int) -> Setting:
        step = _STEPS[self._link.step]
        if self._head is None:
            return Setting(min(step.search_side, full_side), step.quality)
        width, height = size
        sides_a_head = max(size) / (self._head.side * width)
        side = min(max(round(step.head_pixels * sides_a_head), step.least_side), full_side)
        coarse_side = round(step.coarse_head_pixels * sides_a_head)
        coarse_side = min(max(coarse_side, _LEAST_COARSE_SIDE), _MOST_COARSE_SIDE)
        if not self._head_has_moved:
            # It may be a large poster's, and then the patient's smaller one must not be lost.
            coarse_side = max(coarse_side, min(full_side // 2, step.search_side))
            side = max(side, coarse_side)
        if coarse_side > _WORTH_BLURRING * side:
            return Setting(side, step.quality)
        return Setting(side, step.quality, _around(self._head, width / height), coarse_side)


def _has_left(before: Box, now: Box) -> bool:
    is_resized = max(before.side, now.side) > _RESIZED_RATIO * min(before.side, now.side)
    return is_resized or before.distance(now) > _MOVED_HEADS


def _around(head: Box, aspect: float) -> tuple[float, float, float, float]:
    reach = head.side * _SHARP_HEADS / 2
    return (
        round(max(head.x - reach, 0), 3),
        round(max((head.y - reach) * aspect, 0), 3),
        round(min(head.x + reach, 1), 3),
        round(min((head.y + reach) * aspect, 1), 3),
    )
