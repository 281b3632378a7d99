"""What the face net and SAFEPA are asked to get right."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from painlab.nets.backbones import planes, standardised
from painlab.nets.face import HIDDEN, FaceNet
from painlab.nets.safepa import DENSE, Safepa, SparseAutoencoder
from painlab.synth.natural import TAUGHT
from painlab.training.loop import Batch
from painmodels.labels import ACTION_UNITS, LEVELS, UNIT

# Rare and slight units need more weight to be learned at all; large moves of the mouth need less.
_UNIT_WEIGHTS = torch.full([len(ACTION_UNITS)], 2.0)
_UNIT_WEIGHTS[[UNIT[f"AU{n}"] for n in (12, 20, 25, 26)]] = 1
_UNIT_WEIGHTS[[UNIT[f"AU{n}"] for n in (4, 7, 43)]] = 3
# The teacher sees less in a render than was put there, so its units are learned by differences.
_RENDER_TRUST = torch.ones(len(ACTION_UNITS))
_RENDER_TRUST[TAUGHT] = 0.3
_PHOTO_TRUST = 1.5


def _known_bce(logits: Tensor, truth: Tensor, weight: Tensor | float = 1.0) -> Tensor:
    """Cross-entropy over the labels that are not NaN."""
    loss = functional.binary_cross_entropy_with_logits(logits, truth.nan_to_num(), reduction="none")
    return (loss * ~truth.isnan() * weight).mean()


def _unit_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Each face's units, and the difference between each two renders of one person."""
    weights = _UNIT_WEIGHTS.to(logits.device)
    trust = torch.where(batch["photo"][:, None], _PHOTO_TRUST, _RENDER_TRUST.to(logits.device))
    units = logits.sigmoid()
    wanted = batch["movement"][::2] - batch["movement"][1::2]
    miss = (units[::2] - units[1::2] - wanted.nan_to_num()) * ~wanted.isnan()
    return _known_bce(logits, batch["units"], trust * weights) + (miss.square() * weights).mean()


def level_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Cross-entropy of the levels that each face may have, taken together."""
    loss = -logits.log_softmax(1).masked_fill(~batch["levels"], -1e4).logsumexp(1)
    # Some photos are labelled wrongly. Their loss is bounded (Zhang and Sabuncu's generalised
    # cross-entropy), so that a missed grimace cannot teach that a natural face means no pain.
    return torch.where(batch["photo"], 3.3 * (1 - torch.exp(-0.3 * loss)), loss).mean()


class FaceTask(nn.Module):
    """Levels are learned on the side, since SAFEPA's networks start from this one."""

    def __init__(self, net: FaceNet) -> None:
        super().__init__()
        self.net = net
        self.levels = nn.Linear(HIDDEN, len(LEVELS))
        net.backbone.freeze(stages=1)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        features = self.net.features(batch["picture"])
        landmarks, sight, units = self.net.heads(features)
        truth = batch["landmarks"]
        miss = functional.smooth_l1_loss(landmarks, truth.nan_to_num(), reduction="none", beta=0.01)
        return {
            "landmarks": 25 * (miss * ~truth.isnan()).mean(),
            "sight": 2 * _known_bce(sight, torch.stack([batch["present"], batch["covered"]], 1)),
            "units": 12 * _unit_loss(units, batch),
            "level": 0.6 * level_loss(self.levels(features), batch),
        }


def drawing_losses(net: SparseAutoencoder, pictures: Tensor, upper: Tensor) -> dict[str, Tensor]:
    """Equation 5 and the sparsity penalty. `upper` is in planes, and black where there is none."""
    drawn, code = net(standardised(planes(pictures)))
    target = functional.adaptive_avg_pool2d(upper / 255, (drawn.shape[2], drawn.shape[3]))
    given = target.flatten(1).any(1)
    error = ((drawn - target) ** 2).mean((1, 2, 3))
    return {
        "upper": (error * given).sum() / given.sum().clamp(min=1),
        "sparsity": 0.001 * code.abs().mean(),
    }


def _drawing_losses_where_given(net: SparseAutoencoder, batch: Batch) -> dict[str, Tensor]:
    """Few samples have an upper face to draw. One is always kept, or there might be none."""
    given = batch["upper"].flatten(1).amax(1) > 0
    given[0] = True
    return drawing_losses(net, batch["picture"][given], planes(batch["upper"][given]))


def _lined_loss(logits: Tensor, batch: Batch) -> Tensor:
    """However lined a face is, an ordinary photo of it shows no more than low pain.

    That label is seldom wrong, so this loss is not bounded. It lets a strong grimace alarm alone.
    """
    ordinary = batch["photo"] & ~batch["levels"][:, 2]
    return (-logits.log_softmax(1)[:, :2].logsumexp(1) * ordinary).mean()


class SafepaTask(nn.Module):
    """Action units are learned on the side: they say far more about a face than its level does."""

    def __init__(self, net: Safepa) -> None:
        super().__init__()
        self.net = net
        self.units = nn.Linear(DENSE, len(ACTION_UNITS))
        net.whole_net.freeze(stages=2)
        net.upper_net.freeze(stages=5)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        features = self.net.features(batch["picture"])
        logits = self.net.levels(features)
        drawing = _drawing_losses_where_given(self.net.autoencoder, batch)
        return {
            "level": level_loss(logits, batch),
            "lined": 3 * _lined_loss(logits, batch),
            "units": 4 * _unit_loss(self.units(features), batch),
            **{name: 5 * loss for name, loss in drawing.items()},
        }
