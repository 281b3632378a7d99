import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from painmodels.runtime import sessions as module
from painmodels.runtime.bundle import DEFAULT_BUNDLE, Bundle, BundleError, DeviceError, Network
from painmodels.runtime.sessions import Sessions

FILES = ["manifest.json", *(network.file for network in Network)]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", ["missing", "truncated"])
def test_a_bad_file_is_named(tmp_path, name, harm):
    path = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle") / name
    path.unlink() if harm == "missing" else path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(BundleError, match=re.escape(str(path))):
        Sessions(Bundle.open(path.parent), "cpu")


def test_the_default_bundle_is_small_and_says_what_it_was_measured_on():
    assert sum((DEFAULT_BUNDLE / name).stat().st_size for name in FILES) < 15_000_000
    assert {"Labelled stills", "Rendered stills"} <= {
        r.data for r in Bundle.open().manifest.results
    }


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("driver", [False, True])
def test_cuda_that_does_not_load_is_never_reported(monkeypatch, driver):
    load = module._load
    monkeypatch.setattr(module, "has_driver", lambda: driver)
    monkeypatch.setattr(module.onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(module, "_load", lambda bundle, network, cuda: load(bundle, network, False))
    assert Sessions(Bundle.open(), "auto").device == "cpu"
    with pytest.raises(DeviceError, match="CUDA"):
        Sessions(Bundle.open(), "cuda")


@pytest.mark.parametrize("count", [1, 3, 16, 21])
def test_padding_to_the_gpus_batch_sizes_changes_no_output(sessions, monkeypatch, count):
    crops = np.random.default_rng(0).integers(256, size=(count, 112, 112, 3), dtype=np.uint8)
    plain = sessions.run(Network.FACE, crops)
    monkeypatch.setattr(sessions, "device", "cuda")
    for padded, expected in zip(sessions.run(Network.FACE, crops), plain, strict=True):
        np.testing.assert_allclose(padded, expected, atol=1e-4)


def test_serving_loads_no_torch_and_no_telemetry(tmp_path):
    code = (
        "import sys, painwatch.cli.main, painwatch.api.server, painwatch.demo.ward;"
        "from painwatch.service import Service, Settings; Service(Settings());"
        "print({'torch', 'scipy', 'onnx'} & set(sys.modules))"
    )
    (home := tmp_path / "home").mkdir()
    env = {"HOME": str(home), "PAINWATCH_DATA_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "set()\n"
    assert not list(home.rglob("*Microsoft*")), "ONNX Runtime made its telemetry identifier"
