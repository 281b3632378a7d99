"""PainNet (arXiv:2504.06257): a video's pain, by comparing it with videos of each VAS score."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from painmodels.runtime.labels import ACTION_UNITS

HIDDEN = 16
CLASSES = 11
SUPPORT_SETS = 5
_SHARPNESS = 6.0


def statistics(embeddings: Tensor, present: Tensor | None = None) -> Tensor:
    """Equation 2, over N x M x d segment embeddings, of which only those `present` count."""
    if present is None:
        present = torch.ones_like(embeddings[..., 0], dtype=torch.bool)
    absent, count = ~present[..., None], present.sum(1, keepdim=True)
    mean = embeddings.masked_fill(absent, 0).sum(1) / count
    variance = (embeddings - mean[:, None]).masked_fill(absent, 0).square().sum(1) / count
    # torch.median would take the lower of the two middle values.
    ordered = embeddings.masked_fill(absent, 1e9).sort(1).values
    middles = torch.stack([(count - 1) // 2, count // 2], 1).expand(-1, -1, embeddings.shape[2])
    median = ordered.gather(1, middles).mean(1)
    log_sum_exp = embeddings.masked_fill(absent, -1e9).logsumexp(1)
    return torch.cat([mean, median, (variance + 1e-8).sqrt(), log_sum_exp], 1)


def weighted_bce(probabilities: Tensor, truth: Tensor) -> Tensor:
    """Equation 3: a class costs more the further it is from the true score."""
    away = (torch.arange(probabilities.shape[1], device=truth.device) - truth[:, None]).abs()
    return functional.binary_cross_entropy(probabilities, (away == 0).float(), away + 1.0)


class SegmentNet(nn.Module):
    """N x 16 steps x 20 action units, to N x 16."""

    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(len(ACTION_UNITS), HIDDEN, batch_first=True)
        self.norm = nn.BatchNorm1d(HIDDEN)

    def forward(self, segments: Tensor) -> Tensor:
        embeddings: Tensor = self.norm(self.gru(segments)[1][0])
        return embeddings


class RelationNet(nn.Module):
    """N x M x 16 segment embeddings, to the expected VAS over five support sets."""

    supports: Tensor
    prior: Tensor
    """The log share of each score among the training videos, which support sets even out."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(4 * HIDDEN)
        self.first, self.second = nn.Linear(2, 2), nn.Linear(2, 1)
        # A random start often kills both ReLU units; this one says that near is alike.
        with torch.no_grad():
            self.first.weight.copy_(torch.tensor([[0.3, 0.0], [0.0, -1.0]]))
            self.first.bias.copy_(torch.tensor([0.1, 1.1]))
            self.second.weight.fill_(-1)
        self.register_buffer("supports", torch.zeros(SUPPORT_SETS, CLASSES, 4 * HIDDEN))
        self.register_buffer("prior", torch.zeros(CLASSES))

    def embed(self, embeddings: Tensor, present: Tensor | None = None) -> Tensor:
        video: Tensor = self.norm(statistics(embeddings, present))
        return video

    def relate(self, query: Tensor, supports: Tensor) -> Tensor:
        """EucCos between a query and each class's video, as a score for each class."""
        euclid = ((query - supports).square().sum(-1) + 1e-6).sqrt()
        cosine = (functional.normalize(query, dim=-1) * functional.normalize(supports, dim=-1)).sum(
            -1
        )
        scores: Tensor = self.second(self.first(torch.stack([euclid, cosine], -1)).relu())
        return scores[..., 0]

    def expected(self, videos: Tensor) -> Tensor:
        """The loss leaves the scores so flat that a plain mean would keep away from 0 and 10."""
        scores = _SHARPNESS * self.relate(videos[:, None, None], self.supports) + self.prior
        probabilities = scores.softmax(-1).mean(1)
        return (probabilities * torch.arange(CLASSES, device=videos.device)).sum(1)

    def forward(self, embeddings: Tensor) -> Tensor:
        return self.expected(self.embed(embeddings))


class PainNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.segment, self.relation = SegmentNet(), RelationNet()

    def forward(self, segments: Tensor, present: Tensor) -> Tensor:
        """N x M x 16 x 20 action units, to one embedding a video."""
        embeddings = segments.new_zeros(*present.shape, HIDDEN)
        embeddings[present] = self.segment(segments[present])
        return self.relation.embed(embeddings, present)
