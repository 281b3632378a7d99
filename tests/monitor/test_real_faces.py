"""The shipped models and the rules together, on scenes put together from the demo's clips."""

import cv2
import numpy as np
import pytest

from footage import PAIN, Watched, calm, empty_bed, grimace, live, still
from painlab.data.camera import compressed, grey, noisy
from painmodels.crop import Box, crop
from painmodels.labels import Level
from support import jpeg, shared


@pytest.fixture
def bed(sessions):
    return Watched(sessions)


def wide_shot(picture):
    shot = np.full((480, 640, 3), 150, np.uint8)
    shot[300:396, 420:516] = cv2.resize(picture, (96, 96), interpolation=cv2.INTER_AREA)
    return shot


CONDITIONS = {
    **{
        f"turned {a}": lambda p, a=a: crop(p, Box(144, 144, 340, np.radians(a)), 340)
        for a in range(0, 360, 45)
    },
    "grey": grey,
    "infrared": lambda p: grey(p, (0, 0.1, 0.95)),
    "dim": lambda p: noisy(p, np.random.default_rng(0), 3, gain=0.25),
    "compressed": lambda p: compressed(p, 15),
    "48 px": wide_shot,
    "4K": lambda p: cv2.copyMakeBorder(
        cv2.resize(p, (2160, 2160)), 0, 0, 840, 840, cv2.BORDER_REPLICATE
    ),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_the_first_frame_is_scored_in_any_condition(sessions, condition):
    change = CONDITIONS[condition]
    assert Watched(sessions).see(change(grimace())).level in PAIN
    assert Watched(sessions).see(change(calm())).level is Level.NONE


def test_a_neckline_in_a_poor_picture_is_not_a_second_person(sessions):
    for path in shared("faces").glob("*/synpain_*"):
        picture = cv2.imread(str(path))
        for poor in (compressed(picture, 10), noisy(picture, np.random.default_rng(0), 5, 0.2)):
            assert Watched(sessions).see(poor).status == "ok", path


def test_not_seeing_is_never_no_pain(sessions):
    dark = noisy(grimace(), np.random.default_rng(0), 2, gain=0.02)
    for picture, status in (
        (empty_bed(), "no_face"),
        (dark, "dark"),
        (np.zeros((1, 1, 3), np.uint8), "dark"),
    ):
        reading = Watched(sessions).see(picture)
        assert (reading.status, reading.level, reading.score, reading.vas) == (
            status,
            None,
            None,
            None,
        )


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (5000, 3), (17, 33)])
def test_a_picture_of_any_shape_is_answered(bed, shape):
    assert bed.see(np.full((*shape, 3), 128, np.uint8)).status == "no_face"


def test_a_face_is_scored_the_moment_it_comes_into_view(bed):
    bed.watch(empty_bed, 1)
    assert bed.watch(grimace, 0.2)[0].level in PAIN


def test_a_track_that_the_detector_no_longer_confirms_is_dropped(bed, monkeypatch):
    def nothing(*_, **__):
        yield from ()
        return []

    bed.watch(calm, 1)
    monkeypatch.setattr("painmodels.faces.find_heads", nothing)
    readings = bed.watch(calm, 8)
    assert (readings[10].status, readings[-1].status) == ("ok", "no_face")


def test_a_picture_is_frozen_only_after_some_seconds(bed):
    picture = calm()
    readings = bed.watch(lambda: picture, 10)
    assert (readings[25].status, readings[-1].status) == ("ok", "frozen")
    assert bed.watch(calm, 0.4)[-1].status == "ok"


def test_a_blanket_over_the_eyes_is_not_scored(bed):
    def covered():
        picture = calm()
        picture[:160] = (200, 170, 120)
        return picture

    bed.watch(calm, 1)
    assert {reading.status for reading in bed.watch(covered, 2)} <= {"covered", "no_face"}


def test_a_grimace_held_from_the_first_frame_for_ten_minutes_stays_pain(bed):
    readings = bed.watch(grimace, 3) + bed.watch(grimace, 600, rate=2)
    assert {reading.level for reading in readings} <= set(PAIN)
    assert min(reading.vas for reading in readings[14:]) >= 5
    assert bed.alarms == 1


def test_the_frame_rate_changes_neither_alarms_nor_much_of_the_vas(sessions):
    results = []
    for rate in (5, 30):
        bed = Watched(sessions)
        assert bed.watch(calm, 3, rate)[-1].vas < 1.5
        results.append((bed.watch(grimace, 3, rate)[-1].vas, bed.alarms))
    assert results[0] == (pytest.approx(results[1][0], abs=0.7), 1) and results[1][1] == 1


def test_a_declared_resting_face_is_corrected_and_a_real_grimace_still_alarms(bed):
    def frown():
        return live(still("in-pain", 3.3))

    before = bed.watch(frown, 5)[-1]
    assert before.level is not Level.NONE
    bed.declare_resting_face()
    after, alarms = bed.watch(frown, 20)[-1], bed.alarms
    assert after.level is Level.NONE
    assert after.vas < min(before.vas, 1.5)
    worse = bed.watch(grimace, 4)[-1]
    assert worse.level in PAIN and worse.vas >= 3
    assert bed.alarms == alarms + 1


@pytest.mark.parametrize("send", [jpeg, np.asarray], ids=["JPEG", "video frame"])
def test_a_large_picture_is_read_smaller_without_losing_the_patient(bed, send):
    def in_4k(picture, side):
        wide = np.full((2160, 3840, 3), 150, np.uint8)
        wide[300 : 300 + side, 2000 : 2000 + side] = cv2.resize(picture, (side, side))
        return send(wide)

    frozen = in_4k(grimace(), 1700)
    readings = bed.watch(lambda: frozen, 7, rate=2)
    assert bed.offline.see(frozen, bed.at)[1].picture.overview.shape[:2] == (540, 960)
    assert len({reading.level for reading in readings} - {Level.NONE, None}) == 1
    assert bed.watch(lambda: frozen, 3, rate=2)[-1].status == "frozen"
    bed.at += 11
    assert bed.see(in_4k(calm(), 200)).level is Level.NONE
