"""The face net: landmarks to track by, whether a face shows, and its action units."""

import torch
from torch import Tensor, nn

from painlab.nets.backbones import COMPACT, Backbone, planes, standardised
from painmodels.crop import LANDMARKS
from painmodels.labels import ACTION_UNITS

SIZE = 112
HIDDEN = 256


class FaceNet(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(COMPACT, pretrained)
        # Pooling forgets where things are, which landmarks need: a thin map is kept beside it.
        self.layout = nn.Sequential(nn.Conv2d(self.backbone.channels, 32, 1), nn.Flatten())
        self.mix = nn.Sequential(
            nn.Linear(self.backbone.channels + 32 * 4 * 4, HIDDEN), nn.Hardswish()
        )
        self.landmarks = nn.Linear(HIDDEN, 2 * LANDMARKS)
        self.sight = nn.Linear(HIDDEN, 2)
        self.units = nn.Linear(HIDDEN, len(ACTION_UNITS))

    def features(self, pictures: Tensor) -> Tensor:
        maps = self.backbone(standardised(planes(pictures)))
        mixed: Tensor = self.mix(torch.cat([maps.mean((2, 3)), self.layout(maps)], 1))
        return mixed

    def heads(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Landmarks in box sides from the centre; logits of (present, covered) and of the units."""
        landmarks = 0.1 * self.landmarks(features).reshape(-1, LANDMARKS, 2)
        return landmarks, self.sight(features), self.units(features)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        landmarks, sight, units = self.heads(self.features(pictures))
        return landmarks, sight.sigmoid(), units.sigmoid()
