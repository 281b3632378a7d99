"""Starts the detector from MediaPipe's BlazeFace, and says what it must get right."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from painlab.nets.detector import Detector
from painlab.synth.teacher import DETECTOR_FILE, open_network
from painlab.training.loop import Batch


def from_blazeface(folder: Path) -> Detector:
    """Copies every layer but the box outputs. The file lists its convolutions in our order."""
    file = open_network(folder, DETECTOR_FILE)
    operators = file._get_ops_details()
    stored = {
        op["outputs"][0]: op["inputs"][0] for op in operators if op["op_name"] == "DEQUANTIZE"
    }
    net = Detector()
    layers = [layer for layer in net.modules() if isinstance(layer, nn.Conv2d)][:-2]
    convolutions = [op for op in operators if "CONV_2D" in op["op_name"]][:-2]
    for layer, op in zip(layers, convolutions, strict=True):
        weight, bias = (torch.tensor(file.get_tensor(stored[i])).float() for i in op["inputs"][1:])
        weight = weight.permute(3, 0, 1, 2) if layer.groups > 1 else weight.permute(0, 3, 1, 2)
        layer.load_state_dict(
            {"weight": weight.flip(1) if layer is net.stem else weight, "bias": bias}
        )
    for head in (net.fine_box, net.coarse_box):
        nn.init.zeros_(head.weight)
    return net


class DetectorTask(nn.Module):
    def __init__(self, net: Detector) -> None:
        super().__init__()
        self.net = net
        # The first layers see only edges, and take the most time to train.
        for layer in (net.stem, net.fine[:2]):
            layer.requires_grad_(False)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        outputs, targets = self.net(batch["picture"]), batch["targets"]
        known, truth = ~targets.isnan(), targets.nan_to_num()
        wrong = functional.binary_cross_entropy_with_logits(
            outputs[..., 0], truth[..., 0], reduction="none"
        )
        # The face net checks every find, so a miss costs more than a false one.
        weight = known[..., 0] * (1 + truth[..., 0]) * (1 - torch.exp(-wrong.detach()))
        miss = functional.smooth_l1_loss(outputs, truth, reduction="none", beta=0.05)[..., 1:]
        counts = known[..., 1:] * (0.2 + truth[..., :1])
        return {
            "score": (wrong * weight).sum() / truth[..., 0].sum().clamp(min=1),
            "box": 6 * (miss * counts).sum() / counts.sum().clamp(min=1),
        }
