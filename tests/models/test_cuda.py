"""The GPU path. The CPU stands in for CUDA in all tests but those that ask for `gpu`."""

from collections import defaultdict

import numpy as np
import pytest
from typer.testing import CliRunner

from footage import Watched, calm, empty_bed, grimace
from painmodels import cuda
from painmodels.bundle import Bundle, DeviceError, Network
from painmodels.runtime import Session
from painmodels.sessions import Sessions
from painwatch import gpu_check
from painwatch.cli.main import app
from painwatch.doctor import examine
from support import run


@pytest.fixture
def gpu():
    if not cuda.driver_version():
        pytest.skip("there is no NVIDIA GPU")


@pytest.fixture
def stand_in(monkeypatch):
    class StandIn(Session):
        def __init__(self, graph, _):
            super().__init__(graph)
            self.provider = self.got

        def run(self, rows):
            self.shapes[self].add(rows.shape)
            return self.spoil(super().run(rows))

        def spoil(self, outputs):
            return outputs

    StandIn.shapes = defaultdict(set)
    StandIn.got = cuda.PROVIDER
    monkeypatch.setattr(cuda, "Session", StandIn)
    monkeypatch.setattr(cuda, "driver_version", lambda: 13_000)
    monkeypatch.setattr(cuda.onnxruntime, "get_available_providers", lambda: [cuda.PROVIDER])
    monkeypatch.setattr(cuda.onnxruntime, "preload_dlls", lambda: None)
    return StandIn


def finding():
    return next(each for each in examine() if each.part == "gpu")


def test_a_real_gpu_agrees_with_the_cpu(gpu, sessions):
    on_cuda = Sessions(Bundle.open(), "auto")
    assert on_cuda.device == "cuda"
    assert gpu_check.agreement(on_cuda, sessions, gpu_check.films()).is_good


def test_each_session_on_the_gpu_only_ever_sees_one_shape(stand_in):
    on_cuda = Sessions(Bundle.open(), "auto")
    warmed = {session: set(shapes) for session, shapes in stand_in.shapes.items()}
    bed = Watched(on_cuda)
    for view in (empty_bed, calm, lambda: grimace()[:250]):
        bed.watch(view, 2)
    for count in range(1, 20):
        on_cuda.run(Network.FACE, np.zeros((count, 112, 112, 3), np.uint8))
    assert stand_in.shapes == warmed
    assert [len(shapes) for shapes in warmed.values()] == [1] * 6


@pytest.mark.parametrize("count", [1, 3, 16, 21])
def test_padding_to_the_gpus_batch_sizes_changes_no_output(stand_in, count):
    graph = Bundle.open().graph(Network.FACE)
    crops = np.random.default_rng(0).integers(256, size=(count, 112, 112, 3), dtype=np.uint8)
    padded = cuda.CudaNetwork(graph, crops[:1]).run(crops)
    for output, expected in zip(padded, Session(graph).run(crops), strict=True):
        np.testing.assert_allclose(output, expected, atol=1e-4)


def without_cudnn(stand_in, monkeypatch):
    def fail(*_):
        raise RuntimeError("cuDNN is unavailable")

    stand_in.spoil = fail


def without_libraries(stand_in, monkeypatch):
    stand_in.got = "CPUExecutionProvider"


def with_an_old_driver(stand_in, monkeypatch):
    monkeypatch.setattr(cuda, "driver_version", lambda: 12_080)


def with_the_cpu_wheel(stand_in, monkeypatch):
    monkeypatch.setattr(cuda.onnxruntime, "get_available_providers", list)


@pytest.mark.parametrize(
    ("harm", "cure"),
    [
        (without_cudnn, "cuDNN 9"),
        (without_libraries, "painwatch[cuda]"),
        (with_an_old_driver, "580"),
        (with_the_cpu_wheel, "install onnxruntime-gpu"),
    ],
)
def test_a_gpu_that_does_not_run_gives_way_to_the_cpu_and_the_cure_is_named(
    stand_in, monkeypatch, caplog, harm, cure
):
    harm(stand_in, monkeypatch)
    sessions = Sessions(Bundle.open(), "auto")
    assert (sessions.device, Watched(sessions).see(calm()).status) == ("cpu", "ok")
    assert cure in caplog.text
    with pytest.raises(DeviceError) as refusal:
        Sessions(Bundle.open(), "cuda")
    assert cure in str(refusal.value) and ".onnx" not in str(refusal.value)
    assert finding().state == "warning" and cure in finding().text


@pytest.mark.parametrize(
    "spoil", [lambda output: output[..., ::-1], lambda output: output * np.nan], ids=["odd", "NaN"]
)
def test_a_gpu_with_wrong_answers_is_a_fault(stand_in, spoil):
    def spoil_safepa(_, outputs):
        return [spoil(outputs[0])] if len(outputs) == 1 else outputs

    stand_in.spoil = spoil_safepa
    assert finding().state == "fault"
    assert CliRunner().invoke(app, ["check-gpu", "--seconds", "0.1"]).exit_code == 1


def test_the_check_prints_the_agreement_and_both_rates(stand_in):
    result = CliRunner().invoke(app, ["check-gpu", "--seconds", "0.1"])
    assert result.exit_code == 0
    assert "levels are the same" in result.output
    assert result.output.count("frames/s") == 2


def test_the_check_says_when_there_is_no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = run("check-gpu")
    assert (result.returncode, "nvidia-smi" in result.stderr) == (1, True)
