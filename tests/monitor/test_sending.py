"""What a camera is told to send, on simulated links."""

import math
from collections import deque

import cv2
import numpy as np
import pytest

from footage import PAIN, Watched, live, still
from painmodels.crop import Box
from painmodels.people import Mark, Role
from painmodels.picture import Decoder
from painwatch.camera.jpeg import prepare
from painwatch.monitor.sending import Link, Sending
from scripted import calm
from support import ask, jpeg

FULL_HD = (1920, 1080)


def head(pixels, x=0.5, has_moved=True):
    return Mark(Box(x, 0.28, pixels / 1920), Role.PATIENT, has_moved)


def connected(size=FULL_HD):
    sending = Sending()
    sending.arrive(0, size, 0)
    return sending


def rates(source_rate, capacity_at, seconds):
    """Returns the frames that arrive in each second, and the last step of thrift."""
    link = Link()
    unanswered = deque()
    free_at = 0
    arrivals = []
    for number in range(seconds * source_rate):
        at = number / source_rate
        while unanswered and unanswered[0][0] + 0.15 <= at:
            arrived_at, arrived = unanswered.popleft()
            link.arrive(arrived, arrived_at)
            arrivals.append(arrived_at)
        if len(unanswered) < 4:
            free_at = max(free_at, at) + 100_000 * (2 / 3) ** link.step / capacity_at(at)
            unanswered.append((free_at + 0.15, number))
    return np.histogram(arrivals, range(seconds))[0], link.step


@pytest.mark.parametrize("source_rate", [5, 12, 30])
def test_a_poor_link_holds_five_frames_a_second(source_rate):
    per_second, _ = rates(source_rate, lambda _: 250_000, 600)
    assert per_second[5:].mean() >= 4.9


@pytest.mark.parametrize("source_rate", [3, 5, 30])
def test_a_good_link_or_one_that_has_recovered_gets_the_best_pictures(source_rate):
    assert rates(source_rate, lambda _: math.inf, 60)[1] == 0
    assert rates(source_rate, lambda at: 100_000 if at < 20 else math.inf, 120)[1] == 0


def test_the_size_follows_the_head_and_ignores_its_small_movements():
    sending = connected()
    assert sending.instructions(head(432), 0)["send"]["side"] == 640
    assert sending.instructions(head(450, x=0.52), 0.1) == {}
    far = sending.instructions(head(60), 0.2)["send"]
    assert (far["side"], far["coarse_side"]) == (1920, 704)
    assert far["sharp"] == pytest.approx((0.467, 0.439, 0.533, 0.556), abs=0.001)


def test_a_face_that_may_be_a_poster_does_not_shrink_the_room_away():
    assert connected().instructions(head(700, has_moved=False), 0)["send"]["side"] == 960


def test_while_no_face_shows_a_full_picture_is_asked_for_now_and_then():
    sending = connected()
    sending.instructions(head(432), 0)
    told = {at: sending.instructions(None, at) for at in np.arange(0, 10, 0.25)}
    asked = {at: each["send_once"]["side"] for at, each in told.items() if each}
    assert asked == {1: 1920, 5: 1920, 9: 1920}


@pytest.mark.parametrize("pixels", [160, 288, 900])
def test_what_is_sent_takes_a_third_of_the_bytes_and_reads_the_same(sessions, pixels):
    def wide(second):
        room = np.full((1080, 1920, 3), 150, np.uint8)
        room[60:] = np.hstack([live(half) for half in np.hsplit(room[60:], 2)])
        face = cv2.resize(still("in-pain", second), (pixels, pixels))
        room[100 : 100 + pixels, 700 : 700 + pixels] = live(face)
        return room

    _, seen = Watched(sessions).offline.see(wide(0.5), 0)
    mark = Mark(seen.box.zoomed(1 / 1920), Role.PATIENT, has_moved=True)
    setting = connected().instructions(mark, 0)["send"]
    for second, levels in ((0.5, ("none",)), (5, PAIN)):
        sent = prepare(wide(second), setting)
        assert (
            len(sent) < len(prepare(wide(second), {"side": 1920, "quality": 85, "sharp": None})) / 3
        )
        assert max(Decoder().read(sent).shape) == setting["side"]
        assert Watched(sessions).see(sent).level in levels


def test_only_a_camera_that_gives_its_size_is_told_what_to_send(client):
    client.put("/v1/beds/a", json={})
    with client.socket("a") as stream:
        assert "send" not in ask(stream, jpeg(calm()))
        assert ask(stream, jpeg(calm()), size=[1920, 1080])["send"]["side"] == 960
        assert "send" not in ask(stream, jpeg(calm()), size=[1920, 1080])
        assert ask(stream, jpeg(calm()), size=[0, 1080])["code"] == "bad_header"
