"""What the look net is asked to get right, and its file."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional

from painlab.nets.look import LookNet
from painlab.training.graphs import to_onnx
from painlab.training.loop import Batch
from painmodels.arrays import Array
from painmodels.looks import LOOK_SIZE

_TEMPERATURE = 0.08


class LookTask(nn.Module):
    """Each crop must pick the other crop of its person out of the whole batch."""

    def __init__(self, net: LookNet) -> None:
        super().__init__()
        self.net = net
        net.backbone.freeze(stages=1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        looks = self.net(batch["picture"])
        likeness = (looks @ looks.T).fill_diagonal_(-1)
        partners = torch.arange(len(looks), device=looks.device) ^ 1
        return {"person": functional.cross_entropy(likeness / _TEMPERATURE, partners)}

    @torch.no_grad()
    def describe(self, crops: Array) -> Array:
        """Returns the looks of head crops, in the middle of training."""
        device = next(self.parameters()).device
        looks: Array = self.net.eval()(torch.from_numpy(crops).to(device)).cpu().numpy()
        self.net.train()
        return looks


def write_look_net(net: LookNet, path: Path) -> None:
    """Writes the network as `painmodels` loads it."""
    example = torch.zeros(2, LOOK_SIZE, LOOK_SIZE, 3, dtype=torch.uint8)
    path.write_bytes(to_onnx(net, example, {0: Dim("batch")}))
