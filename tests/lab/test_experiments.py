"""Every recipe from reader to report or bundle, tiny."""

import json
import shutil
from contextlib import ExitStack

import numpy as np
import pytest
from typer.testing import CliRunner

from painlab.datasets import readers, unbc
from painlab.experiments import painnet, safepa
from painlab.experiments.choices import Choices
from painlab.experiments.study import Study
from painwatch.cli.main import app

TINY = "backbone=test_resnet pretrained=false epochs=1 autoencoder_epochs=1 frames=40 folds=2"


def painwatch(*arguments, changes="", works=True):
    sets = [part for change in changes.split() for part in ("--set", change)]
    result = CliRunner().invoke(app, [*map(str, arguments), *sets], catch_exceptions=False)
    assert (result.exit_code == 0) == works, result.output
    return result.output


@pytest.fixture(scope="module")
def evaluate(tree, tmp_path_factory):
    """One folder for all, so that each tree is read once."""
    report = tmp_path_factory.mktemp("report")

    def run(kind, experiment, changes="", *more, data=None):
        asked = ("--data", data or tree(kind), "--dataset", kind, "--experiment", experiment)
        painwatch("evaluate", *asked, "--report", report, *more, changes=changes)
        found = json.loads((report / "report.json").read_text())
        found["html"] = (report / "report.html").read_text()
        return found | {result["measure"]: result["value"] for result in found["results"]}

    return run


@pytest.mark.parametrize(
    ("kind", "changes", "folds", "optimiser"),
    [
        pytest.param("unbc", "", 2, "sgd", marks=pytest.mark.slow),
        pytest.param("unbc", "protocol=10-fold network=single", 10, "sgd", marks=pytest.mark.slow),
        pytest.param("unbc", "protocol=unseen network=feapas", 1, "sgd", marks=pytest.mark.slow),
        pytest.param("kdef", "poses=frontal protocol=70-30", 1, "sgd", marks=pytest.mark.slow),
        pytest.param("kdef", "poses=turned", 2, "adam", marks=pytest.mark.slow),
        ("jaffe", "protocol=70-30", 1, "rmsprop"),
        pytest.param("synpain", "", 2, "sgd", marks=pytest.mark.slow),
    ],
)
def test_safepas_protocols(evaluate, kind, changes, folds, optimiser):
    report = evaluate(kind, "safepa", f"{TINY} {changes}")
    assert (len(report["folds"]), report["choices"]["optimiser"]) == (folds, optimiser)
    counts = np.array(report["classes"]["confusion"])
    assert report["Accuracy"] == pytest.approx(np.trace(counts) / counts.sum(), abs=1e-4)
    majority = counts.sum(1).max() / counts.sum()
    assert report["Accuracy of the majority class"] == pytest.approx(majority, abs=1e-4)
    assert ("Reconstructions" in report["html"]) == (report["choices"]["network"] == "safepa")
    assert "ROC" in report["html"] and report["published"] == {}
    assert report["data"].startswith("Rendered")


@pytest.mark.slow
def test_the_autoencoder_can_learn_from_kdef_and_a_run_is_seeded(evaluate, tree, tmp_path):
    changes = f"{TINY} protocol=unseen kdef={tree('kdef')}"
    first = evaluate("unbc", "safepa", changes)
    again = evaluate("unbc", "safepa", changes, data=shutil.copytree(tree("unbc"), tmp_path / "u"))
    assert first["classes"] == again["classes"]


def test_the_papers_recipe_is_the_default(tree, tmp_path):
    def completed(kind, **changes):
        data = readers.read(kind, tree(kind))
        c = safepa.completed(Study(data, Choices(**changes), tmp_path, None, None, ExitStack()))
        return c.network, c.input, c.optimiser, c.epochs

    assert completed("unbc") == ("safepa", "whole_frame", "sgd", 20)
    assert completed("kdef", poses="frontal") == ("safepa", "whole_frame", "sgd", 50)
    assert completed("kdef") == ("safepa", "whole_frame", "adam", 75)
    assert completed("jaffe")[:3] == ("feapas", "head_crop", "adam")


def test_a_bundle_is_measured_by_each_videos_highest_level(evaluate):
    report = evaluate("biovid", "bundle")
    counts = np.array(report["classes"]["confusion"])
    assert counts.sum(1).tolist() == [3, 3, 6, 3] and counts[0, 0] == 3
    assert report["Seconds a recording"] > 0


@pytest.mark.slow
def test_painnet_learns_and_an_unreadable_video_is_named_as_text(evaluate, tree, tmp_path):
    folder = shutil.copytree(tree("own"), tmp_path / "own")
    (folder / "<b>.mp4").write_text("no video")
    with (folder / "labels.csv").open("a") as table:
        table.write("<b>.mp4,P0,none,0\n")
    report = evaluate("own", "painnet", "episodes=100", data=folder)
    assert sorted(report["folds"]) == [["p0"], ["p1"], ["p2"]]
    assert len(report["ratings"]["given"]) == 12
    assert report["VAS MAE"] < report["VAS MAE of the majority score"]
    assert report["problems"] == {"<b>.mp4": "it is not a readable video, or is truncated"}
    assert "<b>" not in report["html"] and "MAE by intensity" in report["html"]


def test_every_ablation_runs_and_only_the_real_set_gets_the_papers_figures(
    evaluate, tree, tmp_path, monkeypatch
):
    changes = "units=facs episodes=5 seeds=1 folds=2 label=opr"
    monkeypatch.setattr(unbc, "_FRAMES", 300)
    report = evaluate("unbc", "ablations", changes)
    assert [each["name"] for each in report["ablations"]] == list(painnet.ABLATIONS)
    assert not report["published"]
    (shutil.copytree(tree("unbc"), tmp_path / "u") / "RENDERED.txt").unlink()
    assert 0.71 in evaluate("unbc", "painnet", changes, data=tmp_path / "u")["published"].values()


def test_action_units_can_come_from_exports(evaluate, tree, tmp_path):
    for recording in readers.read("unbc", tree("unbc")).recordings[1:]:
        rows = (f"1, {recording.ratings['vas'] * (n % 2) / 2}" for n in range(20))
        (tmp_path / f"{recording.name}.csv").write_text("\n".join(["success, AU04_r", *rows]))
    report = evaluate("unbc", "painnet", f"units={tmp_path} episodes=5")
    assert (len(report["ratings"]["given"]), len(report["problems"])) == (11, 1)
