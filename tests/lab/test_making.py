"""From a rig to a served bundle, tiny. The real rig and teacher are not ours to ship, so a dome
with the rig's layout stands in for the one, and the shipped face net for the other."""

import json
import shutil
from functools import partial

import numpy as np
import onnxruntime
import pytest
import torch

from footage import calm, still
from painlab.data.shards import Shards
from painlab.evaluation import visits
from painlab.nets.backbones import _Depthwise
from painlab.synth import build, photos, rig, studio
from painlab.synth.teacher import Teacher
from painlab.training.export import networks
from painlab.training.loop import Run, fit, trained
from painmodels.batching import run_alone
from painmodels.bundle import DEFAULT_BUNDLE, Bundle, Network
from painmodels.faces import find_faces
from painmodels.picture import Picture
from painmodels.sessions import Sessions
from support import jpeg, missing, run


def landmarks_of(sessions, picture):
    (face,) = run_alone(sessions.run, find_faces(Picture.of(picture), 112))
    return face.box.place(sessions.run(Network.FACE, face.crop[None])[0][0]), face.box


def write_rig(folder, marks):
    """`marks` are 68 points in centimetres, y down. Each shape moves the skin near one of them."""
    x, y = (axis.ravel() for axis in np.meshgrid(np.linspace(-9, 9, 61), np.linspace(-14, 12, 87)))
    flat = np.column_stack([x, y])
    chosen = []
    for mark in marks:
        away = np.linalg.norm(flat - mark, axis=1)
        away[chosen] = np.inf
        chosen.append(int(away.argmin()))
    flat[chosen] = marks
    dome = np.column_stack([flat[:, 0], -flat[:, 1], 11 - 0.12 * x**2 - 0.02 * y**2])
    quads = [(n + 1, n + 62, n + 63, n + 2) for n in range(61 * 86) if n % 61 < 60]
    moves = {
        "eyeBlink": ([37, 38, 43, 44], -0.4),
        "browDown": ([21, 22], -0.3),
        "mouthShrugLower": ([65, 66, 67], 0.5),
    }

    def write(name, vertices, faces=()):
        lines = [f"v {a:.3f} {b:.3f} {c:.3f}" for a, b, c in vertices] + [
            f"f {' '.join(map(str, q))}" for q in faces
        ]
        (folder / f"{name}.obj").write_text("\n".join(lines))

    folder.mkdir()
    write("generic_neutral_mesh", dome, quads)
    names = [f"{name}_{side}" for name in rig._PAIRED for side in "LR"]
    for name in [*names, *rig._SINGLE, *(f"identity{n:03}" for n in range(rig.IDENTITY_SHAPES))]:
        points, up = moves.get(name.split("_")[0], ([8], 0.0))
        near = np.linalg.norm(flat[:, None] - marks[points], axis=2).min(1) < (
            0.9 if "brow" in name else 0.02
        )
        write(name, dome + near[:, None] * (0, up, 0))
    (folder / "vertex_indices.json").write_text(json.dumps({"idx_to_landmark_verts": chosen}))


@pytest.fixture(scope="module")
def data(sessions, tmp_path_factory):
    folder = tmp_path_factory.mktemp("making")
    picture = still("in-pain", 0.5)
    points, box = landmarks_of(sessions, picture)
    marks = box.relative(points) * 15.5 - (0, 1.2)
    marks[61:64, 1], marks[[37, 38, 43, 44], 1] = (
        marks[[67, 66, 65], 1] - 0.1,
        marks[[41, 40, 47, 46], 1] - 0.8,
    )
    write_rig(folder / "rig", marks)
    depth = (0.12 * marks[:, 0] ** 2 + 0.02 * marks[:, 1] ** 2) * box.side / 15.5
    points = np.column_stack([box.place((marks + np.array([0, 1.2])) / 15.5), depth])

    (people := folder / "people").mkdir()
    for name in ("001", "002", "006"):
        (people / f"{name}.jpg").write_bytes(jpeg(picture))
    (data := folder / "data").mkdir()
    paths = [str(path) for path in people.iterdir()]
    np.savez(
        data / "lessons.npz", paths=paths, landmarks=[points] * 3, blendshapes=np.zeros((3, 52))
    )
    try:
        studio.Studio(folder / "rig")
    except RuntimeError:
        missing("OpenGL through EGL")
    result = run(
        "synth",
        data,
        "--rig",
        folder / "rig",
        "--teacher",
        folder,
        "--portraits",
        people,
        "--faces",
        40,
        "--people",
        3,
    )
    assert result.returncode == 0, result.stderr
    return data


