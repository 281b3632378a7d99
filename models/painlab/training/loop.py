"""One training loop for every network: seeded, on CUDA where there is one, and resumable."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from numpy.random import Generator
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from painlab.training.muon import Muon, suits_muon
from painmodels.arrays import Array

Batch = dict[str, Tensor]
Optimiser = Literal["muon", "adamw", "adam", "sgd", "rmsprop"]
"""Ours are AdamW, with or without Muon, on a schedule. The papers' three have no weight decay and
keep one rate, and their SGD has no momentum."""

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
_SAVE_EVERY = 60.0
_SCHEDULED = ("muon", "adamw")


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    steps: int
    rate: float
    seed: int = 0
    decay: float = 0.03
    clip: float | None = 2.0
    """The gradient's greatest length, if it has one."""
    optimiser: Optimiser = "adamw"


@dataclass(frozen=True)
class Validation:
    """Training ends with the weights that had the least error."""

    error: Callable[[], float]
    every: int


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def fit(
    task: nn.Module,
    batch: Callable[[Generator], dict[str, Array]],
    run: Run,
    validation: Validation | None = None,
) -> None:
    """Trains `task` on batches that are drawn at random, each apart from the others."""
    fit_by_step(task, lambda step: batch(np.random.default_rng([run.seed, step])), run, validation)


def fit_by_step(
    task: nn.Module,
    batch: Callable[[int], dict[str, Array]],
    run: Run,
    validation: Validation | None = None,
) -> None:
    """Trains `task`, which turns a batch into named losses, going on from the checkpoint.

    `batch` is given the number of the step, counted from 1.
    """
    device = best_device()
    task.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers = _optimisers(task, run)
    state: dict[str, Any] = {"step": 0, "error": math.inf, "best": None}
    if run.checkpoint.exists():
        state |= torch.load(run.checkpoint, map_location=device)
        if "optimisers" not in state:
            raise ValueError(f"{run.checkpoint} is from another version: train in a new folder")
        task.load_state_dict(state.pop("task"))
        for optimiser, stored in zip(optimisers, state.pop("optimisers"), strict=True):
            optimiser.load_state_dict(stored)

    recent: list[dict[str, float]] = []
    saved_at = time.monotonic()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(run.checkpoint.stem, total=run.steps, completed=state["step"])
        for step in range(state["step"] + 1, run.steps + 1):
            torch.manual_seed(run.seed * 1_000_003 + step)
            arrays = batch(step)
            losses = task({name: torch.from_numpy(a).to(device) for name, a in arrays.items()})
            task.zero_grad()
            torch.autograd.backward(list(losses.values()))
            if run.clip:
                nn.utils.clip_grad_norm_(task.parameters(), run.clip, foreach=True)
            for optimiser in optimisers:
                for group in optimiser.param_groups if run.optimiser in _SCHEDULED else ():
                    group["lr"] = run.rate * _schedule(step, run.steps)
                optimiser.step()
            recent.append({name: loss.item() for name, loss in losses.items()})
            progress.advance(bar)
            if validation and (step % validation.every == 0 or step == run.steps):
                if (error := validation.error()) < state["error"]:
                    state |= {"error": error, "best": copy.deepcopy(task.state_dict())}
                task.train()
            if step == run.steps or time.monotonic() - saved_at > _SAVE_EVERY:
                moments = [optimiser.state_dict() for optimiser in optimisers]
                weights = {"task": task.state_dict(), "optimisers": moments}
                save(run.checkpoint, state | weights | {"step": step})
                means = (f"{name} {np.mean([r[name] for r in recent]):.4f}" for name in losses)
                console.print(f"{run.checkpoint.stem}, step {step}: {', '.join(means)}")
                recent, saved_at = [], time.monotonic()
    if state["best"]:
        task.load_state_dict(state["best"])
    task.cpu().eval()


def save(path: Path, state: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def trained(checkpoint: Path) -> dict[str, Tensor]:
    """The weights of the network inside a checkpoint's task."""
    if not checkpoint.exists():
        raise FileNotFoundError(f"{checkpoint} is missing: run `painwatch train` first")
    task = torch.load(checkpoint, map_location="cpu")["task"]
    return {name[4:]: value for name, value in task.items() if name.startswith("net.")}


def _optimisers(task: nn.Module, run: Run) -> list[torch.optim.Optimizer]:
    weights = list(task.parameters())
    match run.optimiser:
        case "adam":
            return [torch.optim.Adam(weights, run.rate, fused=True)]
        case "sgd":
            return [torch.optim.SGD(weights, run.rate)]
        case "rmsprop":
            return [torch.optim.RMSprop(weights, run.rate, alpha=0.9)]
        case "adamw":
            return [_adamw(weights, run)]
    hidden = Muon(filter(suits_muon, weights), run.rate, run.decay)
    return [hidden, _adamw([weight for weight in weights if not suits_muon(weight)], run)]


def _adamw(weights: list[nn.Parameter], run: Run) -> torch.optim.Optimizer:
    groups = [
        {"params": [each for each in weights if (each.ndim > 1) == decays], "weight_decay": decay}
        for decays, decay in ((True, run.decay), (False, 0.0))
    ]
    return torch.optim.AdamW(groups, run.rate, betas=(0.9, 0.99), fused=True)


def _schedule(step: int, steps: int) -> float:
    """A short climb, a plateau that a longer run can carry on from, and a cosine descent."""
    descent = max(0.0, step / steps - 0.4) / 0.6
    return min(1.0, step / min(150, steps / 10)) * (0.505 + 0.495 * math.cos(math.pi * descent))
