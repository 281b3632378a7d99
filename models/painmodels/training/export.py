"""Turns a run's checkpoints into a bundle."""

import hashlib
from pathlib import Path

import torch
from torch import nn
from torch.export import Dim

from painmodels.nets.backbones import COMPACT
from painmodels.nets.detector import Detector
from painmodels.nets.face import SIZE, FaceNet
from painmodels.nets.painnet import HIDDEN, PainNet
from painmodels.nets.safepa import Safepa
from painmodels.runtime.bundle import Manifest, Network, Window
from painmodels.runtime.labels import ACTION_UNITS
from painmodels.training.graphs import to_onnx
from painmodels.training.loop import trained

_LABELS = (
    "Levels are bands of PSPI on pain expressions: low from 2, moderate from 6, severe from 10. "
    "Look-alikes (laughter, speech, yawns, sleep, single action units) are none. "
    "VAS is the peak simulated intensity in the window."
)
_TRAINED_ON = [
    "Faces rendered with known action units from portraits of adults; no patients",
    "The same portraits untouched, taken as not in pain but for 88 model-labelled grimaces",
    "For VAS, simulated episodes of rendered faces; no self-report",
]
_LICENCES = [
    "Weights: Apache-2.0",
    "Started from MobileNetV3 (timm) and BlazeFace (MediaPipe), both Apache-2.0",
    "Landmarks taught by MediaPipe Face Mesh, Apache-2.0",
    "Rig: ICT-FaceKit, MIT",
    "Photos: FairFace (Kärkkäinen and Joo 2021), CC BY 4.0",
    "Photos: Face Research Lab London Set (DeBruine and Jones 2017), CC BY 4.0",
    "Portraits: SFHQ-T2I (Beniaguev 2024), MIT",
    "Scenes: Grocery Store Dataset (Klasson et al. 2019), MIT",
    "Scenes: DreamBooth dataset (Ruiz et al. 2022), CC BY 4.0 and the Unsplash licence",
]
_LIMITS = [
    "Not validated on patients: rendered and AI-generated faces are not patients",
    "Misses some grimaces that look like a grin, and alarms on some faces that frown at rest",
    "Children are not covered",
    "People with facial palsy or under paralysing drugs may show nothing",
]


def networks() -> dict[Network, nn.Module]:
    """The compact bundle's networks, untrained."""
    painnet = PainNet()
    nets = (Detector(), FaceNet(), Safepa(), painnet.segment, painnet.relation)
    return dict(zip(Network, nets, strict=True))


def _weights(run: Path, network: Network) -> dict[str, torch.Tensor]:
    checkpoint, _, part = network.partition("_")
    prefix = f"{part}." if part else ""
    stored = trained(run / f"{checkpoint}.pt")
    return {k.removeprefix(prefix): value for k, value in stored.items() if k.startswith(prefix)}


def export(run: Path, folder: Path, name: str) -> Manifest:
    nets = networks()
    for network, net in nets.items():
        net.load_state_dict(_weights(run, network))
    window = Window(**torch.load(run / "painnet.pt")["window"])
    batch, crops = Dim("batch"), torch.zeros(2, SIZE, SIZE, 3, dtype=torch.uint8)
    scene = {0: batch, 1: 16 * Dim("rows"), 2: 16 * Dim("columns")}
    inputs: dict[Network, tuple[torch.Tensor, dict[int, Dim]]] = {
        Network.DETECTOR: (torch.zeros(2, 96, 128, 3, dtype=torch.uint8), scene),
        Network.FACE: (crops, {0: batch}),
        Network.SAFEPA: (crops, {0: batch}),
        Network.SEGMENT: (torch.zeros(2, window.steps, len(ACTION_UNITS)), {0: batch}),
        Network.RELATION: (torch.zeros(2, 5, HIDDEN), {0: batch, 1: Dim("segments")}),
    }
    graphs = {network: to_onnx(net, *inputs[network]) for network, net in nets.items()}
    manifest = Manifest(
        name=name,
        sha256={network: hashlib.sha256(graph).hexdigest() for network, graph in graphs.items()},
        crop_size=SIZE,
        backbone=COMPACT,
        window=window,
        labels=_LABELS,
        trained_on=_TRAINED_ON,
        licences=_LICENCES,
        limits=_LIMITS,
    )
    folder.mkdir(parents=True, exist_ok=True)
    for network, graph in graphs.items():
        (folder / network.file).write_bytes(graph)
    manifest.write(folder)
    return manifest
