"""Trains PainNet in episodes: one query against one video of each VAS score."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from painmodels.nets.painnet import CLASSES, HIDDEN, SUPPORT_SETS, PainNet, weighted_bce
from painmodels.runtime.arrays import Array
from painmodels.training.loop import Batch, Run, fit
from painmodels.training.sequences import Videos

_EPISODES_A_STEP = 5
_QUERIES = 11
_DROPOUT = 0.5
_NOISE = 0.02
_SEEDS = 2


class PainNetTask(nn.Module):
    def __init__(self, net: PainNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        segments = batch["segments"]
        # Noise on each frame, and an offset for the whole video, as of a face that rests otherwise.
        noise = torch.randn_like(segments) + torch.randn_like(segments[:, :1, :1])
        videos = self.net(segments + _NOISE * noise, batch["present"])
        videos = videos.reshape(_EPISODES_A_STEP, CLASSES + _QUERIES, -1)
        # An episode's videos lose the same GRU units, scaled so that distances keep their size.
        kept = (torch.rand_like(videos[:, :1, :HIDDEN]) > _DROPOUT).repeat(1, 1, 4)
        videos = videos * kept / kept.float().mean(2, keepdim=True).clamp(min=0.01).sqrt()
        supports, queries = videos[:, None, :CLASSES], videos[:, CLASSES:, None]
        truth = batch["vas"].reshape(_EPISODES_A_STEP, -1)[:, CLASSES:].flatten()
        return {
            "bce": weighted_bce(
                self.net.relation.relate(queries, supports).flatten(0, 1).softmax(1), truth
            )
        }


def _by_class(videos: Videos) -> list[Array]:
    """A score that no video has borrows those of the nearest one."""
    away = np.abs(videos.vas[:, None] - np.arange(CLASSES))
    return [np.flatnonzero(column == column.min()) for column in away.T]


def _episodes(videos: Videos, classes: list[Array], rng: Generator) -> dict[str, Array]:
    chosen: list[int] = []
    for _ in range(_EPISODES_A_STEP):
        chosen += [rng.choice(members) for members in classes]
        chosen += rng.integers(len(videos.vas), size=_QUERIES).tolist()
    return {name: getattr(videos, name)[chosen] for name in ("segments", "present", "vas")}


@torch.no_grad()
def _embed(net: PainNet, videos: Videos) -> Tensor:
    embedded: Tensor = net.eval()(
        torch.from_numpy(videos.segments), torch.from_numpy(videos.present)
    )
    return embedded


def _choose_supports(net: PainNet, videos: Videos) -> None:
    """The five most typical videos of each score: one odd one would skew every estimate."""
    embedded = _embed(net, videos)
    for score, members in enumerate(_by_class(videos)):
        net.relation.prior[score] = np.log(len(members) / len(embedded))
        group = embedded[members]
        typical = (group - group.median(0).values).norm(dim=1).argsort()
        net.relation.supports[:, score] = group[typical[torch.arange(SUPPORT_SETS) % len(group)]]


def train_painnet(videos: Videos, validation: Videos, run: Run) -> tuple[PainNet, float]:
    """The best of a few seeds, since so small a network depends on its start, and its MAE."""
    tried = []
    for seed in range(run.seed, run.seed + _SEEDS):
        torch.manual_seed(seed)
        net = PainNet()
        own = replace(run, seed=seed, checkpoint=run.checkpoint.with_stem(f"painnet-seed-{seed}"))
        fit(PainNetTask(net), partial(_episodes, videos, _by_class(videos)), own)
        _choose_supports(net, videos)
        with torch.no_grad():
            estimates = net.relation.expected(_embed(net, validation)).numpy()
        tried.append((net, float(np.abs(estimates - validation.vas).mean())))
    return min(tried, key=lambda pair: pair[1])
