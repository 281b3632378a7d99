"""A bundle's networks, loaded into ONNX Runtime on the CPU or on CUDA."""

import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np

from painmodels import cuda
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
from painmodels.runtime import Session

log = logging.getLogger(__name__)

Device = Literal["auto", "cpu", "cuda"]


class Sessions:
    """Each call runs on the calling thread alone, and any number of threads may call at once."""

    def __init__(self, bundle: Bundle, device: Device = "auto") -> None:
        """Tries the bundle on the CPU first, so that a fault of the GPU is never blamed on it."""
        self.manifest = bundle.manifest
        self.device: Device = "cpu"
        self._networks: dict[AnyNetwork, Session | cuda.CudaNetwork] = {
            **{network: _tried_on_cpu(bundle, network) for network in Network},
            **{network: Session(network.path.read_bytes()) for network in Builtin},
        }
        if device == "cuda":
            self._move_to_cuda(bundle)
        elif device == "auto" and cuda.driver_version():
            try:
                self._move_to_cuda(bundle)
            except DeviceError as error:
                log.warning("The GPU is not used. %s", error)

    @property
    def most_a_batch(self) -> int:
        """Beyond this a batch adds more delay than speed."""
        if self.device == "cuda":
            return cuda.BATCH_SIZES[-1]
        return 8 if self.manifest.backbone.startswith("mobilenet") else 4

    def run(self, network: AnyNetwork, rows: Array) -> Sequence[Array]:
        """Returns each of the network's outputs for these rows."""
        return self._networks[network].run(rows)

    def _move_to_cuda(self, bundle: Bundle) -> None:
        """Moves all the networks that gain by it, or none."""
        cuda.load_libraries()
        trials = _trials(self.manifest)
        moved: dict[AnyNetwork, cuda.CudaNetwork] = {}
        for network in cuda.NETWORKS:
            example, _ = trials[network]
            moved[network] = cuda.CudaNetwork(bundle.graph(network, "cuda"), example)
        self._networks.update(moved)
        self.device = "cuda"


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


def _tried_on_cpu(bundle: Bundle, network: Network) -> Session:
    """Loads a network, and raises BundleError unless it gives what the manifest leads to expect."""
    path = bundle.folder / network.file
    graph = bundle.graph(network, "cpu")
    try:
        session = Session(graph)
    except Exception as error:
        raise BundleError(f"{path} does not load: {error}") from error
    rows, shapes = _trials(bundle.manifest)[network]
    try:
        gave = [output.shape[1:] for output in session.run(rows)]
    except Exception as error:
        why = f"it does not run on the input that {MANIFEST} states: {error}"
        raise BundleError(f"{path}: {why}") from error
    if gave != shapes:
        raise BundleError(f"{path} gives {gave}, not {shapes}")
    return session
