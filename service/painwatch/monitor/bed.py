"""One bed's track, baseline, window and alarm state.

It takes time from its frames and does no I/O, so the server, `analyze` and the evaluation all run
this same code.
"""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from painmodels.arrays import Array, Image
from painmodels.batching import Ask, Job
from painmodels.bundle import FRAME_SIZE, Manifest, Network
from painmodels.crop import crop, squeezed
from painmodels.faces import Face
from painmodels.labels import ACTION_UNITS
from painmodels.scene import FROZEN_AFTER, Scene
from painmodels.tracker import Tracker
from painmodels.vas import RollingVas
from painwatch.core.changes import Change, Evidence
from painwatch.core.pain import PainRule
from painwatch.core.reading import Reading, Stamp, Status
from painwatch.monitor.levels import Odds, RestingFace, grade, odds_of
from painwatch.monitor.options import BedOptions

_RESTING_SECONDS = 3.0
_CLEAR_SIGN = 0.2
_HEAD_PIXELS = 200
"""As many as an alarm's picture shows, and nearly twice what the networks see."""
_LEAST_PIXELS = 640


@dataclass(frozen=True, slots=True)
class Sighting:
    reading: Reading
    picture: Image
    face: Face | None = None

    def evidence(self, resting: Array) -> Evidence:
        """The only part of a picture that is ever stored, and the units that moved the most."""
        assert self.face is not None
        upright = crop(self.picture, self.face.box.scaled(1.3), 256)
        moved = dict(zip(ACTION_UNITS, (self.face.units - resting).tolist(), strict=True))
        most = sorted(moved, key=lambda unit: -moved[unit])[:6]
        return Evidence(
            cv2.imencode(".jpg", upright, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes(),
            {unit: round(moved[unit], 2) for unit in most if moved[unit] >= _CLEAR_SIGN},
        )


class BedMonitor:
    def __init__(self, manifest: Manifest, options: BedOptions | None = None) -> None:
        self._size, self._whole = manifest.crop_size, manifest.input == "whole_frame"
        self._vas = RollingVas(manifest.window)
        self._scene: Scene | None = None
        self._resting: RestingFace | None = None
        self._recent: deque[tuple[float, Odds, Array]] = deque(maxlen=90)
        self.enough_pixels = 0
        """The next picture's long side need be no more than this; 0 if it must be whole."""
        self.pain = PainRule(options)
        self.aim()

    def aim(self) -> None:
        """Decides afresh who the patient is, within the region of the options."""
        self._tracker = Tracker(self._size, self.pain.options.region)

    def look(self, picture: Image, stamp: Stamp) -> Job[Sighting]:
        self._scene = scene = Scene.of(picture, stamp.at, self._scene)
        if scene.black:
            return Sighting(Reading(stamp, Status.DARK), picture)
        if stamp.at - scene.since >= FROZEN_AFTER:
            return Sighting(Reading(stamp, Status.FROZEN), picture)
        face = yield from self._tracker.follow(picture, scene, stamp.at)
        self._note_size(picture, face)
        if isinstance(face, Status):
            status = Status.DARK if scene.dim and face is not Status.UNCLEAR else face
            return Sighting(Reading(stamp, status), picture)

        shown = squeezed(picture, FRAME_SIZE) if self._whole else face.crop
        (probabilities,) = yield Ask(Network.SAFEPA, shown[None])
        odds = odds_of(probabilities[0].tolist())
        self._recent.append((stamp.at, odds, face.units))
        level, score = grade(odds, self._resting)
        vas = yield from self._vas.add(stamp.at, face.units, score)
        rounded = None if vas is None else round(vas, 1)
        return Sighting(Reading(stamp, Status.OK, level, round(score, 4), rounded), picture, face)

    def _note_size(self, picture: Image, face: Face | Status) -> None:
        needed = (
            0.0 if isinstance(face, Status) else max(picture.shape) * _HEAD_PIXELS / face.box.side
        )
        # Kept through small changes, or a frozen picture could flicker between two sizes.
        if abs(needed - self.enough_pixels) > 0.15 * needed:
            self.enough_pixels = round(needed and max(needed, _LEAST_PIXELS))

    def judge(self, sighting: Sighting) -> list[Change]:
        return self.pain.judge(sighting.reading, lambda: sighting.evidence(self._vas.resting))

    def face_now(self, at: float) -> RestingFace | None:
        """The face of the last few seconds, for a nurse to declare as resting."""
        frames = [
            (o, units) for then, o, units in list(self._recent) if at - then <= _RESTING_SECONDS
        ]
        return RestingFace.of(frames) if len(frames) >= 3 else None

    def rest(self, face: RestingFace | None) -> None:
        self._resting = face
        self._vas.rest(None if face is None else np.array(face.units))