@pytest.mark.slow
def test_nobody_is_on_both_sides(data):
    people = [set(Shards(data / split).rows["person"]) for split in ("train", "held_out")]
    assert people == [{"people/001", "people/002"}, {"people/006"}]


@pytest.mark.slow
def test_a_grimace_moves_the_brows_and_sleep_shuts_the_eyes(data):
    rows = Shards(data / "train" / "takes").rows
    rows = rows[np.abs(rows["yaw"]) < 60]

    def gap(kind, upper, lower):
        points = rows["landmarks"][rows["kind"] == kind]
        return np.linalg.norm(points[:, upper] - points[:, lower], axis=1).mean()

    assert gap("pain", 21, 27) < gap("rest", 21, 27) - 0.5
    assert gap("sleep", 37, 41) < 0.3 * gap("rest", 37, 41)


@pytest.mark.slow
def test_a_second_synth_renders_nothing_again(data):
    before = {path: path.stat().st_mtime_ns for path in data.rglob("*.npy")}
    ingredients = build.Ingredients(data.parent / "rig", data.parent, (data.parent / "people",))
    build.build(ingredients, data, 40, 3, 0)
    assert {path: path.stat().st_mtime_ns for path in data.rglob("*.npy")} == before


@pytest.mark.slow
def test_the_look_net_trains_and_is_written_as_it_is_served(data, tmp_path):
    result = run("train", data, tmp_path, "--only", "look", "--steps", 2)
    assert result.returncode == 0, result.stderr
    session = onnxruntime.InferenceSession(tmp_path / "look.onnx", None, ["CPUExecutionProvider"])
    (looks,) = session.run(None, {"input": calm()[None, 96:192, 96:192]})
    assert np.linalg.norm(looks, axis=1) == pytest.approx([1], abs=0.001)


@pytest.mark.slow
def test_a_room_counts_the_seconds_on_a_wrong_face_and_on_none(data, sessions):
    folder = data / "held_out" / "turns"
    rows = tuple(range(26))
    alone = visits.play(sessions, visits.Scene("a poster first", folder, rows, rows, 0))
    twin = visits.play(sessions, visits.Scene("the next patient", folder, rows, rows, 0))
    assert alone.wrong_seconds == 0 and 0 < alone.abstained_seconds < 3
    assert twin.wrong_seconds == pytest.approx(20, abs=1), "a twin cannot be told apart"


