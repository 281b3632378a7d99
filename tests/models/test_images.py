import contextlib
import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from footage import still
from painmodels.images import MAX_BYTES, BadImageError, decode

PLAIN = still("resting", 0)[:, :240]


def saved(format, mode="RGB", turn=None, **options):
    image = Image.fromarray(PLAIN[..., ::-1]).convert(mode, palette=Image.Palette.ADAPTIVE)
    (image.transpose(turn) if turn else image).save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def lying(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(format, turn=Image.Transpose.ROTATE_90, exif=exif)


ORDINARY = {
    "jpeg": saved("JPEG"),
    "progressive": saved("JPEG", progressive=True),
    "cmyk": saved("JPEG", "CMYK"),
    "zero-padded": saved("JPEG") + bytes(5000),
    "alpha": saved("PNG", "RGBA"),
    "palette": saved("PNG", "P"),
    "16-bit": cv2.imencode(".png", PLAIN.astype(np.uint16) * 257)[1].tobytes(),
    "webp": saved("WEBP"),
    "zero-padded png": saved("PNG") + bytes(5000),
    "zero-padded webp": saved("WEBP") + bytes(5000),
    **{f"exif {format}": lying(format) for format in ("JPEG", "PNG", "WEBP")},
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_image_is_the_plain_one(name):
    picture = decode(ORDINARY[name])
    assert picture.shape == PLAIN.shape
    assert cv2.absdiff(picture, PLAIN).mean() < 4


@pytest.mark.parametrize("subsampling", ["4:4:4", "4:2:2", "4:2:0"])
@pytest.mark.parametrize("stray_bytes", [b"", bytes(range(1, 40))], ids=["flawless", "as webcams"])
def test_a_jpeg_has_the_same_pixels_whichever_library_decodes_it(subsampling, stray_bytes):
    data = saved("JPEG", subsampling=subsampling)
    expected = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    np.testing.assert_array_equal(decode(data[:-2] + stray_bytes + data[-2:]), expected)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_a_grey_image_has_three_equal_channels(format):
    grey = cv2.cvtColor(cv2.cvtColor(PLAIN, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    assert cv2.absdiff(decode(saved(format, "L")), grey).mean() < 4


@pytest.mark.parametrize("name", ["jpeg", "progressive", "alpha", "webp"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
def test_a_truncated_image_is_refused(name, share):
    with pytest.raises(BadImageError, match="truncated"):
        decode(ORDINARY[name][: int(len(ORDINARY[name]) * share)])


def test_padding_does_not_hide_a_truncated_jpeg():
    with pytest.raises(BadImageError, match="truncated"):
        decode(ORDINARY["jpeg"][:4000] + bytes(50_000))


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (b"", "bad_image", "empty"),
        (b"hello", "bad_image", "not a JPEG"),
        (saved("BMP"), "bad_image", "not a JPEG"),
        (bytes(MAX_BYTES + 1), "too_large", f"limit is {MAX_BYTES}"),
    ],
    ids=["empty", "text", "bmp", "huge"],
)
def test_a_refusal_names_its_cause(data, code, cause):
    with pytest.raises(BadImageError, match=cause) as refusal:
        decode(data)
    assert refusal.value.code == code


def test_pixels_are_counted_before_decoding(monkeypatch):
    png = saved("PNG")
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(BadImageError, match="60000x60000 pixels"):
        decode(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@given(st.sampled_from(sorted(ORDINARY)), st.integers(0, 700), st.binary(min_size=1, max_size=8))
def test_damage_gives_a_picture_or_a_refusal(name, place, junk):
    data = ORDINARY[name]
    with contextlib.suppress(BadImageError):
        assert decode(data[:place] + junk + data[place + len(junk) :]).shape[2] == 3
