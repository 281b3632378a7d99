"""Holds a GPU against the CPU, on the demo's patients: the same answers, and how many a second."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from painmodels.arrays import Array
from painmodels.batching import run_together
from painmodels.observation import Observation
from painmodels.perception import Perception
from painmodels.sessions import Sessions
from painwatch.camera.video import Video
from painwatch.demo import CLIPS, widened

_SIZE = (640, 480)
_FRAMES_A_CLIP = 40
_EVERY_NTH_FRAME = 3
_FRAME_SECONDS = 0.1
_MOST_MEAN_DIFFERENCE = 0.02
_LEAST_SHARE_ALIKE = 0.95

Film = Sequence[bytes]


class Agreement(NamedTuple):
    """How two devices' answers compare, over the frames in which either scored a face."""

    frames: int
    share_alike: float
    """Both scored the face, and SAFEPA's likeliest level was the same."""
    probabilities: float
    """The mean of each frame's largest difference, from 0 to 1."""
    units: float

    @property
    def is_good(self) -> bool:
        """Whether they differ by no more than rounding explains. A NaN is never good."""
        differences = (self.probabilities, self.units)
        is_close = all(difference <= _MOST_MEAN_DIFFERENCE for difference in differences)
        return is_close and self.share_alike >= _LEAST_SHARE_ALIKE

    def __str__(self) -> str:
        return (
            f"{self.share_alike:.1%} of {self.frames} levels are the same. Probabilities differ by "
            f"{self.probabilities:.4f} and action units by {self.units:.4f}"
        )


def films() -> list[Film]:
    """Returns the demo's clips as a camera would send them, in 640x480 JPEG."""
    made: list[Film] = []
    for path in sorted(CLIPS.glob("*.mp4")):
        film = []
        chosen = islice(Video(str(path)), 0, _FRAMES_A_CLIP * _EVERY_NTH_FRAME, _EVERY_NTH_FRAME)
        for _, picture in chosen:
            wide = widened(picture, *_SIZE)
            film.append(cv2.imencode(".jpg", wide, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
        made.append(film)
    return made


def agreement(one: Sessions, other: Sessions, shown: Sequence[Film]) -> Agreement:
    """Plays the films on both devices, and compares each frame's answers."""
    pairs = zip(_watch(one, shown), _watch(other, shown), strict=True)
    scored = [pair for pair in pairs if any(seen.probabilities for seen in pair)]
    both = [pair for pair in scored if all(seen.probabilities for seen in pair)]
    if not both:
        return Agreement(len(scored), 0.0, np.nan, np.nan)
    probabilities = np.array([[seen.probabilities for seen in pair] for pair in both])
    units = np.array([[seen.units for seen in pair] for pair in both])
    levels = probabilities.argmax(2)
    share_alike = np.sum(levels[:, 0] == levels[:, 1]) / len(scored)
    return Agreement(len(scored), float(share_alike), _apart(probabilities), _apart(units))


def frames_a_second(
    sessions: Sessions, shown: Sequence[Film], threads: int, seconds: float
) -> float:
    """Returns how many frames are decoded and scored a second, with a full batch on each thread."""
    beds = [shown[number % len(shown)] for number in range(sessions.most_a_batch)]
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        work = partial(_count_scored, sessions, beds)
        scored = sum(pool.map(work, [started + seconds] * threads))
    return scored / (time.perf_counter() - started)


def _apart(pairs: Array) -> float:
    return float(np.abs(pairs[:, 0] - pairs[:, 1]).max(1).mean())


class _Beds:
    """Beds that each play a film to and fro, and share their calls of the networks."""

    def __init__(self, sessions: Sessions, shown: Sequence[Film]) -> None:
        self._run = sessions.run
        self._beds = [(Perception(sessions.manifest), [*film, *film[::-1]]) for film in shown]
        self._resting = np.array(sessions.manifest.window.resting_units, np.float32)
        self._frame = 0

    def next_frames(self) -> list[Observation]:
        at = self._frame * _FRAME_SECONDS
        jobs = [
            perception.observe(film[self._frame % len(film)], at, self._resting)
            for perception, film in self._beds
        ]
        self._frame += 1
        observations = []
        for outcome in run_together(self._run, jobs):
            if isinstance(outcome, Exception):
                raise outcome
            observations.append(outcome._replace(picture=None))
        return observations


def _watch(sessions: Sessions, shown: Sequence[Film]) -> list[Observation]:
    beds = _Beds(sessions, shown)
    return [seen for _ in range(max(map(len, shown))) for seen in beds.next_frames()]


def _count_scored(sessions: Sessions, shown: Sequence[Film], until: float) -> int:
    beds = _Beds(sessions, shown)
    scored = 0
    while time.perf_counter() < until:
        scored += sum(seen.probabilities is not None for seen in beds.next_frames())
    return scored
