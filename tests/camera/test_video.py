"""Videos as recorders, editors and phones write them."""

from fractions import Fraction

import cv2
import pytest

from painwatch.analysis import Analysis
from painwatch.camera.source import parse_aspect, with_escaped_login
from painwatch.camera.video import Video, VideoError
from painwatch.demo import CLIPS
from support import ffmpeg, shared

CLIP = ("-t", 3, "-i", CLIPS / "resting.mp4")
FRAMES = 36


def read(path, aspect=None):
    return list(Video(str(path), aspect))


@pytest.mark.parametrize(
    ("name", "frames"), [("turned.ts", 61), ("anamorphic.mp4", 61), ("trimmed.mp4", 31)]
)
def test_every_frame_of_an_awkward_file_is_scored(sessions, name, frames):
    analysis = Analysis(sessions, str(shared("cases") / name))
    assert [reading.status for reading in analysis] == ["ok"] * frames
    assert len(analysis.summary.alarms) == 1


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "flv"])
def test_longer_sound_is_no_damage_and_a_cut_file_is_named(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    ffmpeg(*CLIP, "-f", "lavfi", "-i", "sine=d=7", "-g", 6, "-movflags", "faststart", path)
    assert len(read(path)) == FRAMES
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 5])
    frames = []
    with pytest.raises(VideoError, match="truncated"):
        frames.extend(Video(str(path)))
    assert 0 < len(frames) < FRAMES


@pytest.mark.parametrize("suffix", ["h264", "gif", "y4m"])
def test_times_are_true_in_a_file_that_states_none(tmp_path, suffix):
    ffmpeg(*CLIP, path := tmp_path / f"a.{suffix}")
    assert read(path)[-1][0] == pytest.approx((FRAMES - 1) / 12, abs=0.02)


def test_time_goes_on_and_the_shape_follows_where_two_recordings_are_joined(tmp_path):
    ffmpeg(*CLIP, "-c:v", "libx264", first := tmp_path / "a.ts")
    ffmpeg(*CLIP, "-c:v", "libx264", "-vf", "scale=144:288", second := tmp_path / "b.ts")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    frames = read(first)
    assert [at for at, _ in frames] == pytest.approx([n / 12 for n in range(72)], abs=0.01)
    assert frames[0][1].shape == frames[-1][1].shape == (288, 288, 3)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_rotation_is_applied_as_players_do(tmp_path, degrees):
    lying = tmp_path / "lying.mp4"
    ffmpeg(*CLIP, "-vf", "crop=240:288", lying)
    ffmpeg("-i", lying, "-c", "copy", "-metadata:s:v", f"rotate={degrees}", tmp_path / "a.mp4")
    ffmpeg("-i", tmp_path / "a.mp4", "-frames:v", 1, tmp_path / "shown.png")
    shown = cv2.imread(str(tmp_path / "shown.png"))
    assert cv2.absdiff(read(tmp_path / "a.mp4")[0][1], shown).mean() < 3


def test_a_recorder_that_declares_no_aspect_can_be_given_one(tmp_path):
    ffmpeg(*CLIP, "-vf", "scale=144:288,setsar=1", path := tmp_path / "a.mp4")
    assert read(path)[0][1].shape == (288, 144, 3)
    assert read(path, parse_aspect("1:1"))[0][1].shape == (288, 288, 3)


def test_a_file_without_pictures_says_so(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "sound.mp4")
    (tmp_path / "notes.txt").write_text("Bed 12 was turned at two.\n" * 200)
    for path in tmp_path.iterdir():
        with pytest.raises(VideoError, match="no video"):
            read(path)


@pytest.mark.parametrize("text", ["16:9", "16/9", " 16 x 9 ", "1920:1080"])
def test_an_aspect_is_read_as_people_write_it(text):
    assert parse_aspect(text) == Fraction(16, 9)


@pytest.mark.parametrize("text", ["", "wide", "0", "16:0", "0:0", "-4:3", "1000:1"])
def test_a_wrong_aspect_is_refused(text):
    with pytest.raises(ValueError, match="16:9"):
        parse_aspect(text)


@pytest.mark.parametrize(
    ("given", "opened"),
    [
        ("cam:pa#ss@host/a", "cam:pa%23ss@host/a"),
        ("cam:123#@host:554/a?b=1", "cam:123%23@host:554/a?b=1"),
        ("cam:p/a?s@host/a", "cam:p%2Fa%3Fs@host/a"),
        ("cam:p@s#1@host/a", "cam:p%40s%231@host/a"),
        ("cam:pa%23ss@host/a", None),
        ("host:554/user=a@b/stream", None),
        ("cam:pass@[::1]:554/a@b", None),
        ("host/a", None),
    ],
)
def test_a_password_is_escaped_and_a_path_is_not(given, opened):
    assert with_escaped_login(f"rtsp://{given}") == f"rtsp://{opened or given}"
