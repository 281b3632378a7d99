from datetime import timedelta

import pytest

from painwatch.core.state import Moment
from painwatch.monitor.clock import FrameClock
from painwatch.times import now

NOW = now()


def stamps(*frames):
    """Each frame is (the camera's seconds from NOW or None, seconds at arrival)."""
    clock = FrameClock(0)
    return [
        clock.stamp(
            0,
            None if taken is None else NOW + timedelta(seconds=taken),
            Moment(NOW + timedelta(seconds=arrived), arrived),
        )
        for taken, arrived in frames
    ]


def test_a_right_clock_gives_both_pace_and_time():
    _, second = stamps((0, 0), (0.1, 0.9))
    assert (second.seconds, second.time) == (pytest.approx(0.1), NOW + timedelta(seconds=0.1))


def test_a_wrong_clock_gives_the_pace_but_not_the_time():
    _, second = stamps((-9000, 0), (-8999.9, 0.9))
    assert (second.seconds, second.time) == (pytest.approx(0.1), NOW + timedelta(seconds=0.9))


@pytest.mark.parametrize("taken", [None, 0, -3600, 3600])
def test_a_clock_that_is_absent_stuck_or_jumps_gives_way_to_arrival(taken):
    assert stamps((0, 0), (taken, 0.2))[1].seconds == pytest.approx(0.2)
