"""The face detector: BlazeFace's layers (arXiv:1907.05047), with a head box for an output."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from painlab.nets.backbones import planes

_FINE = (
    (24, 1),
    (28, 1),
    (32, 2),
    (36, 1),
    (42, 1),
    (48, 2),
    (56, 1),
    (64, 1),
    (72, 1),
    (80, 1),
    (88, 1),
)
_COARSE = ((96, 2), (96, 1), (96, 1), (96, 1), (96, 1))


class _Block(nn.Module):
    def __init__(self, before: int, after: int, stride: int) -> None:
        super().__init__()
        self.halves, self.added = stride == 2, after - before
        self.depthwise = nn.Conv2d(before, before, 3, stride, int(stride == 1), groups=before)
        self.pointwise = nn.Conv2d(before, after, 1)

    def forward(self, x: Tensor) -> Tensor:
        change = self.pointwise(
            self.depthwise(functional.pad(x, (0, 1, 0, 1)) if self.halves else x)
        )
        if self.halves:
            x = functional.max_pool2d(x, 2)
        if self.added:
            x = functional.pad(x, (0, 0, 0, 0, 0, self.added))
        return functional.relu(x + change)


def _stage(before: int, blocks: tuple[tuple[int, int], ...]) -> nn.Sequential:
    widths = [before, *(width for width, _ in blocks)]
    return nn.Sequential(*(_Block(widths[i], *block) for i, block in enumerate(blocks)))


class Detector(nn.Module):
    """Takes any size that is a multiple of 16, and finds heads within 50 degrees of upright."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 24, 5, 2)
        self.fine, self.coarse = _stage(24, _FINE), _stage(88, _COARSE)
        self.fine_score, self.coarse_score = nn.Conv2d(88, 2, 1), nn.Conv2d(96, 6, 1)
        self.fine_box, self.coarse_box = nn.Conv2d(88, 4, 1), nn.Conv2d(96, 4, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        """N x cells x 5, as `painmodels.detector.cells` lists and reads them."""
        x = planes(pictures)
        gain = (100 / (x.mean((1, 2, 3), keepdim=True) + 1)).clamp(1, 8)
        x = (x * (gain / 127.5)).clamp(max=2) - 1
        fine = self.fine(functional.relu(self.stem(functional.pad(x, (1, 2, 1, 2)))))
        coarse = self.coarse(fine)
        maps = [
            torch.cat([score(x).amax(1, keepdim=True), 0.2 * box(x)], 1).flatten(2)
            for x, score, box in (
                (fine, self.fine_score, self.fine_box),
                (coarse, self.coarse_score, self.coarse_box),
            )
        ]
        return torch.cat(maps, 2).transpose(1, 2)
