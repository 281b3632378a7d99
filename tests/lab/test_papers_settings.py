"""The settings that docs/training.md calls the papers', and the departures that it names."""

from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from painlab.datasets import readers
from painlab.datasets.records import PAIN_LEVELS
from painlab.experiments import painnet, safepa
from painlab.experiments.choices import Choices
from painlab.experiments.study import Study
from painlab.nets.painnet import PainNet
from painlab.nets.safepa import Safepa, SparseAutoencoder
from painlab.synth.expressions import units
from painlab.synth.trees import write_tree
from painlab.training.epochs import Epochs, evened
from painlab.training.export import graph_of, safepa_of
from painlab.training.loop import Run, fit
from painlab.training.painnet import EPISODES_A_STEP, PainNetTask, Videos
from painlab.training.peaks import at_peak
from painmodels.bundle import Bundle, Network
from painwatch.camera.video import Video


class Slope(torch.nn.Module):
    """A loss whose gradient is always 100."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))

    def forward(self, _):
        return {"slope": 100 * self.weight}


def study_of(folder, data=None, start=None, **choices):
    data = data or SimpleNamespace(kind="unbc", classes=PAIN_LEVELS)
    return Study(data, Choices(**choices), folder, start, Bundle.open(), ExitStack())


def silent_videos(count=22):
    return Videos([np.zeros((3, 16, 20), np.float32)] * count, np.arange(count) % 11)


def test_sgd_has_no_momentum_schedule_or_decay(tmp_path):
    task = Slope()
    fit(task, lambda _: {}, Run(tmp_path / "a.pt", 3, 0.01, clip=None, optimiser="sgd"))
    assert task.weight.item() == pytest.approx(-3)


def test_safepa_trains_with_the_papers_settings(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(safepa, "fit_by_step", lambda *given: runs.append(given))
    monkeypatch.setattr(safepa.Examples, "pictures", lambda _, chosen: chosen)
    monkeypatch.setattr(safepa.Examples, "frontal_heads", lambda _, chosen: chosen)
    everything = np.arange(6000)
    yes = np.ones(6000, bool)
    examples = safepa.Examples(None, "whole_frame", yes, everything % 4, yes, yes, yes, yes)
    study = study_of(tmp_path, pretrained=False)
    net = safepa.train(study, safepa.completed(study), examples, everything, tmp_path / "a.pt")

    found = [(len(batch(1)["picture"]), r.optimiser, r.steps, r.clip) for _, batch, r in runs]
    assert found == [(46, "adam", 100 * 131, None), (32, "sgd", 20 * 188, None)]
    assert net.autoencoder(torch.zeros(1, 3, 150, 150))[0].shape == (1, 3, 150, 150)


def test_an_epoch_shows_each_example_once_in_an_order_of_its_own():
    epochs = Epochs(np.arange(10, 22), 4, seed=0)
    first = np.concatenate([epochs.batch(step) for step in (1, 2, 3)]).tolist()
    second = np.concatenate([epochs.batch(step) for step in (4, 5, 6)]).tolist()
    assert sorted(first) == sorted(second) == list(range(10, 22))
    assert first != second


def test_an_epochs_last_batch_is_whole():
    assert len(Epochs(np.arange(5), 4, seed=0).batch(2)) == 4


def test_only_a_class_that_is_short_is_repeated():
    assert evened(np.arange(4), np.array([0, 0, 1, 1])).tolist() == [0, 1, 2, 3]
    assert evened(np.arange(4), np.array([0, 0, 0, 1])).tolist() == [0, 1, 2, 3, 3, 3]


def test_the_shipped_autoencoder_draws_thumbnails():
    net = safepa_of(Bundle.open())
    assert net.autoencoder(torch.zeros(1, 3, 112, 112))[0].shape == (1, 3, 24, 48)


def test_the_full_autoencoder_takes_a_head_crop_too():
    drawn, _ = SparseAutoencoder(full_size=True)(torch.zeros(1, 3, 112, 112))
    assert drawn.shape == (1, 3, 150, 150)


@pytest.mark.slow
def test_training_can_go_on_from_a_bundle_with_the_full_autoencoder():
    changes = {"backbone": "test_resnet", "input": "whole_frame"}
    manifest = Bundle.open().manifest.model_copy(update=changes)
    graph = graph_of(Network.SAFEPA, Safepa("test_resnet", full_autoencoder=True), manifest)
    net = safepa_of(SimpleNamespace(manifest=manifest, graph=lambda _: graph))
    assert net.autoencoder.full_size


@pytest.mark.parametrize(("served", "queries"), [(False, 1), (True, 11)])
def test_an_episode_has_a_video_of_each_score_and_one_query_unless_served(served, queries):
    task = PainNetTask(PainNet(), silent_videos(), served=served)
    scores = task.draw(np.random.default_rng(0))["score"].reshape(EPISODES_A_STEP, -1)
    assert scores.shape == (5, 11 + queries)
    assert (scores[:, :11] == np.arange(11)).all()


@pytest.mark.parametrize("served", [False, True])
def test_only_a_served_painnet_gets_an_offset_for_each_video(served):
    task = PainNetTask(PainNet(), silent_videos(), served=served)
    seen = []
    task.net.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    drawn = task.draw(np.random.default_rng(0))
    task({name: torch.from_numpy(values) for name, values in drawn.items()})
    offsets = seen[0].reshape(-1, 3 * 16, 20).mean(1)
    assert (offsets.std() > 0.01) == served


def test_painnets_experiment_has_the_papers_settings(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(painnet, "fit", lambda *given: runs.append(given))
    study = study_of(tmp_path)
    folds = painnet.cross_validate(study, np.arange(200) // 8, silent_videos(200), study.choices)
    task, _, run, validation = runs[0]
    assert [len(test) for _, test, _ in folds] == [40] * 5
    assert (len(task.videos.ratings), task.served) == (150, False)
    assert (run.optimiser, run.rate, run.clip) == ("adam", 0.005, 1)
    assert (run.steps * EPISODES_A_STEP, validation.every * EPISODES_A_STEP) == (1500, 50)


def test_a_videos_peak_is_its_grimace_and_not_its_laugh():
    laugh = units(AU6=0.8, AU10=0.5, AU12=1)
    grimace = units(AU4=0.5, AU7=0.4, AU9=0.3)
    frames = np.stack([units(), laugh, 0.5 * grimace, 0.9 * grimace, grimace, np.nan * grimace])
    assert at_peak(frames).tolist() == [False, False, False, True, True, False]
    assert at_peak(frames[4:5]).all()
    assert at_peak(frames[5:]).all()


def test_a_painful_videos_calm_frames_are_scored_but_not_learned_from(tree, tmp_path):
    study = study_of(tmp_path, readers.read("own", tree("own")))
    examples = safepa.Examples.of(study.frames, "whole_frame")
    study.frames.close()
    assert examples.scorable.all()
    assert examples.usable[examples.label == 0].all()
    assert 0 < examples.usable[examples.label > 0].mean() < 0.9


@pytest.mark.parametrize(
    ("start", "changes", "expected"),
    [
        (False, {}, ("head_crop", "adamw", 5e-4, 20)),
        (True, {}, ("head_crop", "adamw", 2e-4, 5)),
        (False, {"input": "whole_frame", "optimiser": "sgd"}, ("whole_frame", "sgd", 0.01, 20)),
    ],
)
def test_a_sites_own_data_gets_our_recipe(tmp_path, start, changes, expected):
    bundle = Bundle.open() if start else None
    found = safepa.completed(study_of(tmp_path, SimpleNamespace(kind="own"), bundle, **changes))
    assert (found.input, found.optimiser, found.rate, found.epochs) == expected


def test_the_night_look_is_green_slow_and_the_same_each_time(tree, tmp_path):
    takes = tree("own").parent / "takes"
    for name in "ab":
        write_tree("own", takes, tmp_path / name, 1, 1, 1, look="night")
    pictures = [picture for _, picture in Video(str(tmp_path / "a/P0/0.mp4"))]
    assert len(pictures) == 10
    assert pictures[0].mean((0, 1)).argmax() == 1
    assert (tmp_path / "a/P0/0.mp4").read_bytes() == (tmp_path / "b/P0/0.mp4").read_bytes()
    with pytest.raises(ValueError, match="plain, night"):
        write_tree("own", takes, tmp_path / "c", 1, look="dusk")
