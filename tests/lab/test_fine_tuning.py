"""Training on a site's data cannot pass a worse bundle off as a better one."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from footage import grimace
from painlab.datasets import memory, readers
from painlab.datasets.records import DataError
from painlab.experiments import holding_out
from painlab.experiments.choices import Choices
from painlab.experiments.holding_out import Comparison
from painmodels.bundle import Bundle, Network
from painmodels.sessions import Sessions
from painwatch.cli import train
from painwatch.cli.main import app
from painwatch.monitor.offline import OfflineBed

TINY = "backbone=test_resnet pretrained=false epochs=1 autoencoder_epochs=1 frames=40"


def painwatch(*arguments, changes="", works=True):
    sets = [part for change in changes.split() for part in ("--set", change)]
    result = CliRunner().invoke(app, [*map(str, arguments), *sets], catch_exceptions=False)
    assert (result.exit_code == 0) == works, result.output
    return " ".join(result.output.split())


def serves(bundle):
    bed = OfflineBed(Sessions(bundle, "cpu"))
    for n in range(25):
        reading, _ = bed.see(grimace(), n / 10)
    return reading.level and 0 <= reading.vas <= 10


def changed_networks(bundle):
    shipped = Bundle.open().manifest
    return {each for each in Network if bundle.manifest.sha256[each] != shipped.sha256[each]}


@pytest.mark.slow
def test_a_worse_bundle_is_written_only_when_asked_and_is_not_validated_on_its_own_data(
    tree, tmp_path, monkeypatch
):
    site = shutil.copytree(tree("own", 8), tmp_path / "site")
    # A rate this high ruins SAFEPA.
    asked = ("train", site, tmp_path / "run", "--start", "shipped")
    changes = "epochs=1 frames=64 rate=1 episodes=10"
    refusal = painwatch(*asked, changes=changes, works=False)
    assert "No bundle was written: its macro F1 of the levels is" in refusal
    assert "12 recordings of 3 people who were held out" in refusal
    assert not (tmp_path / "run" / "bundle").exists()

    assert "written although" in painwatch(*asked, "--even-if-worse", changes=changes)
    bundle = Bundle.open(tmp_path / "run" / "bundle")
    assert changed_networks(bundle) == {Network.SAFEPA, Network.SEGMENT, Network.RELATION}
    assert serves(bundle)
    assert "On people held out, its macro F1" in bundle.manifest.limits[0]
    assert {each.data for each in bundle.manifest.results} == {
        "3 people held out of its training data"
    }
    report = json.loads((tmp_path / "run" / "held-out" / "report.json").read_text())
    held_out = {each["subject"].lower() for each in report["predictions"]}
    learned = memory.subjects_in(bundle.manifest.memory, readers.read("own", site).recordings)
    assert (len(learned), learned & held_out) == (5, set())
    written = (bundle.folder / "manifest.json").read_text()
    assert not any(name in written for name in ('"P0', '"p0', ".mp4", "site/"))

    # Under other names, the same recordings are still known.
    (other := tmp_path / "other").mkdir()
    shutil.copy(site / min(learned).upper() / "1.mp4", other / "new.mp4")
    (other / "labels.csv").write_text("file,subject,vas\nnew.mp4,X,5")
    monkeypatch.setenv("PAINWATCH_BUNDLE", str(bundle.folder))
    evaluate = ("evaluate", "--data", other, "--report", tmp_path / "report")
    assert "trained on recordings of 1 of these people (X)" in painwatch(
        *evaluate, "--record", works=False
    )
    assert "flatter" in painwatch(*evaluate)
    assert (bundle.folder / "manifest.json").read_text() == written
    shutil.copy(site / min(held_out).upper() / "1.mp4", other / "new.mp4")
    painwatch(*evaluate, "--record")
    assert Bundle.open(bundle.folder).manifest.memory == bundle.manifest.memory
    assert "replace its own starting bundle" in painwatch(*asked[:3], works=False)


@pytest.mark.slow
def test_the_papers_recipe_gives_a_bundle_that_serves(tree, tmp_path):
    asked = ("train", tree("unbc", 8), tmp_path, "--dataset", "unbc", "--only", "safepa")
    painwatch(*asked, "--even-if-worse", changes=TINY)
    bundle = Bundle.open(tmp_path / "bundle")
    assert (changed_networks(bundle), bundle.manifest.input) == ({Network.SAFEPA}, "whole_frame")
    assert serves(bundle)


@pytest.mark.parametrize(
    ("kind", "more", "changes", "cause"),
    [
        ("own", ("--start", "shipped"), "", "24 labelled recordings that show a face, of 8 people"),
        ("own", ("--even-if-worse",), "", "There are 12, of 3"),
        ("kdef", (), "", "emotions cannot be served"),
        ("biovid", ("--only", "painnet"), "", "no labels for painnet"),
        ("synpain", (), "", "--start shipped"),
        ("unbc", (), "units=facs", "is for `painwatch evaluate`"),
        ("unbc", ("--start", "shipped"), "backbone=resnet18", "does not go with --start"),
        ("unbc", (), "epoch=3", "nearest name is epochs"),
        ("unbc", (), "epochs=0", "--set epochs"),
        ("unbc", ("--scale", "mm"), "", "are for --dataset own"),
    ],
)
def test_what_cannot_be_trained_is_refused_at_once(tree, tmp_path, kind, more, changes, cause):
    asked = ("train", tree(kind), tmp_path, "--dataset", kind, *more)
    assert cause in painwatch(*asked, changes=changes, works=False)
    assert not (tmp_path / "work").exists()


def test_the_help_lists_the_settings_with_their_true_defaults():
    shown = painwatch("train", "--help")
    for name, meaning in (train.SETTINGS | train.SETTINGS_WITHOUT_START).items():
        assert f"{name}: {meaning}" in shown
        default = Choices.model_fields[name].default
        assert default is None or str(default).lower() in meaning, name
    assert "jaffe" not in shown


def test_people_are_held_out_whole_and_not_those_whom_the_start_has_learned(tree):
    data = readers.read("own", tree("own", 8))
    shipped = Bundle.open()
    sides = [holding_out.split(data, ["safepa", "painnet"], shipped, seed) for seed in range(5)]
    people = [[{each.subject for each in side.recordings} for side in pair] for pair in sides]
    assert all((len(train), len(out), train & out) == (5, 3, set()) for train, out in people)

    def after(recordings):
        learned = {"memory": memory.with_recordings(None, recordings)}
        return Bundle(shipped.folder, shipped.manifest.model_copy(update=learned))

    again = holding_out.split(data, ["safepa"], after(sides[0][0].recordings), seed=9)
    assert {each.subject for each in again[1].recordings} == people[0][1]
    with pytest.raises(DataError, match="was not trained on, and there are 0"):
        holding_out.split(data, ["safepa"], after(data.recordings), 0)
    for each in data.recordings:
        each.ratings["vas"] = 1
    with pytest.raises(DataError, match="vary too little"):
        holding_out.split(data, ["painnet"], shipped, 0)


@pytest.mark.parametrize(
    ("start", "trained", "constant", "fault"),
    [(3, 1, 2, None), (1, 1.1, 2, "worse than its start"), (4, 2, 2, "one answer for everybody")],
)
def test_a_vas_must_beat_its_start_and_a_constant(start, trained, constant, fault):
    found = Comparison("error", start, trained, constant, higher_is_better=False, counts=True).fault
    assert found == fault or fault in found
