import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from painlab.datasets import exports, unbc
from painlab.datasets.readers import read
from painlab.datasets.records import DataError
from painlab.experiments import splits
from painlab.experiments.choices import Choices
from painmodels.labels import UNIT
from support import shared

KINDS = {"unbc": 12, "biovid": 15, "kdef": 105, "jaffe": 63, "synpain": 12, "own": 12}


@pytest.mark.parametrize("kind", KINDS)
def test_each_layout_is_read_whole_and_is_not_taken_for_the_papers_data(tree, kind):
    data = read(kind, tree(kind))
    assert (len(data.recordings), data.problems, data.published) == (KINDS[kind], {}, False)
    assert len({recording.subject for recording in data.recordings}) == 3
    assert next(data.recordings[0].frames()).picture().shape[2] == 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_folder_is_told_what_was_expected(tree, kind):
    with pytest.raises(DataError, match=f"For {kind} it must hold"):
        read(kind, tree("jaffe" if kind != "jaffe" else "kdef"))


def test_unbc_names_a_missing_or_wrong_label_and_keeps_the_other_frames(tree, tmp_path):
    folder = shutil.copytree(tree("unbc"), tmp_path / "unbc")
    labels = sorted((folder / "Frame_Labels" / "PSPI").rglob("*.txt"))
    labels[0].unlink()
    for path, text in zip(labels[1:], ("much", "   2.0000000e+00\r\n", " 1.2e+01"), strict=False):
        path.write_text(text)
    data = read("unbc", folder)
    assert data.recordings[0].frame_labels[:4] == (None, None, 2, 3)
    assert [name.rsplit("/")[-1] for name in data.problems] == [path.name for path in labels[:2]]


def test_facs_rows_are_intensities_but_closed_eyes_count_as_one(tmp_path):
    (path := tmp_path / "f.txt").write_text(
        " 4.0e+00 3.0e+00 0 0\n 4.3e+01 0 0 0\n 5.0e+01 1 0 0\n"
    )
    units = unbc.facs_units(path)
    assert (units[UNIT["AU4"]], units[UNIT["AU43"]], units.sum()) == pytest.approx((0.6, 1, 1.6))


def test_kdef_sessions_are_one_person_and_its_two_misnamed_files_are_known(tmp_path):
    for name in ("AF31V.JPG", "BF31ANS.jpg", "AM31H.JPG", "notes.jpg"):
        (tmp_path / name).touch()
    data = read("kdef", tmp_path)
    assert [(r.subject, data.classes[r.label], r.frontal) for r in data.recordings] == [
        ("F31", "sad", "AF31SAS"),
        ("M31", "surprised", "AM31SUS"),
        ("F31", "angry", "BF31ANS"),
    ]
    assert list(data.problems) == ["notes.jpg"]


def test_synpain_is_at_rest_on_the_left(tree):
    found = {r.name.split("_", 1)[1]: r.label for r in read("synpain", tree("synpain")).recordings}
    assert [name for name, label in found.items() if label] == ["Pain_woman_Old:right"]


def test_real_openface_and_affdex_output():
    openface = exports.exported_units(shared("tables/openface.csv"))
    assert openface.shape == (100, 20) and 0 < np.nanmax(openface) <= 1
    assert not openface[:, [UNIT["AU18"], UNIT["AU24"], UNIT["smirk"]]].any()
    (affdex,) = exports.exported_units(shared("tables/affdex_sdk.json"))
    assert affdex[[UNIT["AU12"], UNIT["AU6"]]] == pytest.approx([1, 0.9418], abs=1e-4)


def test_exports_mark_frames_without_a_face(tmp_path):
    imotions = ["\ufeff#INFO", *["#Study name,x"] * 23, ",".join(["Timestamp", *exports.AFFDEX])]
    imotions += [",".join(["0", *map(str, range(20))]), ",".join(["33", *["NaN"] * 20])]
    frame = {name.replace(" ", ""): n for n, name in enumerate(exports.AFFDEX)}
    files = {
        "a.csv": "\n".join(imotions),
        "b.json": json.dumps([frame, dict.fromkeys(frame)]),
        "c.csv": "frame, success, AU04_r, AU45_r\n1, 1, 0.1, 0.9\n2, 0, 0, 0",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
        seen, lost = exports.exported_units(tmp_path / name)
        assert seen[[UNIT["AU4"], UNIT["AU43"]]] == pytest.approx([0.02, 0.18]), name
        assert np.isnan(lost).all()


@given(st.lists(st.sampled_from("abcdefg"), min_size=8), st.sampled_from(["subjects", "unseen"]))
def test_no_subject_is_on_both_sides(names, protocol):
    subjects = np.array([*names, "a", "b"])
    choices = Choices(protocol=protocol, unseen="a")
    folds = splits.of_frames(subjects, np.arange(len(subjects)) % 4, choices)
    assert all(not set(subjects[train]) & set(subjects[test]) for train, test in folds)
    tested = np.concatenate([test for _, test in folds])
    assert len(set(tested)) == len(tested) == (subjects == "a").sum() or protocol == "subjects"
    assert protocol == "unseen" or sorted(tested) == list(range(len(subjects)))


def test_the_papers_folds_share_out_6000_balanced_frames_without_the_unseen_subject():
    subjects = np.repeat(["a", "b", unbc.UNSEEN], 16_000)
    labels = np.resize([0] * 12 + [1, 2, 3], len(subjects))
    folds = splits.of_frames(subjects, labels, Choices(protocol="10-fold"))
    tested = np.concatenate([test for _, test in folds])
    assert (len(folds), np.bincount(labels[tested]).tolist()) == (10, [1500] * 4)
    assert unbc.UNSEEN not in subjects[tested]
