"""The look net: a few numbers that are alike for two pictures of one person."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from painlab.nets.backbones import COMPACT, Backbone, planes, standardised
from painmodels.looks import LOOK_LENGTH

_HIDDEN = 256
_MAP_CELLS = 3 * 3


class LookNet(nn.Module):
    """Turns head crops into looks of length 1, whose product is their likeness."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(COMPACT, pretrained=False)
        self.layout = nn.Sequential(nn.Conv2d(self.backbone.channels, 32, 1), nn.Flatten())
        self.mix = nn.Sequential(
            nn.Linear(self.backbone.channels + 32 * _MAP_CELLS, _HIDDEN, bias=False),
            nn.BatchNorm1d(_HIDDEN),
            nn.Hardswish(),
            nn.Linear(_HIDDEN, LOOK_LENGTH),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        maps = self.backbone(standardised(planes(pictures)))
        features = torch.cat([maps.mean((2, 3)), self.layout(maps)], 1)
        return functional.normalize(self.mix(features))
