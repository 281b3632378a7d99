"""Trains PainNet in episodes: queries against one video of each score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from painlab.nets.painnet import HIDDEN, SUPPORT_SETS, PainNet, bce
from painlab.training.loop import Batch, Run, fit
from painmodels.arrays import Array

EPISODES_A_STEP = 5
_DROPOUT = 0.5
_NOISE = 0.02
_SEEDS = 2
# The paper's episode has one query. More share its sample set, and steady each step.
_SERVED_QUERIES = 11


@dataclass(frozen=True)
class Videos:
    segments: Sequence[Array]
    """For each video, M x 16 steps x action units."""
    ratings: Array

    def __getitem__(self, chosen: Array) -> "Videos":
        return Videos([self.segments[index] for index in chosen], self.ratings[chosen])

    def batch(self) -> dict[str, Array]:
        lengths = np.array([len(each) for each in self.segments])
        return {
            "segments": np.concatenate(self.segments),
            "present": np.arange(lengths.max()) < lengths[:, None],
            "score": np.rint(self.ratings).astype(int),
        }

    def by_score(self) -> dict[int, Array]:
        """A score that no video has is no class, and is never given."""
        scores = np.rint(self.ratings).astype(int)
        return {int(score): np.flatnonzero(scores == score) for score in np.unique(scores)}


class PainNetTask(nn.Module):
    """Episodes as the paper has them, unless they are for a PainNet that is `served`.

    That one has more queries, and each video is shifted as if its baseline were a little off.
    """

    def __init__(
        self, net: PainNet, videos: Videos, weighted: bool = True, served: bool = False
    ) -> None:
        super().__init__()
        self.net, self.videos, self.classes = net, videos, videos.by_score()
        self.weighted = weighted
        self.served = served
        self.queries = _SERVED_QUERIES if served else 1

    def draw(self, rng: Generator) -> dict[str, Array]:
        chosen: list[int] = []
        for _ in range(EPISODES_A_STEP):
            chosen += [members[rng.integers(len(members))] for members in self.classes.values()]
            chosen += rng.integers(len(self.videos.ratings), size=self.queries).tolist()
        return self.videos[np.array(chosen)].batch()

    def _offsets(self, segments: Tensor, present: Tensor) -> Tensor | float:
        """Returns for each segment the noise that all of its video shares."""
        if not self.served:
            return 0.0
        offsets = torch.randn(len(present), 1, segments.shape[2], device=segments.device)
        return offsets.repeat_interleave(present.sum(1), 0)

    def embed(self, batch: Batch, groups: int) -> Tensor:
        """The batch's videos in `groups`, with noise and dropout."""
        segments, present = batch["segments"], batch["present"]
        noise = self._offsets(segments, present) + torch.randn_like(segments)
        videos = self.net(segments + _NOISE * noise, present).unflatten(0, (groups, -1))
        # A group's videos lose the same GRU units, scaled so that distances keep their size.
        kept = torch.rand_like(videos[:, :1, :HIDDEN]) > _DROPOUT
        kept = kept.repeat(1, 1, videos.shape[2] // HIDDEN)
        dropped: Tensor = videos * kept / kept.float().mean(2, keepdim=True).clamp(min=0.01).sqrt()
        return dropped

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        videos, count = self.embed(batch, EPISODES_A_STEP), len(self.classes)
        scores = batch["score"].reshape(EPISODES_A_STEP, -1)
        matches = self.net.relation.relate(videos[:, count:, None], videos[:, None, :count])
        probabilities, truth = matches.flatten(0, 1).softmax(1), scores[:, count:].flatten()
        return {"bce": bce(probabilities, scores[0, :count], truth, self.weighted)}


@torch.no_grad()
def embedded(net: PainNet, videos: Videos) -> Tensor:
    device, parts = net.relation.prior.device, []
    for start in range(0, len(videos.ratings), 256):
        batch = videos[np.arange(len(videos.ratings))[start : start + 256]].batch()
        inputs = (torch.from_numpy(batch[name]).to(device) for name in ("segments", "present"))
        parts.append(net.eval()(*inputs))
    return torch.cat(parts)


def _choose_supports(net: PainNet, videos: Videos) -> None:
    """The five most typical videos of each score: one odd one would skew every estimate."""
    everyone = embedded(net, videos)
    net.relation.prior.fill_(-1e4)
    for score, members in videos.by_score().items():
        net.relation.prior[score] = np.log(len(members) / len(everyone))
        group = everyone[members]
        typical = (group - group.median(0).values).norm(dim=1).argsort()
        net.relation.supports[:, score] = group[typical[torch.arange(SUPPORT_SETS) % len(group)]]


def train_painnet(
    videos: Videos, validation: Videos, run: Run, start: PainNet | None = None
) -> tuple[PainNet, float]:
    """One to serve, and its MAE. So small a network depends on its start, so a few are tried."""
    tried = []
    for seed in range(run.seed, run.seed + _SEEDS):
        torch.manual_seed(seed)
        task = PainNetTask(net := PainNet(), videos, served=True)
        if start:
            net.load_state_dict(start.state_dict())
        own = replace(run, seed=seed, checkpoint=run.checkpoint.with_stem(f"painnet-seed-{seed}"))
        fit(task, task.draw, own)
        _choose_supports(net, videos)
        with torch.no_grad():
            estimates = net.relation.expected(embedded(net, validation)).numpy()
        tried.append((net, float(np.abs(estimates - validation.ratings).mean())))
    return min(tried, key=lambda pair: pair[1])
