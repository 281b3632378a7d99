"""PainNet's training videos: simulated episodes, as the trained face net really reports them."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from rich.progress import track

from painlab.data.camera import film, noisy
from painlab.data.centring import CentredSegments
from painlab.data.episodes import Take, bout, frame_times, play, takes
from painlab.data.pools import shaken
from painlab.data.shards import Shards
from painlab.nets.face import SIZE, FaceNet
from painlab.nets.safepa import Safepa
from painlab.training.painnet import Videos
from painmodels.arrays import Array
from painmodels.bundle import Window
from painmodels.crop import Box, crop
from painwatch.core.grading import odds_of
from painwatch.core.reading import Features

_LOOKS = 2


@dataclass(frozen=True)
class Seen:
    """What the networks say of each key frame of a take, in a few looks through one camera."""

    take: Take
    faces: list[list[Features]]


@torch.no_grad()
def observe(shards: Shards, face: FaceNet, safepa: Safepa, rng: Generator) -> list[Seen]:
    seen = []
    for take in track(list(takes(shards)), "Reading the takes"):
        camera, crops = rng.integers(2**32), []
        for tile in (shards[row] for row in take.rows):
            for _ in range(_LOOKS):
                box = shaken(Box.around(tile.landmarks), rng.normal(0, 0.4, 4))
                grainy = noisy(crop(tile.picture, box, SIZE), rng, 2)
                crops.append(film(grainy, np.random.default_rng(camera)))
        pictures = torch.from_numpy(np.stack(crops))
        units = face.eval()(pictures)[2].numpy()
        odds = map(odds_of, safepa.eval()(pictures).tolist())
        faces = [Features(*pair, None) for pair in zip(odds, units, strict=True)]
        seen.append(Seen(take, [faces[n : n + _LOOKS] for n in range(0, len(faces), _LOOKS)]))
    return seen


def resting_units(seen: list[Seen]) -> list[float]:
    at_rest = [each.faces[key][0].units for each in seen for key in each.take.frames("rest")]
    return [round(float(unit), 4) for unit in np.median(at_rest, axis=0)]


def simulate(seen: list[Seen], window: Window, count: int, rng: Generator) -> Videos:
    """Windows as a bed's monitor would hold them. Each is labelled with its peak simulated pain."""
    length = window.steps / window.rate
    videos, peaks = [], []
    for index in range(count):
        person, segments = seen[index % len(seen)], CentredSegments(window)
        kept = min(int(rng.integers(window.least_segments, 2 * window.segments)), window.segments)
        if kept == window.segments and rng.random() < 0.6:
            # The monitor has been watching for a while, and has learned what it can of this face.
            _watch(person, segments, frame_times(rng, rng.uniform(2, 20), 3) - 30, rng, 0)
        times = frame_times(rng, kept * length + 0.9, rng.choice([5, 8, 12, 20, 30]))
        vas = 0 if rng.random() < 0.3 else int(rng.integers(1, 11))
        made, pain = _watch(person, segments, times, rng, vas, kept * length)
        videos.append(np.stack(made[:kept]))
        peaks.append(round(pain[times < times[0] + len(videos[-1]) * length - 0.1].max()))
    return Videos(videos, np.array(peaks))


def _watch(
    person: Seen,
    segments: CentredSegments,
    times: Array,
    rng: Generator,
    vas: float,
    seconds: float = 0,
) -> tuple[list[Array], Array]:
    grimaces = bout(rng, seconds, vas) if vas else []
    shown, pain = play(person.take, times - times[0], rng, grimaces)
    looks = rng.integers(_LOOKS, size=len(times))
    made = []
    for at, key, look in zip(times.tolist(), shown, looks, strict=True):
        made += segments.add(at, person.faces[key][look])
    return made, pain
