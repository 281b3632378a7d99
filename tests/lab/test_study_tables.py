"""A site's own table, as people keep it."""

import json
import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from painlab.datasets.columns import Declared
from painlab.datasets.readers import read
from painlab.datasets.records import DataError
from painlab.datasets.tables import TableError
from painlab.evaluation import statistics
from painlab.evaluation.findings import Curve
from painwatch.demo import CLIPS
from support import run

IN_PAIN = CLIPS / "in-pain.mp4"


def opened(folder, table, *columns, scale=None, encoding="utf-8"):
    for name in ("Zoë.mp4", "in/b.JPG"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    (folder / "Labels.CSV").write_bytes(table.encode(encoding))
    return read("own", folder, Declared.parse(None, columns, [scale] if scale else []))


def own(folder, table, *columns, **options):
    data = opened(folder, table, *columns, **options)
    return [(r.subject, r.label, r.ratings.get("vas")) for r in data.recordings], data.problems


@pytest.mark.parametrize(
    "table",
    [
        "file,subject,level,vas\nZoë.mp4,p7,severe,7.5\nin/b.JPG,p7,none,0\n",
        "\ufeffStudy 4;;;\r\n\r\nFile name;Subject ID;LEVEL;VAS\r\n"
        "zoe\u0308.MP4; P07 ;Severe pain;7,5\r\n;;;\r\nin\\b.jpg;P7;No pain;0\r\n",
        'sep=,\n"VAS","Patient","Video","Level","Note"\n0,p007,b,0.0,"a, b"\n"7,5",p7,./Zoë.mp4,3,',
        "path\tsubject\tpspi\tvas\t\nZoë\tp7\t10\t7.5E+00\t\nb.jpg\tp7\t0\t0.0\t\n",
        "video,participant,level,NRS\nZoë,p7,3,\uff17.5\nin/b,p7,0,0\n",
        "video,participant,level,VAS (mm)\nZoë,p7,3,75\nb,p7,0,0\n",
        "video,participant,level,CPOT\nZoë,p7,3,6\nb,p7,0,0\n",
    ],
    ids=["clean", "european", "quoted", "tabs", "nrs", "millimetres", "cpot"],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, table):
    assert own(tmp_path, table) == ([("p7", 3, 7.5), ("p7", 0, 0)], {})


def test_columns_can_be_mapped_and_a_scale_declared(tmp_path):
    table = "Aufnahme,Kind,Schmerz,level,start_date\nZoë,k1,55,ward 3,May\nb,k1,4,ward 3,May"
    columns = ("file=Aufnahme", "subject=Kind", "vas=Schmerz", "level=none", "start=none")
    found = own(tmp_path, table, *columns, scale="0-100")
    assert found == ([("k1", None, 5.5), ("k1", None, 0.4)], {})
    assert own(tmp_path, "file,subject,vas\nZoë,a,3\nb,a,12", scale="vas=BPS")[0] == [
        ("a", None, 0),
        ("a", None, 10),
    ]


@pytest.mark.parametrize("missing", ["NA", "n/a", "NaN", "#N/A", ".", "-", ""])
def test_a_missing_value_leaves_the_rest_of_its_row(tmp_path, missing):
    table = f"file,subject,level,vas\nZoë,a,severe,{missing}\nb,a,{missing},2"
    assert own(tmp_path, table) == ([("a", 3, None), ("a", None, 2)], {})


@pytest.mark.parametrize(("pspi", "rank"), [(1, 0), (2, 1), (3, 1), (6, 2), (9.5, 2), (10, 3)])
def test_pspi_has_the_model_cards_bands(tmp_path, pspi, rank):
    assert own(tmp_path, f"file,subject,pspi\nZoë,a,{pspi}")[0] == [("a", rank, None)]


def test_pain_or_none_is_two_classes_only_when_no_row_is_graded_or_that_is_declared(tmp_path):
    assert opened(tmp_path, "file,subject,level\nZoë,a,pain\nb,a,no").classes == ("none", "pain")
    mixed = "file,subject,level\nZoë,a,severe\nb,a,Pain"
    with pytest.raises(DataError, match="line 3: the level is just `pain`, while line 2"):
        opened(tmp_path, mixed)
    assert own(tmp_path, mixed, scale="level=pain")[0] == [("a", 1, None)] * 2


def test_each_row_or_file_that_cannot_be_used_is_named(tmp_path):
    rows = ["Zoë.mp4,a,8", "Zoë.mp4,a,1", "gone.mp4,a,1", "in/b.JPG,a,much", "b,NA,25"]
    (tmp_path / "extra.png").touch()
    found, problems = own(tmp_path, "\n".join(["file,subject,label", *rows]))
    assert found == [("a", None, 8)]
    assert list(problems) == [*(f"Labels.CSV, line {n}" for n in (3, 4, 5, 6)), "extra.png"]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("file,subject,label\nZoë.mp4,a,2", {}, "levels or VAS"),
        ("file,who,level\nZoë.mp4,a,low", {}, "subject or.*--column subject=NAME"),
        ("file,subject,level\nZoë.mp4,a,low", {"encoding": "cp1252"}, "CSV UTF-8"),
        ("file,subject,vas\nZoë.mp4,a,7,5", {}, "line 2: it has more cells"),
        ("file,subject,level\nZoë.mp4,a,-1", {}, "level '-1'"),
        ("file,subject,vas\nZoë,a,4\nb,a,55", {}, "line 3: vas is 55.*--scale vas=0-100"),
        ("file,subject,vas\nZoë,a,4\nb,a,-9", {}, "vas is -9, which is not from 0 to 10"),
        ("file,subject,vas,start_frame\nZoë,a,4,30", {}, "--column start=startframe"),
        ("file,subject,level\nZoë,a,low", {"scale": "0-100"}, "has no such column"),
        ("file,subject,vas\nZoë,a,4", {"scale": "vas=10-0"}, "is not like vas=0-100"),
        ("file,subject,vas\n", {}, "no rows under its header"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, table, options, cause):
    with pytest.raises((DataError, TableError), match=cause):
        own(tmp_path, table, **options)


def test_rows_can_be_parts_of_a_video(tmp_path):
    shutil.copy(IN_PAIN, tmp_path / "c.mp4")
    times = ["0:04,5;0:00:06", "NA;2", "1;3", "7;7", "30;900", "soon;9", "9;"]
    rows = [f"c;a;1;{each}" for each in times] + ["c;someone else;1;2;3", "b;a;1;0;1"]
    data = opened(tmp_path, "\n".join(["file;subject;vas;Start (s);End (s)", *rows]))
    assert [each.part for each in data.recordings] == [(0, 2), (4.5, 6), (9, math.inf)]
    words = ["same time", "no later", "in seconds?", "neither", "another subject", "is no video"]
    for word, problem in zip(words, data.problems.values(), strict=False):
        assert word in problem
    bids = opened(tmp_path, "file,subject,vas,onset,duration\nc,a,1,2,3")
    assert bids.recordings[0].part == (2, 5)


# It runs the command as if the training extra were not installed.
_WITHOUT_THE_EXTRA = """
import sys
extra = "ai_edge_litert moderngl onnx onnxscript pandas safetensors scipy sklearn timm torch"
sys.modules.update(dict.fromkeys(extra.split()))
from painwatch.cli.main import app
app()
"""


def test_self_reports_are_measured_by_their_parts_without_the_training_extra(tmp_path):
    def painwatch(*arguments):
        line = [sys.executable, "-c", _WITHOUT_THE_EXTRA, *map(str, arguments)]
        return subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)

    (study := tmp_path / "study").mkdir()
    shutil.copy(IN_PAIN, study / "=c.mp4")
    rows = ["video,participant,NRS,start,end", "=c,P07,0,0,2.5", "=c,P07,8,3,6", "=c,P07,1,9,12"]
    (study / "ratings.csv").write_text("\n".join(rows))
    result = painwatch("evaluate", "--data", study)
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    rest, pain, after = report["predictions"]
    assert [pain[name] for name in ("file", "subject", "start", "end", "true_vas")] == [
        *("=c.mp4", "P07", 3, 6, 8)
    ]
    assert max(rest["vas"], after["vas"]) < 2 < 4 < pain["vas"]
    assert (rest["level"], after["level"]) == ("none", "none")
    # One person gives a figure, and no interval.
    assert {each["interval"] for each in report["results"]} == {None}
    assert '"\'=c.mp4","P07",3.0,6.0' in (tmp_path / "report" / "predictions.csv").read_text()
    assert "pip install 'painwatch[train]'" in painwatch("train", study, "run").stderr


