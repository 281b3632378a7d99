"""PainNet (arXiv:2504.06257): a video's pain, by comparing it with videos of each VAS score."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from painmodels.labels import ACTION_UNITS

HIDDEN = 16
CLASSES = 11
SUPPORT_SETS = 5
_SHARPNESS = 6.0

Statistic = Literal["mean", "median", "std", "lse", "min", "max"]
Comparison = Literal["euccos", "subt", "mult", "nn", "submultnn"]
STATISTICS: tuple[Statistic, ...] = ("mean", "median", "std", "lse")


@dataclass(frozen=True)
class Design:
    """The layers that the paper's ablations vary. The defaults are those that it settles on."""

    units: int = len(ACTION_UNITS)
    statistics: tuple[Statistic, ...] = STATISTICS
    """Without any, a second GRU sums up the segments."""
    comparison: Comparison = "euccos"

    @property
    def width(self) -> int:
        return HIDDEN * max(len(self.statistics), 1)


def statistics(
    embeddings: Tensor, present: Tensor | None = None, chosen: tuple[Statistic, ...] = STATISTICS
) -> Tensor:
    """Equation 2, over N x M x d segment embeddings, of which only those `present` count."""
    if present is None:
        present = torch.ones_like(embeddings[..., 0], dtype=torch.bool)
    absent, count = ~present[..., None], present.sum(1, keepdim=True)
    mean = embeddings.masked_fill(absent, 0).sum(1) / count
    variance = (embeddings - mean[:, None]).masked_fill(absent, 0).square().sum(1) / count
    # torch.median would take the lower of the two middle values.
    ordered, floored = embeddings.masked_fill(absent, 1e9), embeddings.masked_fill(absent, -1e9)
    ordered = ordered.sort(1).values
    middles = torch.stack([(count - 1) // 2, count // 2], 1).expand(-1, -1, embeddings.shape[2])
    each = {
        "mean": mean,
        "median": ordered.gather(1, middles).mean(1),
        "std": (variance + 1e-8).sqrt(),
        "lse": floored.logsumexp(1),
        "min": ordered[:, 0],
        "max": floored.amax(1),
    }
    return torch.cat([each[name] for name in chosen], 1)


def bce(probabilities: Tensor, scores: Tensor, truth: Tensor, weighted: bool = True) -> Tensor:
    """Equation 3: a class costs more the further its score is from the true one."""
    away = (scores - truth[:, None]).abs().float()
    return functional.binary_cross_entropy(
        probabilities, (away == 0).float(), away + 1 if weighted else None
    )


class SegmentNet(nn.Module):
    """N x 16 steps x action units, to N x 16."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.gru = nn.GRU(design.units, HIDDEN, batch_first=True)
        self.norm = nn.BatchNorm1d(HIDDEN)

    def forward(self, segments: Tensor) -> Tensor:
        embeddings: Tensor = self.norm(self.gru(segments)[1][0])
        return embeddings


class RelationNet(nn.Module):
    """N x M x 16 segment embeddings, to the expected VAS over five support sets."""

    supports: Tensor
    prior: Tensor
    """The log share of each score among the training videos, which support sets even out."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, width = design, design.width
        if not design.statistics:
            self.gru = nn.GRU(HIDDEN, HIDDEN, batch_first=True)
        self.norm = nn.BatchNorm1d(width)
        if design.comparison in ("nn", "submultnn"):
            self.mix = nn.Linear(2 * width, width)
        self.first = nn.Linear(2 if design.comparison == "euccos" else width, 2)
        self.second = nn.Linear(2, 1)
        # A random start often kills both ReLU units. For EucCos, this one says that near is alike.
        with torch.no_grad():
            self.first.bias.fill_(1)
            if design.comparison == "euccos":
                self.first.weight.copy_(torch.tensor([[0.3, 0.0], [0.0, -1.0]]))
                self.first.bias.copy_(torch.tensor([0.1, 1.1]))
                self.second.weight.fill_(-1)
        self.register_buffer("supports", torch.zeros(SUPPORT_SETS, CLASSES, width))
        self.register_buffer("prior", torch.zeros(CLASSES))

    def embed(self, embeddings: Tensor, present: Tensor | None = None) -> Tensor:
        if self.design.statistics:
            summary = statistics(embeddings, present, self.design.statistics)
        else:
            assert present is not None
            summary = self.gru(embeddings)[0][torch.arange(len(present)), present.sum(1) - 1]
        video: Tensor = self.norm(summary)
        return video

    def compare(self, query: Tensor, support: Tensor) -> Tensor:
        """The five comparison layers, as Wang and Jiang (2016) define them."""
        squared = (query - support).square()
        match self.design.comparison:
            case "euccos":
                cosine = functional.normalize(query, dim=-1) * functional.normalize(support, dim=-1)
                return torch.stack([(squared.sum(-1) + 1e-6).sqrt(), cosine.sum(-1)], -1)
            case "subt":
                return squared
            case "mult":
                return query * support
            case "nn":
                pair = [query.expand_as(squared), support.expand_as(squared)]
            case "submultnn":
                pair = [squared, query * support]
        return functional.relu(self.mix(torch.cat(pair, -1)))

    def relate(self, query: Tensor, supports: Tensor) -> Tensor:
        """How well a query matches each class's video."""
        scores: Tensor = self.second(self.first(self.compare(query, supports)).relu())
        return scores[..., 0]

    def expected(self, videos: Tensor) -> Tensor:
        """The loss leaves the scores so flat that a plain mean would keep away from 0 and 10."""
        scores = _SHARPNESS * self.relate(videos[:, None, None], self.supports) + self.prior
        probabilities = scores.softmax(-1).mean(1)
        return (probabilities * torch.arange(CLASSES, device=videos.device)).sum(1)

    def forward(self, embeddings: Tensor) -> Tensor:
        return self.expected(self.embed(embeddings))


class PainNet(nn.Module):
    def __init__(self, design: Design | None = None) -> None:
        super().__init__()
        self.design = design or Design()
        self.segment, self.relation = SegmentNet(self.design), RelationNet(self.design)

    def forward(self, segments: Tensor, present: Tensor) -> Tensor:
        """The segments of N videos end to end, to one embedding a video. `present` is N x M."""
        embeddings = segments.new_zeros(*present.shape, HIDDEN)
        embeddings[present] = self.segment(segments)
        return self.relation.embed(embeddings, present)
