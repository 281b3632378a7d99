"""A bundle's networks, loaded into ONNX Runtime on the CPU or on CUDA."""

import contextlib
import ctypes
import io
import sys
from collections.abc import Sequence
from typing import Literal

import numpy as np
import onnxruntime

from painmodels.arrays import Array
from painmodels.bundle import (
    MANIFEST,
    AnyNetwork,
    Builtin,
    Bundle,
    BundleError,
    DeviceError,
    Manifest,
    Network,
)
from painmodels.crop import LANDMARKS
from painmodels.detector import cells
from painmodels.labels import ACTION_UNITS, LEVELS

Device = Literal["auto", "cpu", "cuda"]

CUDA = "CUDAExecutionProvider"
# PainNet is so small that a copy to the GPU costs more than running it.
_ON_GPU = (Network.DETECTOR, Network.FACE, Network.SAFEPA)
# cuDNN plans anew for each shape it meets, so head crops only ever come in these batch sizes.
_GPU_BATCHES = (1, 4, 16)


class Sessions:
    """Each call runs on the calling thread alone, and any number of threads may call at once."""

    def __init__(self, bundle: Bundle, device: Device = "auto") -> None:
        self.manifest = bundle.manifest
        on_gpu = {} if device == "cpu" else _on_cuda(bundle)
        if device == "cuda" and not on_gpu:
            raise DeviceError(
                "CUDA was asked for but does not load. It needs an NVIDIA GPU with its driver, "
                "and the libraries that the `cuda` extra installs."
            )
        self.device: Device = "cuda" if on_gpu else "cpu"
        self._sessions: dict[AnyNetwork, onnxruntime.InferenceSession] = {
            **{n: on_gpu.get(n) or _load(bundle, n, cuda=False) for n in Network},
            **{n: _session(n.path.read_bytes(), cuda=False) for n in Builtin},
        }
        self._inputs = {n: session.get_inputs()[0].name for n, session in self._sessions.items()}
        for network, (rows, shapes) in _trials(self.manifest).items():
            try:
                gave = [output.shape[1:] for output in self._run(network, rows)]
            except Exception as error:
                why = f"it does not run on the input that {MANIFEST} states: {error}"
                raise BundleError(f"{bundle.folder / network.file}: {why}") from error
            if gave != shapes:
                raise BundleError(f"{bundle.folder / network.file} gives {gave}, not {shapes}")
            for count in _GPU_BATCHES if network in on_gpu else ():
                self.run(network, rows.repeat(count, 0))

    @property
    def most_a_batch(self) -> int:
        """Beyond this a batch adds more delay than speed."""
        if self.device == "cuda":
            return _GPU_BATCHES[-1]
        return 8 if self.manifest.backbone.startswith("mobilenet") else 4

    def run(self, network: AnyNetwork, rows: Array) -> Sequence[Array]:
        if self.device == "cpu" or network not in (Network.FACE, Network.SAFEPA):
            return self._run(network, rows)
        most, parts = _GPU_BATCHES[-1], []
        for start in range(0, len(rows), most):
            chunk = rows[start : start + most]
            count = next(count for count in _GPU_BATCHES if count >= len(chunk))
            parts.append(self._run(network, np.resize(chunk, (count, *rows.shape[1:]))))
        return [np.concatenate(output)[: len(rows)] for output in zip(*parts, strict=True)]

    def _run(self, network: AnyNetwork, rows: Array) -> Sequence[Array]:
        outputs: list[Array] = self._sessions[network].run(None, {self._inputs[network]: rows})
        return outputs


def _trials(manifest: Manifest) -> dict[Network, tuple[Array, list[tuple[int, ...]]]]:
    """One row for each network, and the shapes that it must give."""

    def picture(side: int) -> Array:
        return np.zeros((1, side, side, 3), np.uint8)

    units, embedding = len(ACTION_UNITS), 16
    return {
        Network.DETECTOR: (picture(80), [(len(cells(80, 80)), 5)]),
        Network.FACE: (picture(manifest.crop_size), [(LANDMARKS, 2), (2,), (units,)]),
        Network.SAFEPA: (picture(manifest.safepa_size), [(len(LEVELS),)]),
        Network.SEGMENT: (np.zeros((1, manifest.window.steps, units), "f4"), [(embedding,)]),
        Network.RELATION: (np.zeros((1, 3, embedding), "f4"), [()]),
    }


def _session(graph: bytes, cuda: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    providers = [(CUDA, {"cudnn_conv_algo_search": "HEURISTIC"})] if cuda else []
    return onnxruntime.InferenceSession(graph, options, [*providers, "CPUExecutionProvider"])


def _load(bundle: Bundle, network: Network, cuda: bool) -> onnxruntime.InferenceSession:
    graph = bundle.graph(network, "cuda" if cuda else "cpu")
    try:
        return _session(graph, cuda)
    except Exception as error:
        raise BundleError(f"{bundle.folder / network.file} does not load: {error}") from error


def _on_cuda(bundle: Bundle) -> dict[Network, onnxruntime.InferenceSession]:
    """Nothing, unless CUDA really runs: it is listed as available even with no GPU or library."""
    if CUDA not in onnxruntime.get_available_providers() or not has_driver():
        return {}
    sessions = {}
    with contextlib.redirect_stdout(io.StringIO()):  # It prints, and stdout may be JSON.
        onnxruntime.preload_dlls()
        for network in _ON_GPU:
            sessions[network] = session = _load(bundle, network, cuda=True)
            if session.get_providers()[0] != CUDA:
                return {}
            session.disable_fallback()
    return sessions


def has_driver() -> bool:
    """Asked first, as loading CUDA's libraries for nothing takes seconds and much memory."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
