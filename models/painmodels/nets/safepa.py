"""SAFEPA (Appl. Sci. 13(12):7206, figure 7): one of four pain levels from one picture."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from painmodels.nets.backbones import COMPACT, Backbone, planes, standardised
from painmodels.runtime.labels import LEVELS

DENSE = 1024
SEEN = (28, 28)
DRAWN = (24, 48)


class SparseAutoencoder(nn.Module):
    """Draws the frontal upper face from a head in any pose: two dense layers each way.

    Dense layers over every pixel would need tens of millions of weights, so it reads and draws
    thumbnails. The paper's reconstructions are blurred too.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Flatten(),
            nn.Linear(3 * SEEN[0] * SEEN[1], 150),
            nn.LeakyReLU(),
            nn.Linear(150, 96),
            nn.LeakyReLU(),
        )
        self.decoder = nn.Sequential(
            nn.Linear(96, 150),
            nn.LeakyReLU(),
            nn.Linear(150, 3 * DRAWN[0] * DRAWN[1]),
            nn.Sigmoid(),
            nn.Unflatten(1, (3, *DRAWN)),
        )

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The upper face in 0-1, and the code that training keeps sparse."""
        block = pictures.shape[-1] // SEEN[0]
        edge = (pictures.shape[-1] - block * SEEN[0]) // 2
        if edge:
            pictures = pictures[..., edge:-edge, edge:-edge]
        code = self.encoder(functional.avg_pool2d(pictures, block))
        return self.decoder(code), code


class Safepa(nn.Module):
    def __init__(
        self, backbone: str = COMPACT, upper: tuple[int, int] = (32, 64), pretrained: bool = False
    ) -> None:
        """`upper` is the size at which the second network sees the upper face."""
        super().__init__()
        self.upper = upper
        self.autoencoder = SparseAutoencoder()
        self.whole_net = Backbone(backbone, pretrained)
        self.upper_net = Backbone(backbone, pretrained)
        self.dense = nn.Sequential(
            nn.Linear(2 * self.whole_net.channels, DENSE), nn.ReLU(), nn.Dropout(0.25)
        )
        self.levels = nn.Linear(DENSE, len(LEVELS))

    def features(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The dense layer's output, the drawn upper face, and its code."""
        whole = standardised(planes(pictures))
        drawn, code = self.autoencoder(whole)
        # Detached, so that the autoencoder learns from its own target alone, as in the paper.
        upper = functional.interpolate(4 * drawn.detach() - 2, self.upper, mode="bilinear")
        both = [self.whole_net(whole).mean((2, 3)), self.upper_net(upper).mean((2, 3))]
        return self.dense(torch.cat(both, 1)), drawn, code

    def forward(self, pictures: Tensor) -> Tensor:
        probabilities: Tensor = self.levels(self.features(pictures)[0]).softmax(1)
        return probabilities
