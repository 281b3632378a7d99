import numpy as np
import pytest

from painmodels.bundle import Window
from painmodels.vas import Segments


def segments_of(times, units):
    segments = Segments(Window(resting_units=[0.1] * 20))
    return np.array([s for at in times for s in segments.add(at, np.full(20, units(at)))])


@pytest.mark.parametrize("rate", [5, 12.5, 30, 60])
def test_steps_are_a_thirtieth_of_a_second_at_any_frame_rate(rate):
    made = segments_of(np.arange(0, 4.1, 1 / rate), lambda at: at / 5)
    np.testing.assert_allclose(made[..., 0].ravel(), np.arange(7 * 16) / 30 / 5, atol=1e-5)


def test_nothing_is_made_up_across_a_gap():
    assert len(segments_of([*np.arange(0, 1, 0.1), *np.arange(60, 61, 0.1)], lambda _: 0.5)) == 3
