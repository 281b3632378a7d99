"""Turns networks into a bundle."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import nn
from torch.export import Dim

from painlab.nets.backbones import COMPACT
from painlab.nets.detector import Detector
from painlab.nets.face import SIZE, FaceNet
from painlab.nets.painnet import HIDDEN, PainNet
from painlab.nets.safepa import Safepa
from painlab.training import card
from painlab.training.graphs import load_weights, stored_weights, to_onnx
from painlab.training.loop import trained
from painmodels.bundle import FRAME_SIZE, Bundle, Manifest, Network, Processor, Window
from painmodels.labels import ACTION_UNITS

Graphs = Mapping[Network, bytes]


def networks(backbone: str = COMPACT) -> dict[Network, nn.Module]:
    """A bundle's networks, untrained."""
    painnet = PainNet()
    nets = (Detector(), FaceNet(), Safepa(backbone), painnet.segment, painnet.relation)
    return dict(zip(Network, nets, strict=True))


def safepa_of(bundle: Bundle) -> Safepa:
    """Returns the bundle's SAFEPA in torch. Its weights tell which size its autoencoder has."""
    graph = bundle.graph(Network.SAFEPA)
    first = stored_weights(graph).get("autoencoder.encoder.1.weight")
    is_full = first is not None and first.dims[1] == 3 * FRAME_SIZE**2
    net = Safepa(bundle.manifest.backbone, bundle.manifest.variant, full_autoencoder=is_full)
    load_weights(net, graph)
    return net


def graph_of(network: Network, net: nn.Module, manifest: Manifest) -> bytes:
    batch, size = Dim("batch"), manifest.safepa_size
    scene = {0: batch, 1: 16 * Dim("rows"), 2: 16 * Dim("columns")}
    inputs: dict[Network, tuple[torch.Tensor, dict[int, Dim]]] = {
        Network.DETECTOR: (torch.zeros(2, 96, 128, 3, dtype=torch.uint8), scene),
        Network.FACE: (torch.zeros(2, SIZE, SIZE, 3, dtype=torch.uint8), {0: batch}),
        Network.SAFEPA: (torch.zeros(2, size, size, 3, dtype=torch.uint8), {0: batch}),
        Network.SEGMENT: (torch.zeros(2, manifest.window.steps, len(ACTION_UNITS)), {0: batch}),
        Network.RELATION: (torch.zeros(2, 5, HIDDEN), {0: batch, 1: Dim("segments")}),
    }
    return to_onnx(net, *inputs[network])


def write_bundle(
    folder: Path, manifest: Manifest, graphs: Graphs, tuned: Mapping[Processor, Graphs]
) -> Manifest:
    """Gives the manifest its hashes. It is written last, and vouches only for whole files."""

    def write(graphs: Graphs, suffix: str) -> dict[Network, str]:
        for network, graph in graphs.items():
            (folder / f"{network}{suffix}").write_bytes(graph)
        return {network: hashlib.sha256(graph).hexdigest() for network, graph in graphs.items()}

    folder.mkdir(parents=True, exist_ok=True)
    hashes = {processor: write(own, f".{processor}.onnx") for processor, own in tuned.items()}
    manifest = manifest.model_copy(update={"sha256": write(graphs, ".onnx"), "tuned": hashes})
    manifest.write(folder)
    return manifest


def export(run: Path, folder: Path, name: str) -> Manifest:
    """The compact bundle, from a run on rendered faces."""
    nets = networks()
    for network, net in nets.items():
        checkpoint, _, part = network.partition("_")
        prefix, stored = f"{part}." if part else "", trained(run / f"{checkpoint}.pt")
        net.load_state_dict(
            {key.removeprefix(prefix): v for key, v in stored.items() if key.startswith(prefix)}
        )
    manifest = Manifest(
        name=name,
        sha256=dict.fromkeys(Network, ""),
        crop_size=SIZE,
        backbone=COMPACT,
        window=Window(**torch.load(run / "painnet.pt")["window"]),
        labels=card.LABELS,
        trained_on=card.TRAINED_ON,
        licences=card.LICENCES,
        limits=card.LIMITS,
    )
    graphs = {network: graph_of(network, net, manifest) for network, net in nets.items()}
    return write_bundle(folder, manifest, graphs, {})
