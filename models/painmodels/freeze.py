"""Notices a camera that repeats one picture, even under a codec's noise and a running clock."""

import cv2
import numpy as np

from painmodels.arrays import Array
from painmodels.faces import Face
from painmodels.motion import Pose, shift_share, smoothed
from painmodels.picture import Picture
from painmodels.scene import Scene

FROZEN_AFTER = 8.0
"""Seconds without a sign of life, which is longer than a sleeper's breath."""

# After a sign of life, none is looked for during this time.
_REST_SECONDS = 1.0
_WARY_SECONDS = 0.9
_MOVEMENT_INTERVAL_SECONDS = 0.45
_LONGEST_STEP_SECONDS = 0.5

_NOISY_SHARE = 0.04
_NOISY_CORRELATION = -0.28
_NOISY_FRAMES = 4
# A codec that wavers between two qualities takes each change back exactly.
_WAVERING_CORRELATION = -0.85
_PLAINLY_NOISY_SHARE = 0.55
_PLAINLY_NOISY_CORRELATION = -0.4
_REPEATED_FRAME_SECONDS = 0.22

_WORKING_SIZE = (320, 240)
_TILES = (16, 12)
# High, because in one of so many small tiles a codec's errors can look like a shift by chance.
_TILE_SHIFT_SHARE = 0.8
_CHANGED_GREY_LEVELS = 16
# Of the thumbnail's 24. Two lines of text, such as a clock and a name, fill no more.
_TEXT_ROWS = 6
_MOST_SIZES = 4


class _Reference:
    """A picture from early in a still spell."""

    def __init__(self, picture: Picture, scene: Scene, face: Face, seconds: float) -> None:
        self._thumbnail = scene.thumbnail
        self._pixels = _working_copy(picture)
        self._pose = Pose.of(face, picture)
        self._compared_at = seconds

    def differs_from(self, picture: Picture, scene: Scene, face: Face, seconds: float) -> bool:
        """Whether the room has changed, or the face or anything else in it has moved."""
        changed = cv2.absdiff(scene.thumbnail, self._thumbnail) > _CHANGED_GREY_LEVELS
        if changed.any(1).sum() > _TEXT_ROWS:
            return True
        if self._pose.has_moved(face, picture):
            return True
        if seconds - self._compared_at < _MOVEMENT_INTERVAL_SECONDS:
            return False
        self._compared_at = seconds
        return shift_share(self._pixels, _working_copy(picture), _TILES) >= _TILE_SHIFT_SHARE


class Freeze:
    """Watches one camera's pictures for signs of life: a sensor's noise, or any movement."""

    def __init__(self) -> None:
        self._scenes: list[Scene] = []
        """The last three that differed."""
        self._changed_at = 0.0
        self._seen_at = 0.0
        self._still_seconds = 0.0
        self._noisy_frames = 0
        self._references: dict[object, _Reference] = {}

    @property
    def is_wary(self) -> bool:
        """Whether signs of life are overdue, so that the faintest must not be averaged away."""
        return self._still_seconds >= _WARY_SECONDS

    def repeats_exactly(self, scene: Scene, at: float) -> bool:
        """Takes each picture in turn, and says whether no pixel has changed for too long."""
        if not self._scenes or not np.array_equal(scene.sample, self._scenes[-1].sample):
            self._scenes = [*self._scenes[-2:], scene]
            self._changed_at = at
        return at - self._changed_at >= FROZEN_AFTER

    def is_lifeless(self, picture: Picture, scene: Scene, face: Face, at: float) -> bool:
        """Says whether a picture with a face has shown neither noise nor movement for too long.

        It is not asked of an empty bed, which under a denoising camera shows neither.
        """
        self._still_seconds += min(at - self._seen_at, _LONGEST_STEP_SECONDS)
        self._seen_at = at
        if self._still_seconds < 0:
            return False
        if self._has_noise(scene, at) or self._has_movement(picture, scene, face):
            self._still_seconds = -_REST_SECONDS
            self._noisy_frames = 0
            self._references = {}
        return self._still_seconds >= FROZEN_AFTER

    def _has_noise(self, scene: Scene, at: float) -> bool:
        is_repeat = scene is not self._scenes[-1]
        if is_repeat and at - self._changed_at < _REPEATED_FRAME_SECONDS:
            return False  # A sender that is faster than its camera sends each picture twice.
        share, correlation = (0.0, 0.0) if is_repeat else _flicker(self._scenes)
        if correlation <= _WAVERING_CORRELATION:
            share = 0.0
        if share >= _PLAINLY_NOISY_SHARE and correlation <= _PLAINLY_NOISY_CORRELATION:
            return True
        if share >= _NOISY_SHARE and correlation <= _NOISY_CORRELATION:
            self._noisy_frames += 1
        else:
            self._noisy_frames = max(self._noisy_frames - 2, 0)
        return self._noisy_frames >= _NOISY_FRAMES

    def _has_movement(self, picture: Picture, scene: Scene, face: Face) -> bool:
        seconds = self._still_seconds
        if picture.layout in self._references:
            return self._references[picture.layout].differs_from(picture, scene, face, seconds)
        if len(self._references) == _MOST_SIZES:
            del self._references[next(iter(self._references))]
        self._references[picture.layout] = _Reference(picture, scene, face, seconds)
        return False


def _flicker(scenes: list[Scene]) -> tuple[float, float]:
    """Returns the share of pixels that keep changing, and the correlation of their two changes.

    Noise makes a pixel change and then change back, which gives -0.5. A codec that is fed one
    picture changes pixels too, but mostly to bring them nearer to the truth, which gives about 0.
    """
    if len(scenes) < 3 or any(not scene.is_coded_like(scenes[0]) for scene in scenes):
        return 0.0, 0.0
    samples = np.array([scene.sample for scene in scenes], np.float32).reshape(3, -1)
    first, second = np.diff(samples, axis=0).clip(-3, 3)
    share = min(np.count_nonzero(first), np.count_nonzero(second)) / len(first)
    correlation = first @ second / np.sqrt((first @ first) * (second @ second))
    return float(share), float(correlation)


def _working_copy(picture: Picture) -> Array:
    return smoothed(cv2.resize(picture.overview, _WORKING_SIZE, interpolation=cv2.INTER_AREA))
