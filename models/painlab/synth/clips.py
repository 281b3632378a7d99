"""The demo's clips, rendered only from portraits that are held out of training."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from painlab.data.camera import noisy
from painlab.data.episodes import swell
from painlab.synth.actor import Actor
from painlab.synth.expressions import Expression, units
from painlab.synth.natural import Natural
from painlab.synth.studio import Studio
from painlab.synth.takes import grimace_at
from painmodels.arrays import Array

_RATE = 12
_SIZE = 288
_SMILE = units(AU12=0.8, AU6=0.45, AU7=0.15, AU25=0.5, AU10=0.25)
_PAIN = units(AU4=0.95, AU6=0.8, AU7=0.9, AU9=0.8, AU10=0.7, AU20=0.7, AU25=0.7, AU43=0.8)


def _during(at: float, start: float, seconds: float, onset: float) -> float:
    return float(swell(np.array(at), start, seconds, onset))


def _awake(at: float) -> Array:
    return units(AU43=_during(at % 4, 1.5, 0.34, 0.12))


def _in_pain(at: float) -> Array:
    return grimace_at(Expression("pain", _PAIN), _during(at, 3, 5, 0.7)).units


# Bed: its clip's seconds, and the action units at each moment.
_SCRIPTS: dict[str, tuple[int, Callable[[float], Array]]] = {
    "resting": (8, _awake),
    "smiling": (8, lambda at: _awake(at) + _SMILE * _during(at, 1, 6, 0.8)),
    "asleep": (8, lambda at: units(AU43=1, AU25=0.12 + 0.08 * np.sin(at * np.pi / 2))),
    "in-pain": (32, lambda at: np.maximum(_awake(at), _in_pain(at))),
}


def render_clips(studio: Studio, photos: list[Natural], folder: Path) -> None:
    if len(photos) < len(_SCRIPTS):
        raise ValueError(
            f"The clips need {len(_SCRIPTS)} held-out portraits; there are {len(photos)}"
        )
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for (bed, script), natural in zip(_SCRIPTS.items(), photos, strict=False):
        _film(studio.actor(natural, rng), *script, folder / f"{bed}.mp4", rng)


def _film(
    actor: Actor,
    seconds: int,
    script: Callable[[float], Array],
    path: Path,
    rng: np.random.Generator,
) -> None:
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), _RATE, (_SIZE, _SIZE))
    for at in np.arange(seconds * _RATE) / _RATE:
        sway = np.sin(at * np.pi / np.array([4, 2, 4]) + (0, 1, 2)) * (3, 1.5, 1)
        face = actor.express(script(float(at)))
        video.write(noisy(actor.render(face, actor.head.angles + sway, _SIZE, 2)[0], rng, 1))
    video.release()
