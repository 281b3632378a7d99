"""SAFEPA (Appl. Sci. 13(12):7206, figure 7): one of four pain levels from one picture."""

import math
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from painlab.nets.backbones import COMPACT, Backbone, planes, standardised
from painmodels.bundle import FRAME_SIZE, Variant
from painmodels.labels import LEVELS

DENSE = 1024
SEEN = (28, 28)
DRAWN = (24, 48)
_FULL_SIZE = (FRAME_SIZE, FRAME_SIZE)
# The sizes at which the two networks see the whole picture and the upper face.
_PAPER_SIZES = _FULL_SIZE, _FULL_SIZE
_COMPACT_SIZES = (112, 112), (32, 64)


class SparseAutoencoder(nn.Module):
    """Draws the frontal upper face from a head in any pose: two dense layers each way.

    At `full_size` it reads and draws 150x150 pictures, as the paper's does, with 20 million
    weights. Otherwise it reads and draws thumbnails, with few enough weights to ship.
    """

    def __init__(self, full_size: bool = False) -> None:
        super().__init__()
        self.full_size = full_size
        seen = _FULL_SIZE if full_size else SEEN
        drawn = _FULL_SIZE if full_size else DRAWN
        self.encoder = nn.Sequential(
            nn.Flatten(),
            nn.Linear(3 * math.prod(seen), 150),
            nn.LeakyReLU(),
            nn.Linear(150, 96),
            nn.LeakyReLU(),
        )
        self.decoder = nn.Sequential(
            nn.Linear(96, 150),
            nn.LeakyReLU(),
            nn.Linear(150, 3 * math.prod(drawn)),
            nn.Sigmoid(),
            nn.Unflatten(1, (3, *drawn)),
        )

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The upper face in 0-1, and the code that training keeps sparse."""
        code = self.encoder(self._pixels(pictures))
        return self.decoder(code), code

    def _pixels(self, pictures: Tensor) -> Tensor:
        if self.full_size:
            # Adam moves every weight alike, so with this many inputs it would overshoot unscaled.
            scale = math.prod(SEEN) / math.prod(_FULL_SIZE)
            resized: Tensor = functional.interpolate(pictures, _FULL_SIZE, mode="bilinear")
            return scale * resized
        block = pictures.shape[-1] // SEEN[0]
        edge = (pictures.shape[-1] - block * SEEN[0]) // 2
        if edge:
            pictures = pictures[..., edge:-edge, edge:-edge]
        return functional.avg_pool2d(pictures, block)


def upper_face(heads: Tensor) -> Tensor:
    """Brows to nose, of upright head crops."""
    rows = heads.shape[2]
    return heads[:, :, round(0.06 * rows) : round(0.58 * rows)]


class Safepa(nn.Module):
    """Also the paper's ablations: FEAPAS cuts the upper face out, and `single` has none."""

    def __init__(
        self,
        backbone: str = COMPACT,
        variant: Variant = "safepa",
        classes: int = len(LEVELS),
        pretrained: bool | Path = False,
        full_autoencoder: bool = False,
    ) -> None:
        super().__init__()
        self.variant = variant
        self.whole, self.upper = _COMPACT_SIZES if backbone == COMPACT else _PAPER_SIZES
        if variant == "safepa":
            self.autoencoder = SparseAutoencoder(full_autoencoder)
        self.whole_net = Backbone(backbone, pretrained)
        if variant != "single":
            self.upper_net = Backbone(backbone, pretrained)
        channels = self.whole_net.channels * (1 if variant == "single" else 2)
        self.dense = nn.Sequential(nn.Linear(channels, DENSE), nn.ReLU(), nn.Dropout(0.25))
        self.levels = nn.Linear(DENSE, classes)

    def of_whole(self, pictures: Tensor) -> Tensor:
        if pictures.shape[2:] != self.whole:
            pictures = functional.interpolate(pictures, self.whole, mode="bilinear")
        pooled: Tensor = self.whole_net(pictures).mean((2, 3))
        return pooled

    def of_upper(self, pictures: Tensor) -> Tensor:
        if self.variant == "safepa":
            # Detached, so that the autoencoder learns from its own target alone, as in the paper.
            upper = 4 * self.autoencoder(pictures)[0].detach() - 2
        else:
            upper = upper_face(pictures)
        maps = self.upper_net(functional.interpolate(upper, self.upper, mode="bilinear"))
        pooled: Tensor = maps.mean((2, 3))
        return pooled

    def features(self, pictures: Tensor) -> Tensor:
        """The dense layer's output."""
        seen = standardised(planes(pictures))
        pooled = self.of_whole(seen)
        if self.variant != "single":
            pooled = torch.cat([pooled, self.of_upper(seen)], 1)
        features: Tensor = self.dense(pooled)
        return features

    def forward(self, pictures: Tensor) -> Tensor:
        probabilities: Tensor = self.levels(self.features(pictures)).softmax(1)
        return probabilities
