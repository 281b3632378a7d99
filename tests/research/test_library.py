import itertools
import re
import subprocess
import sys
import tracemalloc
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import pandas
import PIL.Image
import pytest
from pandas.testing import assert_frame_equal

import painwatch
from footage import calm, grimace, still
from painmodels.pose import pitch_of, yaw_of
from painwatch.camera.video import Video
from support import ROOT, shared

BLANK = np.zeros((64, 64, 3), np.uint8)


def table(source, **options):
    return pandas.DataFrame(painwatch.analyze(source, **options))


def test_the_code_in_the_docs_runs(study, capsys):
    page = (ROOT / "docs" / "research.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert Path("pain.png").stat().st_size > 10_000
    assert "study/pain.mp4" in capsys.readouterr().out


def test_importing_the_package_loads_nothing_heavy_and_scoring_needs_no_extra(clips):
    code = f"""
import sys, painwatch
assert painwatch.__version__ and not {{"numpy", "pydantic"}} & set(sys.modules)
unfinished = painwatch.analyze({str(clips / "rest.mp4")!r})
next(unfinished)
assert not {{"torch", "pandas", "scipy", "matplotlib"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_arrays_give_the_rows_of_their_file(clips):
    times, pictures = zip(*Video(str(clips / "pain.mp4")), strict=True)
    expected = table(clips / "pain.mp4").assign(source="frames")
    assert_frame_equal(table(np.stack(pictures)[..., ::-1], times=times), expected)
    assert_frame_equal(table(iter(pictures), times=times, colors="bgr"), expected)
    assert table(pictures, fps=12, colors="bgr").seconds.equals(expected.seconds)


def test_one_picture_in_each_form():
    rgb = grimace()[..., ::-1]
    forms = [rgb, PIL.Image.fromarray(rgb), np.dstack([rgb, rgb[..., 0]])]
    assert len({next(painwatch.analyze(form))["pspi"] for form in forms}) == 1
    assert next(painwatch.analyze(rgb[..., 1]))["status"] == "ok"


def test_an_endless_source_is_read_lazily_in_constant_memory():
    rows = painwatch.analyze((calm() for _ in itertools.count()), fps=30, colors="bgr")
    tracemalloc.start()
    held = []
    for _ in range(2):
        deque(itertools.islice(rows, 300), maxlen=0)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 300_000


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (BLANK / 255, {}, "float64, and must hold uint8"),
        (BLANK.transpose(2, 0, 1), {}, r"shape \(3, 64, 64\)"),
        (BLANK[:0], {}, "shape"),
        (BLANK[0, 0], {}, "shape"),
        ([BLANK, None], {"fps": 1}, "frame 1 is a NoneType"),
        ([BLANK], {}, "fps or times"),
        ([BLANK], {"fps": 0}, "above 0"),
        ([BLANK] * 2, {"times": [0]}, "more frames"),
        ([BLANK], {"times": [0, 1]}, "more times"),
        ([BLANK] * 2, {"times": [1, 1]}, "rise"),
        ([BLANK], {"times": [np.nan]}, "rise"),
        ([], {}, "no paths or frames"),
        (7, {}, "neither a path"),
        (BLANK, {"colors": "hsv"}, "'rgb' or 'bgr'"),
        (BLANK, {"face": "top"}, "left, right, largest"),
        (BLANK, {"region": (0, 0, 320, 240)}, "fractions"),
        ("a.mp4", {"fps": 30}, "for arrays"),
    ],
)
def test_a_mistake_is_named(source, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        list(painwatch.analyze(source, **options))


def test_a_bad_file_raises_alone_and_warns_among_others(study):
    (study / "bad.mp4").write_text("text")
    with pytest.raises(FileNotFoundError, match="gone"):
        painwatch.analyze(["study", "gone.mp4"])
    with pytest.raises(painwatch.SourceError, match=r"bad\.mp4: it is not a readable video"):
        table(study / "bad.mp4")
    with pytest.warns(painwatch.SourceWarning, match=r"bad\.mp4"):
        bad, *others = painwatch.analyze("study").summaries()
    assert (bad["frames"], bad["share_seen"]) == (0, 0) and "readable" in bad["error"]
    assert [(row["frames"], row["error"]) for row in others] == [(36, None)] * 3


def test_a_summary_agrees_with_its_frames(study):
    results = painwatch.analyze("study")
    frames = pandas.DataFrame(results).groupby("source")
    files = pandas.DataFrame(results.summaries()).set_index("source")
    assert files.share_seen.tolist() == pytest.approx([2 / 3, 1, 1], abs=1e-3)
    assert np.allclose(files.mean_score, frames.score.mean(), atol=1e-4)
    assert np.allclose(files.peak_vas, frames.vas.max(), equal_nan=True)
    in_pain = frames.score.agg(lambda scores: (scores > 0.5).sum() / 12)
    assert np.allclose(files.seconds_in_pain, in_pain, atol=1e-3)
    assert files.alarms.tolist() == frames.alarm.sum().tolist() == [0, 1, 0]


def test_a_gap_between_frames_is_not_seen():
    pictures = [calm() for _ in range(4)]
    (row,) = painwatch.analyze(pictures, times=[0, 1, 31, 32], colors="bgr").summaries()
    assert row["share_seen"] == pytest.approx(6 / 33, abs=1e-3)


def test_the_head_is_in_the_sources_pixels_when_perception_reduces_them():
    large = cv2.resize(calm(), (2881, 2881))
    rows = table([large] * 3, fps=30, colors="bgr", landmarks=True)
    small = table(calm(), colors="bgr", landmarks=True)
    names = ["head_x", "head_y", "head_size", "x_30", "y_8"]
    assert np.allclose(rows[names], small[names] * 10, rtol=0.04)


def test_angles_have_the_documented_signs_beside_openfaces():
    theirs = pandas.read_csv(shared("tables/openface.csv"), skipinitialspace=True)
    points = np.stack([theirs[[f"{axis}_{n}" for n in range(68)]] for axis in "xy"], axis=-1)
    assert theirs.pose_Rx.corr(pandas.Series(map(pitch_of, points))) < -0.9
    assert theirs.pose_Ry.corr(pandas.Series(map(yaw_of, points))) > 0.9


def test_two_people_give_nothing_and_the_cure_is_named(clips):
    with pytest.warns(painwatch.SourceWarning, match="face='left'"):
        (row,) = painwatch.analyze(clips / "two.mp4").summaries()
    assert row["share_seen"] == 0 and np.isnan(row["seconds_in_pain"])


@pytest.mark.parametrize(
    ("options", "is_right"),
    [
        ({"face": "left"}, False),
        ({"face": "right"}, True),
        ({"face": "largest"}, True),
        ({"region": (0, 0, 0.5, 1)}, False),
    ],
)
def test_one_of_two_people_is_chosen(clips, options, is_right):
    rows = table(clips / "two.mp4", **options)
    assert set(rows.status) == {"ok"}
    assert set(rows.head_x > 288) == {is_right}
    assert rows.alarm.sum() == is_right


def test_a_chosen_person_may_come_late_and_nobody_takes_their_place(clips):
    pictures = np.stack([picture for _, picture in Video(str(clips / "two.mp4"))])
    pictures[:6, :, :288] = 150
    pictures[30:, :, :288] = 150
    rows = table(pictures, fps=12, colors="bgr", face="left", baseline=still("resting", 0))
    assert (rows.head_x[24:30] < 288).all()
    assert "ok" not in set(rows.status[30:])


def test_a_baseline_changes_the_judgement_and_not_the_measurements(tmp_path):
    onset = painwatch.analyze([still("in-pain", n / 12) for n in range(60)], fps=12, colors="bgr")
    frown = next(still("in-pain", row["frame"] / 12) for row in onset if row["score"] > 0.9)
    cv2.imwrite(str(tmp_path / "rest.png"), calm())
    against_rest = table(frown, colors="bgr", baseline=tmp_path / "rest.png")
    against_itself = table(frown, colors="bgr", baseline=frown)
    assert against_rest.level[0] != "none" and against_itself.level[0] == "none"
    assert against_rest.pspi.equals(against_itself.pspi)
    for picture, words in ((grimace(), "severe"), (BLANK, "one clear face")):
        with pytest.raises(painwatch.SourceError, match=words):
            painwatch.analyze(frown, colors="bgr", baseline=picture)


def test_each_folder_has_its_own_baseline(tmp_path):
    for name in ("resting", "smiling"):
        (tmp_path / name).mkdir()
        cv2.imwrite(str(tmp_path / name / "neutral.png"), still(name, 0))
        cv2.imwrite(str(tmp_path / name / "trial.png"), still(name, 4))
    each = [table(path.parent, baseline=path) for path in sorted(tmp_path.glob("*/neutral.png"))]
    together = table(tmp_path, baseline_name="neutral.*")
    assert_frame_equal(together, pandas.concat(each, ignore_index=True))
    assert not together.score.equals(table(tmp_path).score)
    (tmp_path / "smiling" / "neutral.png").unlink()
    with pytest.raises(painwatch.SourceError, match=r"trial\.png: its folder has no"):
        painwatch.analyze(tmp_path, baseline_name="neutral.*")
