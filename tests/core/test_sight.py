"""A bed is scored often enough for its rules, or has a technical alarm."""

import pytest
from pytest import approx

from bedside import Bedside
from painwatch.core.bed import Gap
from painwatch.core.state import Moment, Tick
from simulated_servers import START


def causes(bed):
    return [alarm.cause for alarm in bed.alarms]


@pytest.mark.parametrize(
    ("fault", "cause", "delay"),
    [
        (None, "camera_lost", 15),
        ("damaged", "frames_not_scored", 20),
        ("frozen", "frozen", 10),
        ("no_face", "face_out_of_sight", 120),
        ("covered", "face_out_of_sight", 120),
        ("dark", "face_out_of_sight", 120),
        ("unclear", "face_out_of_sight", 120),
    ],
)
def test_one_fault_is_one_alarm_and_clears_by_itself(fault, cause, delay):
    bed = Bedside()
    bed.show("none", 10)
    if fault:
        bed.show(fault, 300, rate=4)
    else:
        bed.wait(300)
    bed.show("none", 30)
    assert bed.times("raised") == [(cause, approx(10 + delay, abs=0.8))]
    assert bed.times("resolved") == [(cause, approx(310, abs=1.5))]


@pytest.mark.parametrize("interval", [0.5, 1, 1.4, 2.4, 5, 14])
@pytest.mark.parametrize(("busy", "cause"), [(0.05, "too_few_frames"), (0.9, "overloaded")])
def test_a_low_rate_is_blamed_on_whoever_takes_the_time(interval, busy, cause):
    bed = Bedside()
    bed.show("none", 300, 1 / interval, busy=busy * interval)
    bed.show("none", 5)
    assert bed.times("raised") == [(cause, approx(24, abs=4.5))]
    assert bed.times("resolved") == [(cause, approx(301, abs=7))]


def test_three_frames_a_second_are_enough():
    bed = Bedside()
    bed.show("none", 300, rate=3)
    assert bed.alarms == []


def test_a_camera_that_is_slower_than_its_loss_is_soon_one_fault():
    bed = Bedside()
    bed.show("none", 600, 1 / 20)
    assert causes(bed) == ["camera_lost", "camera_lost", "too_few_frames"]


def test_a_rate_that_is_low_because_most_frames_fail_says_so():
    bed = Bedside()
    bed.show("none", 60, rate=1, after_failure=True)
    assert causes(bed) == ["frames_not_scored"]


def test_the_cause_follows_when_the_server_recovers_and_the_camera_stays_slow():
    bed = Bedside()
    bed.show("none", 30, rate=1, busy=1)
    bed.show("none", 60, rate=1)
    assert [alarm.cause for alarm in bed.bed.alarms] == ["too_few_frames"]


@pytest.mark.parametrize(
    ("shown", "cause", "delay"), [("no_face", "face_out_of_sight", 120), ("frozen", "frozen", 10)]
)
def test_a_low_rate_does_not_hide_the_loss_of_the_face(shown, cause, delay):
    bed = Bedside()
    bed.show("none", 200, rate=2)
    bed.show(shown, 200, rate=2)
    assert bed.times("raised")[1:] == [(cause, approx(200 + delay, abs=1))]


def test_a_break_in_a_good_stream_is_no_low_rate():
    bed = Bedside()
    for _ in range(10):
        bed.show("none", 30)
        bed.wait(14)
    assert bed.alarms == []


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ([("no_face", 30, 4), ("none", 0.25, 4)], "face_out_of_sight"),
        ([("no_face", 100, 4), ("none", 2, 10)], "face_out_of_sight"),
        ([("no_face", 21, 10), ("none", 19, 2)], "face_out_of_sight"),
        ([("none", 1, 30), ("none", 5, 0.2)], "too_few_frames"),
    ],
)
def test_glimpses_do_not_keep_the_alarm_away(pattern, cause):
    bed = Bedside()
    while bed.seconds < 200:
        for shown, seconds, rate in pattern:
            bed.show(shown, seconds, rate)
    assert causes(bed)[0] == cause


def gaps(bed):
    found = {each.since: each for each in bed.events if isinstance(each, Gap)}.values()
    return [
        (gap.reason, *(round((time - START).total_seconds()) for time in (gap.since, gap.until)))
        for gap in found
    ]


def test_time_without_readings_is_a_gap_with_its_reason():
    bed = Bedside()
    bed.show("none", 10)
    bed.wait(20)
    bed.show("none", 10)
    bed.show("damaged", 10)
    bed.show("no_face", 10)
    assert gaps(bed) == [("no_camera", 10, 30), ("not_scored", 40, 50)]


def test_a_server_that_stood_still_does_not_blame_the_camera():
    bed = Bedside()
    bed.show("none", 10)
    bed.seconds += 22
    bed.give(Tick(Moment(bed.time, bed.seconds), bed.seconds))
    assert (bed.alarms, gaps(bed)) == ([], [("server_down", 10, 32)])
