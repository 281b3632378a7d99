"""The paper-size bundle, built as a user builds it."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from footage import grimace
from launch import PAINWATCH
from painlab.evaluation.bench import Bench
from painlab.evaluation.photos import labelled_faces
from painlab.nets.backbones import PAPER
from painlab.training.paper import PART, some_heads
from painmodels.bundle import Bundle, Network
from support import missing, run, served, shared

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    try:
        inception = Path(hf_hub_download(f"timm/{PAPER}", "model.safetensors")).parent
    except OSError:
        missing("InceptionV3 from Hugging Face")
    folder = tmp_path_factory.mktemp("paper")
    result = run("bundle", "build", "paper", folder, "--inception", inception)
    assert result.returncode == 0, result.stderr
    return Bundle.open(folder)


def test_it_is_served_and_tells_pain_in_faces_that_nobody_here_made(bundle, tmp_path):
    assert PART.stat().st_size <= 10_000_000
    results = labelled_faces(Bench(bundle.folder, "cpu"), shared("faces"))
    assert next(each.value for each in results if each.measure == "AUC") >= 0.95
    with served(tmp_path, line=PAINWATCH, bundle=bundle.folder) as (_, client):
        assert client.raise_alarm("a", grimace)["bundle"].startswith("paper-")
        assert client.get("/v1/bundle").json()["results"]


@pytest.mark.parametrize(("processor", "error"), [("cpu", 0.02), ("cuda", 0.005)])
def test_its_int8_and_fp16_copies_agree_with_fp32(bundle, processor, error):
    def probabilities(graph):
        session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        return session.run(None, {"input": heads})[0]

    heads = some_heads(Bundle.open(), seed=1)[::4]
    plain, tuned = (probabilities(bundle.graph(Network.SAFEPA, p)) for p in (None, processor))
    assert np.abs(plain - tuned).mean() < error
