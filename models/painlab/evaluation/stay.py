"""A simulated stay: a camera that sways, and a nurse who answers every alarm at once."""

from collections.abc import Sequence

import numpy as np

from painlab.data.camera import noisy
from painmodels.arrays import Image
from painmodels.crop import Box, crop
from painmodels.observation import Observation
from painmodels.sessions import Sessions
from painwatch.core.actions import Acknowledge, DeclareRestingFace
from painwatch.core.limits import BedOptions
from painwatch.core.reading import Reading
from painwatch.monitor.offline import OfflineBed

_NURSE = "nurse"
_SWAY_SECONDS = np.array([1.3, 2.1, 3.7])
# In sides of the picture, and in radians.
_SWAY = np.array([0.034, 0.028, 0.2])
_NOISE = 3


class PlayedStay:
    """Pictures through tracking, all the networks and the alarm rules."""

    def __init__(self, sessions: Sessions, seed: int, sensitivities: Sequence[float] = ()) -> None:
        """Each of `sensitivities` gets a core of its own, beside the one with the defaults."""
        self.seconds = 0.0
        self._seed = seed
        self._rng = np.random.default_rng(seed)
        self._bed = OfflineBed(sessions)
        self._others = [OfflineBed(sessions, BedOptions(sensitivity=s)) for s in sensitivities]

    @property
    def alarms(self) -> list[float]:
        """The seconds at which pain alarms were raised."""
        return self._bed.episodes

    @property
    def alarms_by_sensitivity(self) -> list[list[float]]:
        return [bed.episodes for bed in self._others]

    @property
    def asks(self) -> bool:
        """Whether the bed asks if this is how the patient looks at rest."""
        return self._bed.state.bed.asks_about_rest(self._bed.state.standing())

    def see(self, picture: Image, seconds: float) -> tuple[Reading, Observation]:
        """Shows a still as it is at that moment: moved, tilted, and with fresh noise."""
        self.seconds = seconds
        rows, columns = picture.shape[:2]
        side = max(rows, columns)
        x, y, tilt = np.sin(seconds / _SWAY_SECONDS + self._seed) * _SWAY
        view = Box(columns / 2 + x * side, rows / 2 + y * side, side, tilt)
        frame = noisy(crop(picture, view, side), self._rng, _NOISE)
        reading, observation = self._bed.see(frame, seconds)
        for bed in self._others:
            bed.take(observation, seconds)
        for bed in (self._bed, *self._others):
            alarm = bed.state.bed.unanswered_pain()
            if alarm:
                bed.do(Acknowledge(bed.now.time, _NURSE, alarm.uid))
        return reading, observation

    def hold(self, picture: Image, seconds: float, rate: float) -> list[Reading]:
        """Shows one still for a while."""
        frames = range(round(seconds * rate))
        return [self.see(picture, self.seconds + 1 / rate)[0] for _ in frames]

    def declare_resting_face(self) -> None:
        """Does so unless the server would refuse."""
        state = self._bed.state
        face = state.resting_face(self.seconds)
        if face and not face.is_severe:
            self._bed.do(DeclareRestingFace(self._bed.now.time, _NURSE, face, state.bed.stay_id))
