"""What it costs to search for a lost face, counted in the networks' inputs, and what it buys."""

from collections import Counter

import cv2
import numpy as np
import pytest

from footage import PAIN, Watched, calm, grimace, live, still
from painmodels.bundle import Network
from painwatch.monitor.offline import OfflineBed

_rng = np.random.default_rng(0)


def turmoil():
    """No face, and nothing like the picture before."""
    return live(cv2.resize(_rng.integers(90, 170, (3, 4, 3), np.uint8), (640, 480)))


def with_face(picture, pixels=288, turn=0, left=300):
    room = turmoil()
    face = cv2.resize(np.rot90(picture, turn).copy(), (pixels, pixels), None, 0, 0, cv2.INTER_AREA)
    room[100 : 100 + pixels, left : left + pixels] = face
    return room


def searched_pixels(bed, monkeypatch, view, seconds, rate):
    """Returns the pixels that the detector is given for each frame."""
    pixels = Counter()

    def run(network, rows):
        if network is Network.DETECTOR:
            pixels[bed.at] += rows.size // 3
        return bed.sessions.run(network, rows)

    monkeypatch.setattr(bed.offline, "_run", run)
    bed.watch(view, seconds, rate)
    return list(pixels.values())


@pytest.mark.parametrize("rate", [10, 30])
def test_turmoil_costs_one_whole_search_a_second_in_small_parts(sessions, monkeypatch, rate):
    bed = Watched(sessions)
    (whole,) = searched_pixels(bed, monkeypatch, turmoil, 1 / rate, rate)
    bed.watch(turmoil, 1, rate)
    parts = searched_pixels(bed, monkeypatch, turmoil, 8, rate)
    assert sum(parts) <= 8 * 0.75 * whole
    assert max(parts) <= whole / 2


@pytest.mark.parametrize("turn", range(4))
@pytest.mark.parametrize("pixels", [130, 288])
@pytest.mark.parametrize("rate", [2, 5, 10])
def test_a_face_that_appears_is_scored_within_a_second(sessions, turn, pixels, rate):
    bed = Watched(sessions)
    bed.watch(turmoil, 4 + turn / rate, rate)
    assert bed.watch(lambda: with_face(grimace(), pixels, turn), 1, rate)[-1].level in PAIN


def test_a_face_that_was_gone_for_a_moment_is_scored_in_its_first_frame(sessions):
    bed = Watched(sessions)
    for left in (20, 330, 20, 330):
        assert bed.watch(lambda left=left: with_face(calm(), left=left), 8, 10)[0].status == "ok"
        bed.watch(turmoil, 0.3, 10)


def test_a_larger_picture_is_searched_at_once(sessions):
    bed = Watched(sessions)
    bed.watch(lambda: cv2.resize(turmoil(), (320, 240)), 5, 10)
    assert bed.watch(lambda: with_face(calm(), 110), 0.1, 10)[0].status == "ok"


def test_a_recording_for_research_loses_no_frame_of_a_face(sessions):
    bed = Watched(sessions)
    bed.offline = OfflineBed(sessions, thorough=True)
    bed.watch(turmoil, 4, 10)
    assert bed.watch(lambda: with_face(calm(), turn=2), 0.03, 30)[0].status == "ok"


@pytest.mark.parametrize("pixels", [130, 100])
def test_a_visitor_beside_a_living_patient_is_noticed(sessions, pixels):
    def room(picture, visitor=None):
        shown = np.full((480, 640, 3), 120, np.uint8)
        shown[100:388, :288] = picture
        if visitor is not None:
            shown[50 : 50 + pixels, -pixels:] = cv2.resize(visitor, (pixels, pixels))
        return live(shown)

    bed = Watched(sessions)
    for view in (calm, grimace, calm):
        bed.watch(lambda view=view: room(view()), 2, 10)
    assert [mark.has_moved for mark in bed.offline._perception.marks()] == [True]
    bed.watch(lambda: room(calm(), still("smiling", 0.5)), 2, 10)
    assert len(bed.offline._perception.marks()) == 2
