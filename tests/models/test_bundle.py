import hashlib
import json
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import calm
from painmodels.bundle import DEFAULT_BUNDLE, Bundle, BundleError, Network
from painmodels.sessions import Sessions
from painwatch.monitor.offline import OfflineBed
from support import ROOT

FILES = ["manifest.json", *(network.file for network in Network)]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", ["missing", "truncated"])
def test_a_bad_file_is_named(tmp_path, name, harm):
    path = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle") / name
    path.unlink() if harm == "missing" else path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(BundleError, match=re.escape(str(path))):
        Sessions(Bundle.open(path.parent), "cpu")


def test_any_manifest_or_graph_is_refused_clearly_or_serves(tmp_path):
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    sound, graph = (folder / "manifest.json").read_text(), (folder / "detector.onnx").read_bytes()
    values = st.recursive(
        st.none() | st.integers(-2, 300) | st.floats() | st.text(max_size=3),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
        max_leaves=3,
    )
    fields = [*json.loads(sound), *json.loads(sound)["window"]]

    def check(manifest, detector=graph):
        (folder / "manifest.json").write_text(json.dumps(manifest))
        (folder / "detector.onnx").write_bytes(detector)
        try:
            loaded = Sessions(Bundle.open(folder), "cpu")
        except BundleError as error:
            assert str(folder) in str(error)
        else:
            bed = OfflineBed(loaded)
            for step in range(12):
                bed.see(calm(), step / 5)

    @given(st.sampled_from(fields), values)
    def any_field(name, value):
        manifest = json.loads(sound)
        (manifest if name in manifest else manifest["window"])[name] = value
        check(manifest)

    @given(st.binary() | st.sampled_from(FILES[2:]))
    def any_graph(given):
        detector = given if isinstance(given, bytes) else (folder / given).read_bytes()
        manifest = json.loads(sound)
        manifest["sha256"]["detector"] = hashlib.sha256(detector).hexdigest()
        check(manifest, detector)

    any_field()
    any_graph()


def test_a_manifest_of_the_first_release_still_opens(tmp_path):
    shutil.copy(ROOT / "tests/store/released/manifest-1.json", tmp_path / "manifest.json")
    manifest = Bundle.open(tmp_path).manifest
    assert (manifest.id, manifest.input, manifest.tuned) == ("compact-6d0ebd70", "head_crop", {})


def test_the_default_bundle_is_small_and_says_what_it_was_measured_on():
    assert sum((DEFAULT_BUNDLE / name).stat().st_size for name in FILES) < 15_000_000
    assert {"Labelled stills", "Rendered sequences"} <= {
        r.data for r in Bundle.open().manifest.results
    }


def test_serving_loads_no_torch_and_no_telemetry(tmp_path):
    code = (
        "import sys, painwatch.cli.main, painwatch.api.server, painwatch.demo.ward;"
        "from painwatch.api.service import Service, Settings; Service(Settings());"
        "print({'torch', 'scipy', 'onnx'} & set(sys.modules))"
    )
    (home := tmp_path / "home").mkdir()
    env = {"HOME": str(home), "PAINWATCH_DATA_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "set()\n"
    assert not list(home.rglob("*Microsoft*")), "ONNX Runtime made its telemetry identifier"
