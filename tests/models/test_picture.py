"""A picture gives the same crops, whichever layers it is made of."""

import io

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import Watched, live, still
from painmodels import picture as module
from painmodels.crop import Box, crop
from painmodels.images import BadImageError
from painmodels.inset import InsetFrame
from painmodels.picture import Decoder, Picture
from painwatch.camera.jpeg import prepare
from painwatch.demo import widened
from support import jpeg

ROOM = widened(still("resting", 0), 640, 480)
SETTING = {"side": 640, "quality": 95, "sharp": (0.3, 0.2, 0.7, 0.8), "coarse_side": 200}
WITH_INSET = prepare(ROOM, SETTING)


def apart(one, other):
    return cv2.absdiff(one, other).mean()


@pytest.mark.parametrize(
    "picture",
    [
        Picture.of(ROOM, 320),
        Decoder().read(jpeg(ROOM), 320),
        Decoder().read(WITH_INSET),
        Decoder().read(prepare(ROOM, SETTING | {"coarse_side": 640})),
    ],
    ids=["array", "JPEG", "inset", "inset in a room that is decoded at half size"],
)
@pytest.mark.parametrize(
    "box",
    [Box(320, 240, 240, 0.1), Box(300, 200, 60), Box(200, 300, 130, 2), Box(320, 240, 900)],
    ids=["large", "small", "across the inset's edge", "past the picture"],
)
def test_a_crop_is_that_of_the_whole_picture_and_not_shifted(picture, box):
    cut = picture.crop(box, 112)
    pixel = max(box.side / 112, 1)
    shifts = [(0, 0), (pixel, 0), (-pixel, 0), (0, pixel), (0, -pixel)]
    boxes = [Box(box.x + x, box.y + y, box.side, box.angle) for x, y in shifts]
    errors = [apart(cut, crop(ROOM, each, 112)) for each in boxes]
    assert errors[0] == min(errors) < 3
    assert picture.shape == (480, 640) and apart(picture.whole(), ROOM) < 3


@pytest.mark.parametrize("orientation", [1, 6])
def test_the_shape_is_the_full_one_for_odd_sides_and_a_turn_by_exif(orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.new("RGB", (1283, 721)).save(file := io.BytesIO(), "JPEG", exif=exif)
    picture = Decoder().read(file.getvalue(), 320)
    assert max(picture.overview.shape) == 321
    assert picture.shape == picture.whole().shape[:2]


def test_a_living_large_head_is_decoded_once_at_half_size_and_its_portrait_in_full(
    sessions, monkeypatch
):
    def frame():
        return jpeg(live(np.roll(ROOM, round(6 * np.sin(bed.at * 2)), 0)))

    def decode(*arguments):
        widths.append((pixels := true_decode(*arguments)).shape[1])
        return pixels

    bed = Watched(sessions)
    bed.watch(frame, 3)
    widths = []
    true_decode = module.decode
    monkeypatch.setattr(module, "decode", decode)
    assert {reading.status for reading in bed.watch(frame, 4)} == {"ok"}
    assert widths == [320] * 20
    _, seen = bed.offline.see(frame(), bed.at + 0.1)
    assert seen.portrait() and widths[-2:] == [320, 640]


def test_a_patient_who_falls_still_under_faint_noise_is_not_frozen(sessions):
    rng = np.random.default_rng(0)
    bed = Watched(sessions)
    bed.watch(lambda: jpeg(np.roll(ROOM, round(6 * np.sin(bed.at * 2)), 0)), 3)

    def faint():
        return jpeg((ROOM + rng.normal(0.5, 0.6, ROOM.shape)).clip(0, 255).astype(np.uint8))

    assert {reading.status for reading in bed.watch(faint, 20)} == {"ok"}
    frozen = faint()
    assert bed.watch(lambda: frozen, 9.4)[-1].status == "frozen"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"left": 600}, "bad_image"),
        ({"width": 0, "height": 0}, "bad_image"),
        ({"height": 2000}, "bad_image"),
        ({"width": 60_000, "height": 45_000}, "too_large"),
        ({"inset": b""}, "bad_image"),
        ({"room": b"text"}, "bad_image"),
    ],
)
def test_a_wrong_inset_is_refused(change, code):
    with pytest.raises(BadImageError) as refusal:
        Decoder().read(InsetFrame.unpack(WITH_INSET)._replace(**change).pack())
    assert refusal.value.code == code


@given(st.integers(4, len(WITH_INSET) - 1))
def test_a_truncated_frame_with_an_inset_is_refused(length):
    with pytest.raises(BadImageError):
        Decoder().read(WITH_INSET[:length])