@pytest.mark.slow
def test_train_export_and_evaluate_from_the_shipped_weights(data, tmp_path):
    for line in (
        ("train", data, tmp_path / "run", "--start", DEFAULT_BUNDLE, "--steps", 2),
        ("export", tmp_path / "run", tmp_path / "bundle", "--name", "own"),
    ):
        result = run(*line)
        assert result.returncode == 0, result.stderr
    bundle = Bundle.open(tmp_path / "bundle")
    assert bundle.manifest.sha256[Network.FACE] != Bundle.open().manifest.sha256[Network.FACE]

    original, crops = networks()[Network.SAFEPA].eval(), np.stack([calm()[80:192, 88:200]])
    original.load_state_dict(trained(tmp_path / "run" / "safepa.pt"))
    with torch.no_grad():
        expected = original(torch.from_numpy(crops)).numpy()
    np.testing.assert_allclose(
        Sessions(bundle, "cpu").run(Network.SAFEPA, crops)[0], expected, atol=0.02
    )

    # The one command takes up a half-made folder, and a second run has nothing left to do.
    shutil.copytree(data, tmp_path / "data")
    people = data.parent / "people"
    line = ["bundle", "build", "compact", tmp_path, "--faces", 40, "--people", 3, "--hours", 0.005]
    line += ["--rig", data.parent / "rig", "--teacher", data, "--portraits", people]
    written = set()
    for _ in range(2):
        result = run(*line)
        assert result.returncode == 0, result.stderr
        written.add((bundle.folder / "manifest.json").stat().st_mtime_ns)
    assert len(written) == 1
    assert "false alarms, by sensitivity" in (tmp_path / "report" / "report.html").read_text()

    asked = ("--portraits", people, "--record", "--report", tmp_path / "report")
    result = run("evaluate", *asked, bundle=bundle.folder)
    assert result.returncode == 0, result.stderr
    assert "met" in result.stdout or "MISSED" in result.stdout
    measures = [each.measure for each in Bundle.open(bundle.folder).manifest.results]
    assert measures.count("Alarmed, all") == 1 and "Level macro F1" in measures


def test_a_folder_of_an_earlier_version_is_refused_by_name(tmp_path):
    np.save(tmp_path / "faces-0-000.npy", np.zeros(3, [("person", "U32"), ("level", "i1")]))
    with pytest.raises(ValueError, match="another version"):
        Shards(tmp_path)


def test_a_wrong_teacher_is_refused_by_name(tmp_path):
    with pytest.raises(FileNotFoundError, match="holds no face_landmarker"):
        Teacher(tmp_path)
    (tmp_path / "face_landmarker.task").write_text("<html>Not found</html>")
    with pytest.raises(ValueError, match="not MediaPipe's face landmarker"):
        Teacher(tmp_path)


def test_the_quick_depthwise_layers_give_what_a_convolution_gives():
    torch.manual_seed(0)
    layers = [m for m in networks()[Network.FACE].modules() if isinstance(m, _Depthwise)]
    for layer in (layers[0], layers[-1]):
        maps = torch.randn(3, layer.in_channels, 2, 4)
        torch.testing.assert_close(layer.train()(maps), layer.eval()(maps))


@pytest.mark.parametrize("optimiser", ["adamw", "muon"])
def test_training_resumes_to_the_same_weights_after_a_kill(tmp_path, monkeypatch, optimiser):
    class Line(torch.nn.Linear):
        def forward(self, batch):
            return {"error": (super().forward(batch["x"]) - 3 * batch["x"]).square().mean()}

    def weight(name, fail_after=99):
        steps = iter(range(fail_after))
        torch.manual_seed(0)
        task = Line(16, 16)
        fit(
            task,
            partial(draw, steps),
            Run(tmp_path / name, steps=20, rate=0.1, optimiser=optimiser),
        )
        return task.weight.tolist()

    def draw(steps, rng):
        next(steps)
        return {"x": rng.standard_normal((8, 16), np.float32)}

    monkeypatch.setattr("painlab.training.loop._SAVE_EVERY", 0)
    with pytest.raises(StopIteration):
        weight("killed.pt", fail_after=7)
    assert weight("killed.pt", fail_after=13) == weight("whole.pt")


def test_fairface_gives_adults_only_even_where_a_spreadsheet_made_dates_of_ages(tmp_path):
    (tmp_path / "images" / "val").mkdir(parents=True)
    rows = [
        "file,age,gender,race",
        "val/1.jpg,03-Sep,Male,Indian",
        "",
        "val/2.jpg,more than 70,Female,Black",
    ]
    (tmp_path / "fairface_label_val.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    (photo,) = photos.fairface(tmp_path, "val")
    assert (photo.path.name, photo.held_out, photo.groups) == (
        "2.jpg",
        True,
        ("more than 70", "Female", "Black"),
    )
    shutil.rmtree(tmp_path / "images")
    with pytest.raises(FileNotFoundError, match="no folder 'val'"):
        list(photos.fairface(tmp_path, "val"))
