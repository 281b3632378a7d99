"""What becomes of an alarm."""

import pytest
from pytest import approx

from bedside import Bedside
from painwatch.core import actions


@pytest.fixture
def bed():
    return Bedside(rested=2)


def test_an_alarm_keeps_its_first_frame_its_peak_and_its_present_level(bed):
    bed.show("low", 3)
    bed.show("severe", 2)
    bed.show("moderate", 60)
    (alarm,) = bed.alarms
    assert (alarm.frame, alarm.level, alarm.level_now) == (15, "severe", "moderate")
    assert (alarm.words, alarm.signs) == ("Severe pain, now moderate", {"AU4": 0.3})
    assert len(bed.told) == 3


def test_a_rising_vas_updates_the_alarm_a_point_at_a_time(bed):
    for vas in (3.0, 3.5, 4.2, 2.0):
        bed.show("moderate", 1, vas=vas)
    assert [alarm.vas for *_, alarm in bed.told] == [3.0, 4.2]


def test_pain_that_is_worse_than_it_has_lately_been_calls_again(bed):
    bed.show("severe", 3)
    bed.acknowledge()
    bed.show("low", 300)
    bed.show("severe", 60)
    first, second = bed.alarms
    assert bed.times("raised")[1] == ("pain", approx(303.5, abs=0.11))
    assert (first.state, first.end_reason) == ("resolved", "called_again")
    assert (second.state, second.level) == ("raised", "severe")


def test_answered_pain_that_comes_and_goes_within_the_quiet_time_does_not(bed):
    bed.show("severe", 3)
    bed.acknowledge()
    for _ in range(20):
        bed.show("low", 10)
        bed.show("severe", 2)
    assert len(bed.alarms) == 1


def test_a_reminder_has_the_present_level(bed):
    bed.show("severe", 3)
    bed.acknowledge()
    bed.show("low", 905, rate=4)
    assert bed.times("raised")[1] == ("pain", approx(903, abs=0.3))
    assert [alarm.words for alarm in bed.alarms] == ["Severe pain", "Low pain"]


def test_an_alarm_that_began_with_a_high_vas_is_titled_by_its_level_once_it_has_one(bed):
    bed.show("none", 31, vas=6)
    bed.show("severe", 1, vas=6)
    assert [(alarm.cause, alarm.words) for alarm in bed.alarms] == [("pain", "Severe pain")]


def test_repeats_join_the_unanswered_alarm_and_keep_their_own_facts(bed):
    for level in ("low", "severe", "moderate"):
        bed.show(level, 2)
        assert bed.alarms[0].ended_at is None
        bed.show("none", 30)
    (alarm,) = bed.alarms
    assert (alarm.repeats, alarm.level, alarm.frame) == (2, "severe", 15)
    assert [(each.number, each.level, each.frame) for each in bed.episodes] == [
        (0, "low", 15),
        (1, "severe", 325),
        (2, "moderate", 645),
    ]
    bed.acknowledge()
    bed.show("low", 2)
    assert [each.state for each in bed.alarms] == ["resolved", "raised"]


@pytest.mark.parametrize("answer_first", [True, False])
def test_a_pain_alarm_is_resolved_only_when_over_and_answered(bed, answer_first):
    bed.show("severe", 1)
    steps = [bed.acknowledge, lambda: bed.show("none", 16)]
    steps[not answer_first]()
    assert bed.alarms[0].state == ("acknowledged" if answer_first else "raised")
    steps[answer_first]()
    assert (bed.alarms[0].state, bed.bed.alarms) == ("resolved", ())


def test_an_alarm_escalates_in_three_steps_and_a_later_repeat_takes_the_last_again(bed):
    bed.show("severe", 1)
    bed.show("none", 599, rate=4)
    assert [seconds for _, seconds in bed.times("escalated")] == approx([121, 241, 361], abs=0.6)
    bed.show("severe", 1)
    bed.show("none", 599, rate=4)
    assert bed.times("escalated")[3:] == [("pain", approx(720.5, abs=0.3))]
    assert bed.alarms[0].escalation == 3


def test_unanswered_pain_that_worsens_after_the_last_step_takes_it_again_at_once(bed):
    bed.show("low", 400, rate=4)
    bed.show("severe", 1)
    assert bed.times("escalated")[3:] == [("pain", approx(400.6, abs=0.2))]


def test_an_answer_stops_escalation_and_a_pause_does_not(bed):
    bed.show("severe", 1)
    bed.do(actions.BeginPause, "Ana", "care", 60)
    bed.wait(130)
    assert (bed.alarms[0].escalation, bed.alarms[0].end_reason) == (1, "paused")
    bed.acknowledge()
    bed.wait(300)
    assert (bed.alarms[0].escalation, bed.alarms[0].state) == (1, "resolved")


def test_a_silence_ends_when_the_level_rises(bed):
    bed.show("low", 2)
    bed.do(actions.Silence, "Ana", bed.alarms[0].uid, 100)
    bed.show("low", 5)
    assert bed.alarms[0].silenced_until
    bed.show("moderate", 1)
    assert bed.alarms[0].silenced_until is None
