import pytest

from painmodels.labels import Level
from painwatch.analysis import stamp_at
from painwatch.core.pain import PainRule
from painwatch.core.reading import Reading, Status
from painwatch.monitor.options import BedOptions


def changes(*script, rate=10, rule=None):
    """`script` is (level or None for unseen, seconds, optional VAS) in turn."""
    rule, found, number = rule or PainRule(), [], 0
    for level, seconds, *vas in script:
        for _ in range(round(seconds * rate)):
            stamp, number = stamp_at(number, number / rate), number + 1
            reading = (
                Reading(stamp, Status.OK, Level(level), 1, *vas)
                if level
                else Reading(stamp, Status.NO_FACE)
            )
            for change in rule.judge(reading, lambda: b"jpeg"):
                found.append((type(change).__name__, getattr(change, "level", None), stamp.at))
    return found


@pytest.mark.parametrize("rate", [5, 10, 30])
@pytest.mark.parametrize(("level", "delay"), [("low", 1.5), ("moderate", 0.5), ("severe", 0.5)])
def test_one_alarm_after_the_same_delay_at_any_frame_rate(rate, level, delay):
    (raised, ended) = changes(("none", 1), (level, 4), ("none", 20), rate=rate)
    assert raised == ("Raised", level, pytest.approx(1 + delay, abs=0.21))
    assert ended == ("Ended", None, pytest.approx(20, abs=0.21))


def test_brief_twitches_do_not_add_up():
    assert changes(*[("none", 1), ("severe", 0.3)] * 50) == []


def test_one_frame_never_alarms_however_slow_the_camera():
    assert changes(("none", 5), ("severe", 5), ("none", 5), rate=0.2) == []


def test_a_flickering_grimace_alarms():
    assert [kind for kind, *_ in changes(*[("moderate", 0.2), (None, 0.1), ("none", 0.1)] * 8)] == [
        "Raised"
    ]


def test_an_episode_worsens_but_is_not_raised_again_or_lowered():
    first, *later = changes(("low", 3), ("none", 5), ("severe", 2), ("moderate", 600))
    assert first[:2] == ("Raised", "low")
    assert {each[:2] for each in later} == {("Continued", "severe")}


def test_a_rising_vas_updates_the_alarm_a_point_at_a_time():
    found = changes(
        ("moderate", 1, 3.0), ("moderate", 1, 3.5), ("moderate", 1, 4.2), ("moderate", 1, 2.0)
    )
    assert [kind for kind, *_ in found] == ["Raised", "Continued"]


def test_pain_after_a_quiet_spell_is_a_new_episode():
    found = changes(("severe", 1), ("none", 16), ("severe", 1))
    assert [kind for kind, *_ in found] == ["Raised", "Ended", "Raised"]


def test_the_papers_policy_alarms_on_every_frame():
    rule = PainRule(BedOptions(policy="every_frame"))
    found = changes(("none", 1), ("low", 0.3), (None, 1), rule=rule)
    assert [kind for kind, *_ in found] == ["Raised", "Ended"] * 3


def test_a_bed_has_its_own_threshold_and_delay():
    rule = PainRule(BedOptions(lowest_level="moderate", moderate_seconds=3))
    assert changes(("low", 10), ("moderate", 4), rule=rule) == [
        ("Raised", "moderate", pytest.approx(13, abs=0.21))
    ]


def test_a_vas_that_stays_high_alarms_without_a_level():
    assert changes(("none", 31, 6.0)) == [("Raised", "low", pytest.approx(30, abs=0.21))]
    assert changes(("none", 20, 6.0), ("none", 60, 2.0)) == []
    assert changes(("none", 60, 9.0), rule=PainRule(BedOptions(vas_threshold=None))) == []
