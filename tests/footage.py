"""Pictures from the demo's clips, for the tests that run the real models."""

from functools import cache

import numpy as np

from painlab.data.camera import noisy
from painmodels.labels import Level
from painwatch.camera.video import Video
from painwatch.core.actions import DeclareRestingFace
from painwatch.core.limits import BedOptions
from painwatch.demo import CLIPS
from painwatch.monitor.offline import OfflineBed

PAIN = (Level.MODERATE, Level.SEVERE)
_rng = np.random.default_rng(0)


@cache
def still(clip, second):
    return next(picture for at, picture in Video(str(CLIPS / f"{clip}.mp4")) if at >= second)


def live(picture):
    """As a camera sees it: never the same twice."""
    return noisy(picture, _rng, 2)


def calm():
    return live(still("in-pain", 0.5))


def grimace():
    return live(still("in-pain", 5))


def empty_bed():
    return live(np.full((288, 288, 3), 150, np.uint8))


class Watched:
    """The shipped models and the rules together, at one bed."""

    def __init__(self, sessions, **options):
        self.at = 0.0
        self.sessions = sessions
        self.offline = OfflineBed(sessions, BedOptions(**options))

    @property
    def alarms(self):
        return len(self.offline.episodes)

    def see(self, picture):
        return self.offline.see(picture, self.at)[0]

    def declare_resting_face(self):
        state = self.offline.state
        face = state.resting_face(self.at)
        self.offline.do(DeclareRestingFace(self.offline.now.time, "Ana", face, state.bed.stay_id))

    def watch(self, picture, seconds, rate=5):
        readings = []
        for _ in range(round(seconds * rate)):
            self.at += 1 / rate
            readings.append(self.see(picture()))
        return readings
