"""A replay of stored margins against the core, which is given every frame."""

from contextlib import closing
from random import Random

import pytest

from bedside import Bedside
from painmodels.bundle import Bundle
from painmodels.sessions import Sessions
from painwatch.camera.video import Video
from painwatch.core import actions
from painwatch.core.limits import BedOptions
from painwatch.core.replay import Replay
from painwatch.core.seconds import Second
from painwatch.core.step import step
from painwatch.demo import CLIPS
from painwatch.monitor import offline
from painwatch.settings import Settings
from painwatch.store import margins
from painwatch.store.database import Database
from scripted import face

SETTINGS = [
    {},
    {"sensitivity": 0.1},
    {"sensitivity": 1.0},
    {"lowest_level": "moderate", "quiet_seconds": 4},
    {"low_seconds": 6, "vas_threshold": 3.3, "vas_seconds": 5},
]


@pytest.fixture
def replayed(sqlite, monkeypatch):
    """Stores a bed's seconds, and returns the starts of their episodes under some changes."""
    monkeypatch.setattr(margins, "_SECONDS_A_PAGE", 7)
    with closing(Database(Settings())) as database, database.write() as connection:

        def starts(events, changes):
            margins.add(connection, [each for each in events if isinstance(each, Second)])
            replay = Replay(changes)
            start, after = 0, 0.0
            while start is not None:
                stretches, start = margins.page(connection, 0, start, 2**40, after)
                for stretch in stretches:
                    replay.add(stretch)
                    after = stretch.times[-1]
            return [episode.start for episode in replay.episodes]

        yield starts


def restless(seed, rate, grin, **options):
    """Minutes of twitches, grimaces, laughs, flicker at the line, and lost tracks."""
    random = Random(seed)
    bed = Bedside(rested=3, **options)
    while bed.seconds < 400:
        seconds = random.choice([0.2, 0.4, 0.6, 1, 3, 8, 20])
        odds, brow = random.uniform(-4, 6), random.choice([0.1, 0.3, 0.8])
        moderate, smile = odds - random.uniform(0, 9), random.choice([0.1, 0.1, grin])
        vas = random.uniform(0, 7)
        for _ in range(round(seconds * rate)):
            noise = random.gauss(0, 0.8)
            shown = face(odds + noise, moderate + noise, moderate - 5, AU4=brow, AU12=smile)
            bed.show(shown if random.random() < 0.95 else "unclear", 1 / rate, rate, vas)
        between = random.choice(["none", "none", "no_face", face(-9, -10, AU12=grin)])
        bed.show(between, random.choice([0.3, 2, 10, 25]), rate, 0.2)
    bed.show("none", 2)
    return bed


def raised(bed):
    return [episode.time.timestamp() for episode in bed.episodes]


@pytest.mark.parametrize(("seed", "rate"), [(0, 10), (1, 3), (2, 25)])
def test_a_replay_gives_what_the_core_gives_under_each_setting(replayed, seed, rate):
    events = restless(seed, rate, 0.1, sensitivity=0.3).events
    for changes in SETTINGS:
        wanted = raised(restless(seed, rate, 0.1, **{"sensitivity": 0.3} | changes))
        assert wanted
        assert replayed(events, changes) == pytest.approx(wanted, abs=2), changes


@pytest.mark.parametrize("seed", range(6))
def test_unchanged_limits_give_the_raised_episodes_among_laughs_too(replayed, seed):
    bed = restless(seed, 10, 0.6, **SETTINGS[seed % len(SETTINGS)])
    assert bed.episodes
    assert replayed(bed.events, {}) == pytest.approx(raised(bed), abs=2)


def test_a_grimace_that_a_seconds_mean_would_lose_is_replayed(replayed):
    bed = Bedside(rested=3)
    bed.show("none", 0.7)
    bed.show("severe", 0.5)
    bed.show("none", 3)
    assert replayed(bed.events, {}) == pytest.approx(raised(bed), abs=0.01)
    assert len(bed.episodes) == 1
    assert replayed(bed.events, {"moderate_seconds": 1, "severe_seconds": 1}) == []


def test_each_second_is_replayed_under_the_limits_that_it_had(replayed):
    bed = Bedside(rested=3)
    for limits in ({"lowest_level": "severe"}, None):
        bed.do(actions.AdjustLimits, limits)
        bed.show("moderate", 3)
        bed.show("none", 20)
    assert replayed(bed.events, {}) == pytest.approx(raised(bed), abs=0.01)
    assert len(replayed(bed.events, {"lowest_level": "low"})) == 2 * len(bed.episodes) == 2


def test_a_face_that_a_nurse_vouched_for_counts_at_no_sensitivity(replayed):
    bed = Bedside(rested=3, sensitivity=0)
    bed.show(face(3, -2, AU4=0.5), 4)
    bed.declare()
    bed.events.clear()
    bed.show(face(3, -2, AU4=0.5), 1)
    bed.events.clear()
    bed.show(face(3, -2, AU4=0.5), 30)
    assert replayed(bed.events, {"sensitivity": 1}) == []


def test_calm_seconds_store_no_margins():
    bed = Bedside(rested=3)
    bed.show("none", 5, vas=0.3)
    bed.show("no_face", 5)
    seconds = [each for each in bed.events if isinstance(each, Second)]
    assert [each.margins for each in seconds] == [None] * 13


def test_the_real_models_alarms_are_replayed(replayed, monkeypatch):
    events = []

    def noting(state, given):
        state, happened = step(state, given)
        events.extend(happened)
        return state, happened

    monkeypatch.setattr(offline, "step", noting)
    bed = offline.OfflineBed(Sessions(Bundle.open(), "cpu"), BedOptions(quiet_seconds=1))
    for seconds, picture in Video(str(CLIPS / "in-pain.mp4")):
        bed.see(picture, seconds)
    assert bed.episodes
    assert replayed(events, {}) == pytest.approx(bed.episodes, abs=0.2)
