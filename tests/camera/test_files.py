"""Pictures and folders as people really save them."""

import shutil

import cv2
import numpy as np
import PIL.Image
import pytest

from footage import still
from painmodels.images import BadImageError
from painwatch.analysis import Analysis
from painwatch.files import read_image, sources
from support import shared

PLAIN = still("in-pain", 5)[:, :240]
SUFFIXES = ["bmp", "TIF", "avif", "ppm", "jp2", "tga", "qoi", "webp"]


def save(path, picture=PLAIN, **options):
    PIL.Image.fromarray(picture[..., ::-1]).save(path, **options)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_picture_of_any_usual_format_is_read_and_a_cut_one_refused(tmp_path, suffix):
    path = save(tmp_path / f"a.{suffix}")
    assert cv2.absdiff(read_image(path), PLAIN).mean() < 4
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadImageError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize("suffix", ["tiff", "avif"])
def test_a_lying_picture_is_turned_upright(tmp_path, suffix):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    path = save(tmp_path / f"a.{suffix}", np.rot90(PLAIN), exif=exif)
    assert cv2.absdiff(read_image(path), PLAIN).mean() < 4


def test_sixteen_bits_are_scaled(tmp_path):
    cv2.imwrite(str(tmp_path / "a.tiff"), PLAIN.astype(np.uint16) * 257)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tiff"), PLAIN)


@pytest.mark.parametrize("name", ["phone.HEIC", "renamed.jpg", "no suffix"])
def test_a_tiled_heic_is_scored_as_its_jpeg(sessions, tmp_path, name):
    path = shutil.copy(shared("cases/tiled.heic"), tmp_path / name)
    save(tmp_path / "a.jpg", read_image(path), quality=95)
    (heic,), (jpeg,) = (Analysis(sessions, str(each)) for each in (path, tmp_path / "a.jpg"))
    assert (heic.level, heic.score) == ("severe", pytest.approx(jpeg.score, abs=0.01))
    path.write_bytes(path.read_bytes()[:15_000])
    with pytest.raises(BadImageError, match="truncated"):
        read_image(path)


def test_a_folder_gives_every_picture_and_video(tmp_path):
    media = [save(tmp_path / f"a.{suffix}") for suffix in SUFFIXES]
    media.append(save(tmp_path / "IMG_0001", format="JPEG"))
    media += [tmp_path / f"b.{suffix}" for suffix in ("3gp", "FLV", "gif", "h264", "m2ts", "ogv")]
    for path in (*media, tmp_path / "notes.txt"):
        path.touch()
    assert sources([str(tmp_path)]) == (sorted(map(str, media)), [f"{tmp_path}/notes.txt"])
