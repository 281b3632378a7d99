"""When frames become an episode of pain."""

import copy

import pytest
from pytest import approx

from bedside import Bedside
from painwatch.core.limits import Limits
from scripted import face


def pain_alarms(bed):
    return [alarm for alarm in bed.alarms if alarm.kind == "pain"]


@pytest.mark.parametrize("rate", [5, 10, 30])
@pytest.mark.parametrize(("level", "delay"), [("low", 1.5), ("moderate", 0.5), ("severe", 0.5)])
def test_one_alarm_after_the_same_delay_at_any_frame_rate(rate, level, delay):
    bed = Bedside()
    bed.show("none", 2, rate)
    bed.show(level, 4, rate)
    bed.show("none", 20, rate)
    (episode,) = bed.episodes
    assert bed.times("raised") == [("pain", approx(2 + delay, abs=0.21))]
    assert (episode.level, episode.end_reason) == (level, "relaxed")
    assert (episode.ended_at - episode.time).total_seconds() == approx(19 - delay, abs=0.3)


@pytest.mark.parametrize("interval", [0.5, 1.4, 2.4, 5, 14, 20, 50])
@pytest.mark.parametrize("level", ["low", "severe"])
def test_lasting_pain_is_one_alarm_at_any_rate(interval, level):
    bed = Bedside()
    bed.show("none", 3 * interval, 1 / interval)
    bed.show(level, 600, 1 / interval)
    (alarm,) = pain_alarms(bed)
    assert (alarm.level, alarm.ended_at, alarm.frame <= 7) == (level, None, True)
    assert sum(told.kind == "pain" and kind == "updated" for _, kind, told in bed.told) <= 3


def test_answered_pain_that_a_slow_camera_goes_on_showing_does_not_call_again():
    bed = Bedside()
    bed.show("severe", 80, 1 / 20)
    bed.acknowledge()
    bed.show("severe", 600, 1 / 20)
    assert len(pain_alarms(bed)) == 1


@pytest.mark.parametrize("rate", [10, 1, 0.2])
def test_one_frame_never_alarms_however_slow_the_camera(rate):
    bed = Bedside()
    for _ in range(20):
        bed.show("none", 1 / rate, rate)
        bed.show("severe", 1 / rate, rate)
    assert pain_alarms(bed) == []


def test_brief_twitches_do_not_add_up():
    bed = Bedside()
    for _ in range(50):
        bed.show("none", 1)
        bed.show("severe", 0.3)
    assert bed.alarms == []


def _alarm_delay(shown, before=None, **options):
    bed = Bedside(**options)
    bed.show("none", 5)
    if before:
        bed.show(*before)
    began = bed.seconds
    bed.show(shown, 60)
    return next((at - began for _, at in bed.times("raised")), None)


def test_the_slighter_a_sign_the_longer_it_must_last():
    delays = [_alarm_delay(face(odds, AU4=0.3, AU7=0.3)) for odds in (12, 5, 0.5, -4)]
    assert delays[0] == approx(1.5, abs=0.11)
    assert delays[0] < delays[1] < delays[2] < 20
    assert delays[3] is None


@pytest.mark.parametrize(("apart", "alarms"), [(3, 1), (30, 0)])
def test_slight_signs_that_recur_add_up(apart, alarms):
    bed = Bedside()
    for _ in range(6):
        bed.show("none", apart)
        bed.show("low", 1)
    assert len(bed.alarms) == alarms


def test_a_grin_that_grows_out_of_a_smile_must_last_longer_and_a_frown_need_not():
    smiling = (face(-8, AU12=0.7), 2)
    grin = face(5, 2, AU4=0.4, AU7=0.6, AU10=0.5, AU12=0.7)
    assert 2 * _alarm_delay(grin) < _alarm_delay(grin, smiling) < 7
    assert _alarm_delay("moderate", smiling) == approx(_alarm_delay("moderate"))


def test_sensitivity_moves_the_line_but_not_the_settings_delays():
    slight = face(1, AU4=0.25, AU7=0.25)
    assert _alarm_delay(slight, sensitivity=0.2) is None
    assert _alarm_delay(slight, sensitivity=1) < _alarm_delay(slight)
    assert _alarm_delay("severe", sensitivity=0) < 2
    assert _alarm_delay("low", sensitivity=1, low_seconds=4) == approx(4, abs=0.11)


def test_a_flickering_grimace_alarms():
    bed = Bedside()
    for _ in range(8):
        bed.show("moderate", 0.2)
        bed.show("no_face", 0.1)
        bed.show("none", 0.1)
    assert [alarm.level for alarm in bed.alarms] == ["moderate"]


def test_the_papers_policy_alarms_on_every_frame():
    bed = Bedside(policy="every_frame")
    bed.show("none", 1)
    bed.show("low", 0.3)
    assert [kind for _, kind, _ in bed.told] == ["raised", "updated"] * 3
    assert [alarm.frame for alarm in bed.alarms if alarm.ended_at] == [11, 12, 13]


def test_a_bed_has_its_own_threshold_and_delay():
    bed = Bedside(lowest_level="moderate", moderate_seconds=3)
    bed.show("low", 10)
    bed.show("moderate", 4)
    assert bed.times("raised") == [("pain", approx(13, abs=0.21))]


def test_a_vas_that_stays_high_alarms_without_a_level():
    bed = Bedside()
    bed.show("none", 20, vas=6)
    bed.show("none", 60, vas=2)
    bed.show("none", 31, vas=6)
    assert bed.times("raised") == [("high_vas", approx(110, abs=0.21))]
    assert (bed.alarms[0].level, bed.alarms[0].level_now) == ("low", "none")

    off = Bedside(vas_threshold=None)
    off.show("none", 60, vas=9)
    assert off.alarms == []


@pytest.mark.parametrize(
    ("then", "reason", "level_now"),
    [(None, "sight_lost", None), ("covered", "sight_lost", None), ("none", "relaxed", "none")],
)
def test_an_episode_says_whether_the_face_relaxed_or_was_lost(then, reason, level_now):
    bed = Bedside()
    bed.show("severe", 2)
    bed.show("none", 0.3)
    if then:
        bed.show(then, 20)
    else:
        bed.wait(20)
    (alarm,) = pain_alarms(bed)
    assert (alarm.state, alarm.end_reason, alarm.level_now) == ("raised", reason, level_now)
    assert ("sight of the face was lost" in alarm.words) == (reason == "sight_lost")


def test_a_step_leaves_the_state_that_it_was_given_as_it_was():
    bed = Bedside()
    bed.show("none", 2)
    earlier = bed.state
    snapshot = repr(copy.deepcopy(earlier))
    for shown in ("none", "severe", "frozen", "damaged"):
        bed.show(shown, 25)
    assert repr(earlier) == snapshot


def test_limits_name_themselves_when_they_are_laxer_than_the_defaults():
    assert Limits(low_seconds=1, vas_threshold=3, sensitivity=0.8).laxer_than_default() == []
    assert Limits(sensitivity=0.4).laxer_than_default() == ["sensitivity"]
    lax = Limits(lowest_level="severe", vas_threshold=None, remind_seconds=901)
    assert lax.laxer_than_default() == ["lowest_level", "vas_threshold", "remind_seconds"]
