"""Measures on sequences of held-out people, through tracking, all networks and the alarm rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from painlab.data.episodes import Grimace, Take, bout, frame_times, play, takes
from painlab.evaluation.bench import Bench, shards_in
from painlab.evaluation.statistics import icc, rate, resampled, share
from painlab.evaluation.stay import PlayedStay
from painmodels.arrays import Array
from painmodels.bundle import Result
from painmodels.labels import pspi
from painmodels.sessions import Sessions

SEQUENCES = "Rendered sequences"
HOURS = "Rendered hours without pain"
CAUGHT = "Moderate or severe episodes alarming within 2 s"
FALSE_ALARMS = "Pain alarms in eight bed-hours"
SENSITIVITIES = (0.1, 0.3, 0.7, 0.9)
"""Those at which the curve is measured, besides the default."""

_VAS_SECONDS = 8.0
_ONSET_AT = 20.0
_EPISODE_SECONDS = 3.0
_CAUGHT_WITHIN = 2.0
_RATE = 5


@dataclass(frozen=True)
class _Scene:
    folder: Path
    take: Take
    person: str
    times: Array
    grimaces: list[Grimace]
    seed: int
    sensitivities: tuple[float, ...] = ()


@dataclass(frozen=True)
class _Watched:
    peak_pain: float
    strong_seconds: float
    """For how long the face was truly at a moderate or severe level."""
    alarms: list[list[float]]
    """With the default sensitivity, and then with each of the scene's others."""
    vas: float
    peak_pspi: float


def _watch(sessions: Sessions, scene: _Scene) -> _Watched:
    shards = shards_in(scene.folder)
    shown, pain = play(scene.take, scene.times, np.random.default_rng(scene.seed), scene.grimaces)
    pictures = [shards[row].picture for row in scene.take.rows]
    stay = PlayedStay(sessions, scene.seed, scene.sensitivities)
    vas = 0.0
    peak_pspi = 0.0
    for at, key in zip(scene.times.tolist(), shown, strict=True):
        reading, seen = stay.see(pictures[key], at)
        if seen.units is not None:
            peak_pspi = max(peak_pspi, float(pspi(seen.units)))
        if reading.vas is not None:
            vas = reading.vas
    strong = scene.times[shards.rows["levels"][scene.take.rows, 0][shown] >= 2]
    strong_seconds = np.ptp(strong) if len(strong) else 0.0
    alarms = [stay.alarms, *stay.alarms_by_sensitivity]
    return _Watched(pain.max(), strong_seconds, alarms, vas, peak_pspi)


def _empty_scenes(folder: Path, rounds: int = 1) -> list[_Scene]:
    """Returns a scene for each take in each round, with a seed of its own."""
    shards = shards_in(folder)
    return [
        _Scene(folder, take, shards.rows["person"][take.rows[0]], np.zeros(0), [], seed)
        for seed, take in enumerate(list(takes(shards)) * rounds)
    ]


def _at_each_sensitivity(measure: str) -> list[str]:
    return [measure, *(f"{measure}, sensitivity {each}" for each in SENSITIVITIES)]


def estimates(bench: Bench, folder: Path) -> Iterator[Result]:
    """The VAS of short bouts, from a cold start, and how much the frame rate changes."""
    rng = np.random.default_rng(0)
    scenes = []
    for scene in _empty_scenes(folder, rounds=2):
        vas = int(rng.integers(11))
        grimaces = bout(rng, _VAS_SECONDS - 1, vas) if vas else []
        scenes.append(
            replace(scene, times=frame_times(rng, _VAS_SECONDS, _RATE), grimaces=grimaces)
        )
    again = [
        replace(s, times=frame_times(rng, _VAS_SECONDS, 30)) for s in scenes[: len(scenes) // 2]
    ]
    watched = bench.each(_watch, [*scenes, *again], "Playing bouts", a_job=30)
    slow = watched[: len(scenes)]

    people = np.array([scene.person for scene in scenes])
    truth, estimate, peak = np.array([(w.peak_pain, w.vas, w.peak_pspi) for w in slow]).T
    yield from resampled(SEQUENCES, "VAS ICC", icc, people, truth, estimate)
    yield from resampled(SEQUENCES, "VAS mean error", np.mean, people, np.abs(truth - estimate))
    # Fitted on these very sequences, which favours the regression.
    line = np.polyval(np.polyfit(peak, truth, 1), peak)
    yield from resampled(
        SEQUENCES, "VAS ICC of a regression on peak PSPI", icc, people, truth, line
    )

    pairs = list(zip(slow, watched[len(scenes) :], strict=False))
    people = people[: len(pairs)]
    same = [bool(one.alarms[0]) == bool(other.alarms[0]) for one, other in pairs]
    yield from share(SEQUENCES, "Alarm or none alike at 5 and 30 frames/s", same, people)
    apart = np.array([abs(one.vas - other.vas) for one, other in pairs])
    measure = "VAS difference between 5 and 30 frames/s"
    yield from resampled(SEQUENCES, measure, np.mean, people, apart)


def episodes(bench: Bench, folder: Path) -> Iterator[Result]:
    """A grimace after 20 s of everyday expressions. Only an alarm that follows its onset counts."""
    rng = np.random.default_rng(2)
    scenes = []
    for scene in _empty_scenes(folder, rounds=2):
        grimace = Grimace(_ONSET_AT, rng.uniform(4, 6), rng.uniform(4.5, 10))
        times = frame_times(rng, _ONSET_AT + grimace.seconds, _RATE)
        scenes.append(replace(scene, times=times, grimaces=[grimace], sensitivities=SENSITIVITIES))
    watched = bench.each(_watch, scenes, "Playing episodes", a_job=30)
    counts = np.array([each.strong_seconds >= _EPISODE_SECONDS for each in watched])
    people = np.array([scene.person for scene in scenes])
    for index, measure in enumerate(_at_each_sensitivity(CAUGHT)):
        caught = np.array([_is_caught(each.alarms[index]) for each in watched])
        yield from share(SEQUENCES, measure, caught[counts], people[counts])


def _is_caught(alarms: list[float]) -> bool:
    return any(0 <= at - _ONSET_AT <= _CAUGHT_WITHIN for at in alarms)


def quiet_hours(bench: Bench, folder: Path, hours: float) -> Iterator[Result]:
    """Hours that are dense with laughter, speech, yawns, frowns and sleep."""
    rng = np.random.default_rng(1)
    empty = _empty_scenes(folder)
    seconds = hours * 3600 / len(empty)
    scenes = [
        replace(scene, times=frame_times(rng, seconds, _RATE), sensitivities=SENSITIVITIES)
        for scene in empty
    ]
    watched = bench.each(_watch, scenes, "Playing quiet hours", a_job=5)
    people = np.array([scene.person for scene in scenes])
    for index, measure in enumerate(_at_each_sensitivity(FALSE_ALARMS)):
        alarms = np.array([len(each.alarms[index]) for each in watched])
        yield from rate(HOURS, measure, people, alarms, hours / 8)
    alarmed = [bool(each.alarms[0]) for each in watched]
    yield from share(HOURS, "Takes with any alarm", alarmed, people)
