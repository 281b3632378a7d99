"""Pictures whose brightness says what is observed in them, so that no test rests on the weights.

Run as a program, this is `painwatch` with these in the place of real faces.
"""

import numpy as np

from painmodels.batching import Ask
from painmodels.bundle import Network
from painmodels.crop import Box
from painmodels.labels import ACTION_UNITS, LEVELS, UNIT
from painmodels.observation import Observation, Status
from painmodels.picture import Decoder

_SCRIPT = (*LEVELS, *(status for status in Status if status is not Status.OK), "stranger")
_VAS = (0.3, 2.0, 4.5, 7.0)
_SIDE = 128
_TEXTURE = np.random.default_rng(0).integers(8, size=(_SIDE, _SIDE, 3), dtype=np.uint8)


def face(low, moderate=-9.0, severe=-12.0, yaw=0.0, **units):
    """A face with these log odds of each level or worse. Its other units are at 0.1."""
    at_least = 1 / (1 + np.exp(-np.array([low, moderate, severe])))
    probabilities = -np.diff([1, *at_least, 0])
    values = np.array([units.get(name, 0.1) for name in ACTION_UNITS], np.float32)
    return Observation(Status.OK, probabilities.tolist(), values, yaw=yaw)


def observation(shown, **fields):
    """A face at the level `shown`, the status `shown`, or else the observation `shown`."""
    if isinstance(shown, Observation):
        return shown._replace(**fields)
    if shown == "stranger":
        return Observation(Status.UNCLEAR, sees_stranger=True)
    if shown not in LEVELS:
        return Observation(Status(shown))
    rank = LEVELS.index(shown)
    probabilities = [0.00001] * len(LEVELS)
    probabilities[rank] = 0.99997
    units = np.full(len(ACTION_UNITS), 0.1, np.float32)
    units[UNIT["AU4"]] += 0.3 * rank
    fields = {"vas": _VAS[rank], "embedding": np.full(16, rank, np.float32)} | fields
    return Observation(Status.OK, probabilities, units, **fields)


def picture(shown):
    return _TEXTURE + np.uint8(25 * _SCRIPT.index(shown))


def calm():
    return picture("none")


def frown():
    return picture("low")


def grimace():
    return picture("severe")


def stranger():
    return picture("stranger")


def empty_bed():
    return picture("no_face")


class ScriptedPerception:
    """Decodes like the real one, and calls one network, so that both can still fail."""

    decode_seconds = 0.0

    def __init__(self, manifest, region, may_choose):
        self.may_choose = may_choose
        self.aim(region)

    def aim(self, region):
        self.region = region
        self.is_confirmed = False

    def confirm_patient(self):
        self.is_confirmed = True

    def patient(self):
        return None

    def marks(self):
        return []

    def restart_vas(self):
        """A scripted VAS has no window."""

    def observe(self, frame, seconds, resting):
        decoded = Decoder().read(frame)
        yield Ask(Network.RELATION, np.zeros((1, 3, 16), np.float32))
        shown = _SCRIPT[int(decoded.overview.mean()) // 25 % len(_SCRIPT)]
        if shown == "stranger" and self.is_confirmed:
            shown = "none"
        elif shown in LEVELS and not (self.may_choose or self.is_confirmed):
            shown = "stranger"
        return observation(shown, picture=decoded, box=Box(_SIDE / 2, _SIDE / 2, _SIDE / 2))


def run_painwatch():
    from painwatch.cli.main import app
    from painwatch.monitor import live

    live.Perception = ScriptedPerception
    app()


if __name__ == "__main__":
    run_painwatch()
