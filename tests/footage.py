"""Pictures from the demo's clips, for the tests that run the real models."""

from functools import cache

import numpy as np

from painlab.data.camera import noisy
from painwatch.camera.video import Video
from painwatch.demo import CLIPS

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
