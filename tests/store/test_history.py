from datetime import timedelta

import numpy as np
import pytest

from painmodels.labels import Level
from painwatch.core import actions
from painwatch.core.alarm import Cause
from painwatch.core.findings import Coverage, PainFrame, PastPain
from painwatch.core.reading import Features, Unwatched
from painwatch.core.seconds import Second
from painwatch.store import alarms, beds, events, history, readings, retention
from painwatch.store.credentials import ADMIN
from painwatch.store.errors import NotFoundError
from painwatch.store.history import Span
from painwatch.times import now

FACE = Features([1.5, -2, -8], np.linspace(0, 1, 20), np.arange(16.0))


def seconds(bed, offsets, level=0, scored=10, status="ok"):
    start = int(bed.stay.admitted_at.timestamp())
    if status != "ok":
        return [Second(bed.stay_id, start + offset, status, 10) for offset in offsets]
    return [
        Second(bed.stay_id, start + offset, "ok", 10, scored, level, 0.5, offset / 100, FACE, "b")
        for offset in offsets
    ]


def after(bed, offset):
    return bed.stay.admitted_at + timedelta(seconds=offset)


def periods(connection, bed, step, limit=1000, until=2**53):
    """From every page."""
    found = []
    start = 0
    while start is not None:
        span = Span(start, until, step)
        page, start = history.periods(connection, bed.stay, span, limit, now())
        found += page
    return found


def test_history_is_summed_up_and_paged_across_holes(database, bed):
    seen = seconds(bed, range(100, 110)) + seconds(bed, range(110, 120), level=2, scored=9)
    with database.write() as connection:
        readings.add(connection, seen + seconds(bed, (95, 5000, 5000), status="no_face"))
        found = periods(connection, bed, step=10, limit=2)
    assert [(p.time, p.status, p.level, p.vas, p.scored, p.share_seen) for p in found] == [
        (after(bed, 90), "no_face", None, None, 0, 0),
        (after(bed, 100), "ok", "none", 1.09, 100, 1),
        (after(bed, 110), "ok", "moderate", 1.19, 90, 0.9),
        (after(bed, 5000), "no_face", None, None, 0, 0),
    ]


@pytest.mark.parametrize(
    ("level", "scored", "status", "shown"),
    [
        (0, 1, "covered", None),
        (3, 1, "covered", None),
        (0, 10, "covered", None),
        (3, 10, "ok", "severe"),
    ],
)
def test_a_period_that_was_hardly_seen_has_no_level_unless_it_saw_pain(
    database, bed, level, scored, status, shown
):
    unseen = seconds(bed, range(1, 5), status="dark") + seconds(bed, range(5, 60), status="covered")
    with database.write() as connection:
        readings.add(connection, seconds(bed, [0], level, scored) + unseen)
        (minute,) = periods(connection, bed, step=60)
    assert (minute.status, minute.level, minute.vas is None) == (status, shown, shown is None)
    assert minute.share_seen == pytest.approx(scored / 600, abs=1e-4)


def test_a_frame_of_a_slow_camera_stands_for_less_than_its_second(database, bed):
    start = int(bed.stay.admitted_at.timestamp())
    lone = [Second(bed.stay_id, start, "ok", 1, 1, 1, 0.9)]
    slow = [Second(bed.stay_id, start + 60 + n, "ok", 2, 2, 0, 0.1) for n in range(60)]
    with database.write() as connection:
        readings.add(connection, lone + slow)
        minutes = periods(connection, bed, step=60)
    assert [(each.level, each.share_seen) for each in minutes] == [(None, 0.0067), ("none", 0.8)]


@pytest.mark.parametrize("limit", [1, 2, 1000])
def test_gaps_are_periods_with_their_reason(database, bed, limit):
    with database.write() as connection:
        readings.add(connection, seconds(bed, [*range(30), *range(355, 360)]))
        for given in (
            Coverage(after(bed, 30), Unwatched.NO_CAMERA),
            actions.BeginPause(after(bed, 120), "Ana", "care", 10),
            actions.Resume(after(bed, 240)),
            Coverage(after(bed, 240), Unwatched.SERVER_DOWN),
            Coverage(after(bed, 355), None),
        ):
            bed = beds.apply(connection, bed, given).bed
        minutes = periods(connection, bed, 60, limit)
        assert len(periods(connection, bed, 1)) == 35
    assert [(minute.status, minute.level, minute.share_seen) for minute in minutes] == [
        ("ok", "none", 0.5),
        ("no_camera", None, 0),
        ("paused", None, 0),
        ("paused", None, 0),
        ("server_down", None, 0),
        ("server_down", None, 0.0833),
    ]


def test_a_gap_that_goes_on_has_rows_up_to_now_and_no_further(database, bed):
    with database.write() as connection:
        beds.apply(connection, bed, actions.BeginPause(after(bed, 3600), "Ana", "away", 480))
        assert len(periods(connection, bed, step=60, limit=7)) in (60, 61, 62)


def test_features_come_back_for_the_bundle_that_made_them(database, bed):
    with database.write() as connection:
        readings.add(connection, seconds(bed, [0]))
        (face,) = readings.features_of(connection, bed.stay_id, "b").values()
        assert readings.features_of(connection, bed.stay_id, "another") == {}
    for name in ("odds", "units", "embedding"):
        np.testing.assert_allclose(getattr(face, name), getattr(FACE, name), atol=1e-3)


def test_pictures_and_readings_expire_but_never_while_their_alarm_is_unanswered(database, bed):
    time = after(bed, 3600)
    with database.write() as connection:
        readings.add(connection, seconds(bed, (600, 3590)))
        frame = PainFrame("uid", "b", 1, Cause.PAIN, Level.LOW, {})
        bed = beds.apply(connection, bed, PastPain(time, frame, 2, None), b"jpeg").bed

    def left_after(days):
        retention.expire(database, time + timedelta(days=days), picture_days=7, reading_days=30)
        with database.write() as connection:
            try:
                picture = alarms.view_picture(connection, ADMIN, 1)
            except NotFoundError:
                picture = None
            rows = len(periods(connection, bed, 1))
            assert len(readings.features_of(connection, bed.stay_id, "b")) == rows
            return picture, rows, bool(events.after(connection, 0)), len(alarms.find(connection))

    assert left_after(8) == (b"jpeg", 2, True, 1)
    assert left_after(99) == (b"jpeg", 1, True, 1)
    with database.write() as connection:
        beds.apply(connection, bed, actions.Acknowledge(time, "Ana", "uid"))
    assert left_after(6) == (b"jpeg", 1, True, 1)
    assert left_after(8) == (None, 1, True, 1)
    assert left_after(31) == (None, 0, False, 1)
