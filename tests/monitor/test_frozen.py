"""Frozen and merely still pictures, through real codecs."""

import cv2
import numpy as np
import pytest

from footage import Watched, live, still
from painlab.data.camera import compressed
from painwatch.analysis import Analysis
from support import ffmpeg, jpeg, shared

RATE = 6
SECONDS = 13
CODECS = {
    "H.264": "-c:v libx264 -preset veryfast -crf 30 -g 6",
    "constant rate": "-c:v libx264 -tune zerolatency -b:v 150k -maxrate 150k -bufsize 150k -g 12",
    "MJPEG": "-c:v mjpeg -b:v 400k",
}


def sleeper(at, breath_pixels):
    placing = np.array([[1, 0, 96], [0, 1, breath_pixels * np.sin(at * 1.4)]])
    return cv2.warpAffine(still("asleep", 0), placing, (480, 288), None, 2, cv2.BORDER_REPLICATE)


def with_clock(picture, at):
    return cv2.putText(picture.copy(), f"03:14:{at:06.3f}", (8, 24), 0, 0.7, (255, 255, 255), 2)


def statuses(sessions, path, picture_at, options):
    pictures = (with_clock(picture_at(n / RATE), n / RATE) for n in range(SECONDS * RATE))
    raw = ("-f", "rawvideo", "-pix_fmt", "bgr24", "-s", "480x288", "-r", RATE, "-i", "-")
    frames = b"".join(each.tobytes() for each in pictures)
    # With several threads, x264 at a constant rate gives another stream each time.
    ffmpeg(*raw, *options.split(), "-threads", 1, path, frames=frames)
    return [reading.status for reading in Analysis(sessions, str(path))]


def test_one_picture_as_h264_is_frozen_for_good(sessions):
    readings = list(Analysis(sessions, str(shared("cases/frozen.mp4"))))
    assert {reading.status for reading in readings if reading.stamp.seconds > 8.5} == {"frozen"}


@pytest.mark.parametrize("codec", CODECS)
def test_a_clock_does_not_keep_a_frozen_picture_alive(sessions, tmp_path, codec):
    picture = live(sleeper(0, 0))
    seen = statuses(sessions, tmp_path / "a.mkv", lambda _: picture, CODECS[codec])
    assert set(seen[10 * RATE :]) == {"frozen"}


@pytest.mark.parametrize("codec", CODECS)
def test_a_sleeper_under_a_denoising_camera_is_not_frozen(sessions, tmp_path, codec):
    options = f"-vf hqdn3d=6:4:10:8 {CODECS[codec]}"
    seen = statuses(sessions, tmp_path / "a.mkv", lambda at: live(sleeper(at, 0.3)), options)
    assert set(seen) == {"ok"}


def test_a_camera_that_varies_its_quality_and_size_can_still_freeze(sessions):
    rng = np.random.default_rng(0)
    picture = live(sleeper(0, 0))

    def sent():
        sized = cv2.resize(picture, (400, 240)) if rng.random() < 0.2 else picture
        return cv2.imencode(".jpg", sized, [1, int(rng.integers(50, 90))])[1].tobytes()

    assert Watched(sessions).watch(sent, 10)[-1].status == "frozen"


@pytest.mark.parametrize(("rate", "repeats"), [(0.2, 1), (5, 1), (30, 3)])
def test_a_little_noise_is_life_at_any_rate(sessions, rate, repeats):
    rng = np.random.default_rng(0)
    picture = sleeper(0, 0)

    def frames():
        while True:
            faint = (picture + rng.normal(0.5, 0.6, picture.shape)).clip(0, 255).astype(np.uint8)
            yield from [jpeg(faint)] * repeats

    readings = Watched(sessions).watch(frames().__next__, max(10, 25 / rate), rate)
    assert {reading.status for reading in readings} == {"ok"}


def test_an_empty_bed_that_shows_no_life_is_only_out_of_sight(sessions):
    bed = Watched(sessions)
    empty = compressed(np.full((288, 480, 3), 120, np.uint8), 80)
    assert bed.watch(lambda: with_clock(empty, bed.at), 10)[-1].status == "no_face"