@pytest.mark.parametrize("command", [("evaluate", "--data"), ("train", "run")])
def test_a_dry_run_shows_how_the_table_was_understood(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (study := tmp_path / "study").mkdir()
    opened(study, "clip,person,pain,age\nZoë,P07,55,80\ngone,P08,4,70", "vas=pain", scale="mm")
    where = [command[1], study] if command[0] == "evaluate" else [study, command[1]]
    shown = run(command[0], *where, "--column", "vas=pain", "--scale", "mm", "--dry-run").stdout
    for words in (
        "vas is the column pain, from 0 to 100, stretched to 0 to 10",
        "Not read: age",
        "vas 5.5",
        "line 3: no files are named 'gone'",
    ):
        assert words in shown
    assert sorted(path.name for path in tmp_path.iterdir()) == ["study"]


@pytest.mark.parametrize("seed", range(5))
def test_the_measures_equal_scikit_learns_and_scipys(seed):
    random = np.random.default_rng(seed)
    truth, given = random.integers(4, size=60), random.integers(-1, 3, size=60)
    score = random.random(60).round(1)
    labels = np.arange(4)
    wanted = metrics.precision_recall_fscore_support(truth, given, labels=labels, zero_division=0)
    assert np.allclose(statistics.precision_recall_f1(truth, given, labels), wanted[:3])
    rho = stats.spearmanr(truth, score).statistic
    assert statistics.rank_correlation(truth, score) == pytest.approx(rho)
    curve = Curve.of(truth > 0, score)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(truth > 0, score))
    points = metrics.roc_curve(truth > 0, score, drop_intermediate=False)[:2]
    assert np.allclose((curve.false_positive, curve.true_positive), points, atol=1e-4)
