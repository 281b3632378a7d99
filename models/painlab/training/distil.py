"""Teaches the paper-size SAFEPA on rendered faces, changing only a part that is small to ship."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from painlab.nets.backbones import planes, standardised
from painlab.nets.face import FaceNet
from painlab.nets.safepa import DENSE, Safepa
from painlab.training.heads import level_loss
from painlab.training.loop import Batch
from painmodels.labels import ACTION_UNITS

_BLOCKS = ("Mixed_5", "Mixed_6a", "Mixed_6b")
_STEM = "Conv2d_"
_RANK = 48
_FACTORS = "dense.0.parametrizations.weight.0."


class _LowRank(nn.Module):
    """The dense layer's 4 million weights as a product of two thin matrices."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.randn(DENSE, _RANK) / _RANK**0.5)
        self.down = nn.Parameter(torch.randn(_RANK, inputs) / inputs**0.5)
        self.down.data[:, inputs // 2 :] = 0  # The upper face joins in late.

    def forward(self, _: Tensor) -> Tensor:
        return self.up @ self.down


def _shipped(name: str) -> bool:
    """The rest stays as ImageNet left it."""
    if name.startswith("whole_net.net."):
        layer = name.removeprefix("whole_net.net.")
        return layer.startswith(_BLOCKS) or (".bn." in layer and not layer.startswith(_STEM))
    return not name.startswith("upper_net.") and not name.endswith(".original")


class DistilTask(nn.Module):
    """Learns the labels, and what the compact networks say of the same pictures."""

    def __init__(self, net: Safepa, teacher: Safepa, face: FaceNet) -> None:
        super().__init__()
        self.net, self.teacher, self.face = net, teacher.requires_grad_(False), face
        self.units = nn.Linear(net.whole_net.channels, len(ACTION_UNITS))
        self.with_upper = False
        """The second network doubles the cost of a step, so only the last steps run it."""
        face.requires_grad_(False)
        net.autoencoder.load_state_dict(teacher.autoencoder.state_dict())
        dense = net.dense[0]
        parametrize.register_parametrization(dense, "weight", _LowRank(2 * net.whole_net.channels))
        for name, weight in net.named_parameters():
            weight.requires_grad_(_shipped(name))

    def train(self, mode: bool = True) -> "DistilTask":
        super().train(mode)
        stem = [layer for name, layer in self.net.whole_net.net.named_children() if _STEM in name]
        for fixed in (self.teacher, self.face, self.net.upper_net, *stem):
            fixed.eval()
        return self

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        pictures = batch["picture"]
        seen = standardised(planes(pictures))
        # Where bfloat16 is not in the processor, it is ten times slower.
        quick = seen.is_cuda or torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(seen.device.type, torch.bfloat16, enabled=quick):
            whole = self.net.of_whole(seen).float()
            upper = self.net.of_upper(seen).float() if self.with_upper else 0 * whole
        logits = self.net.levels(self.net.dense(torch.cat([whole, upper], 1)))
        softened = (self.teacher.levels(self.teacher.features(pictures)) / 2).softmax(1)
        units = self.face(pictures)[2]
        units = torch.where(batch["units"].isnan() | batch["photo"][:, None], units, batch["units"])
        return {
            "level": 0.3 * level_loss(logits, batch),
            "taught": 3 * functional.cross_entropy(logits / 2, softened),
            "units": 12 * functional.binary_cross_entropy_with_logits(self.units(whole), units),
        }


def write_part(weights: dict[str, Tensor], path: Path) -> None:
    part = {n: w.half().contiguous() for n, w in weights.items() if _shipped(n) and w.ndim}
    save_file(part, path)


def go_on_from_part(task: DistilTask, path: Path) -> None:
    """Starts the task from an earlier part, which is far quicker than from ImageNet's weights."""
    task.net.load_state_dict(task.net.state_dict() | load_file(path))


def apply_part(net: Safepa, path: Path) -> None:
    """Puts the part onto a network that holds ImageNet's weights."""
    part = {name: weight.float() for name, weight in load_file(path).items()}
    part["dense.0.weight"] = part.pop(f"{_FACTORS}up") @ part.pop(f"{_FACTORS}down")
    net.load_state_dict(net.state_dict() | part)
