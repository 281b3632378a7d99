"""Muon (Jordan et al. 2024), which learns more from each step than AdamW in a short run.

torch's own takes no convolutions, and works in bfloat16, which most processors only imitate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
# With these coefficients, a few Newton-Schulz steps take every singular value to about 1.
_QUINTIC = (3.4445, -4.775, 2.0315)
_NEWTON_STEPS = 4


def suits_muon(weight: Tensor) -> bool:
    """Whether it is a hidden layer's matrix. Thin ones gain nothing, and huge ones are slow."""
    return weight.ndim > 1 and 16 <= min(weight.shape[:2]) <= 256


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_NEWTON_STEPS):
        square = matrix @ matrix.T
        matrix = a * matrix + (b * square + c * square @ square) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):
    """Its steps are scaled to the size of AdamW's, so that the two can share a rate."""

    def __init__(self, weights: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__([{"params": list(weights)}], {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            gradient = weight.grad.flatten(1)
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(gradient))
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            direction = _orthogonal(gradient.lerp(momentum, _MOMENTUM))
            size = 0.2 * max(direction.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(direction.reshape(weight.shape), alpha=group["lr"] * size)
