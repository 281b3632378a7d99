"""The paper's SAFEPA: two InceptionV3 at 150x150, fp32, default ONNX Runtime, a frame a call."""

import time
from pathlib import Path

import numpy as np

import painmodels  # noqa: F401  (turns off ONNX Runtime's telemetry, so it comes first)

# isort: split
import onnxruntime

_GRAPH = Path(__file__).parents[1] / "build" / "yardstick.onnx"
_SIZE = 150


def _build() -> None:
    """The weights are left as initialised: their values do not change the time."""
    import torch

    from painlab.nets.backbones import PAPER
    from painlab.nets.safepa import Safepa
    from painlab.training.graphs import to_onnx

    example = torch.zeros(1, _SIZE, _SIZE, 3, dtype=torch.uint8)
    _GRAPH.parent.mkdir(exist_ok=True)
    _GRAPH.write_bytes(to_onnx(Safepa(PAPER), example, {}, half=False))


def session(graph: bytes) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])


def frames_a_second(seconds: float) -> float:
    if not _GRAPH.exists():
        _build()
    plain = session(_GRAPH.read_bytes())
    frame = {
        "input": np.random.default_rng(0).integers(256, size=(1, _SIZE, _SIZE, 3), dtype=np.uint8)
    }
    for _ in range(10):
        plain.run(None, frame)
    count, start = 0, time.perf_counter()
    while (passed := time.perf_counter() - start) < seconds:
        plain.run(None, frame)
        count += 1
    return count / passed
