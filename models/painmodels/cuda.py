"""Runs the networks that take head crops on an NVIDIA GPU, or says why they cannot run there."""

import contextlib
import ctypes
import io
import sys
from collections.abc import Sequence

import numpy as np
import onnxruntime

from painmodels.arrays import Array
from painmodels.bundle import DeviceError, Network
from painmodels.runtime import Session

PROVIDER = "CUDAExecutionProvider"
NETWORKS = (Network.FACE, Network.SAFEPA)
"""The detector's shape changes with nearly every call, and the others are too small to gain."""
BATCH_SIZES = (1, 4, 16)

_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
# CUDA 13.0, as the driver counts.
_LEAST_DRIVER_VERSION = 13_000
_INSTALL = "pip install 'painwatch[cuda]'"


class CudaNetwork:
    """A session for each batch size, since a convolution keeps cuDNN's plan for one shape only."""

    def __init__(self, graph: bytes, example: Array) -> None:
        """Runs each session on copies of the `example` row. Raises DeviceError if one fails.

        Only running proves anything, since cuDNN is not loaded until the first convolution.
        """
        try:
            self._sessions = {size: _open(graph) for size in BATCH_SIZES}
            for size in BATCH_SIZES:
                self.run(example.repeat(size, 0))
        except DeviceError:
            raise
        except Exception as error:
            said = " ".join(str(error).split())
            cure = f"It needs cuDNN 9 ({_INSTALL}), and a supported GPU with free memory"
            raise DeviceError(f"CUDA loads but does not run. {cure}. It said: {said}") from error

    def run(self, rows: Array) -> Sequence[Array]:
        """Pads the rows to the sizes that there are sessions for."""
        parts = []
        for start in range(0, len(rows), BATCH_SIZES[-1]):
            chunk = rows[start : start + BATCH_SIZES[-1]]
            size = next(size for size in BATCH_SIZES if size >= len(chunk))
            parts.append(self._sessions[size].run(np.resize(chunk, (size, *rows.shape[1:]))))
        return [np.concatenate(output)[: len(rows)] for output in zip(*parts, strict=True)]


def driver_version() -> int | None:
    """Returns the newest CUDA that the driver supports, or None if there is no GPU to use."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    version = ctypes.c_int()
    if driver.cuInit(0) != 0 or driver.cuDriverGetVersion(ctypes.byref(version)) != 0:
        return None
    return version.value


def load_libraries() -> None:
    """Raises DeviceError for what is plainly missing, before seconds are spent on loading."""
    version = driver_version()
    if version is None:
        raise DeviceError("No NVIDIA driver answers (`nvidia-smi` must work; in Docker, `--gpus`)")
    if version < _LEAST_DRIVER_VERSION:
        raise DeviceError("The NVIDIA driver is too old for CUDA 13: install 580 or later")
    if PROVIDER not in onnxruntime.get_available_providers():
        cure = "uninstall onnxruntime, and install onnxruntime-gpu"
        raise DeviceError(f"This ONNX Runtime has no CUDA: {cure}")
    with contextlib.redirect_stdout(io.StringIO()):  # It prints, and stdout may be JSON.
        onnxruntime.preload_dlls()


def _open(graph: bytes) -> Session:
    session = Session(graph, (PROVIDER, _OPTIONS))
    if session.provider != PROVIDER:
        raise DeviceError(f"CUDA's libraries do not load: {_INSTALL}")
    return session
