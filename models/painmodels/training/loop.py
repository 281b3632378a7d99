"""One training loop for every network: seeded, on CUDA where there is one, and resumable."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from rich.progress import Progress
from torch import Tensor, nn

from painmodels.runtime.arrays import Array

Batch = dict[str, Tensor]
_SAVE_EVERY = 60.0


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    steps: int
    rate: float
    seed: int = 0
    decay: float = 0.03
    clip: float = 2.0


def fit(task: nn.Module, batch: Callable[[Generator], dict[str, Array]], run: Run) -> None:
    """Trains `task`, which turns a batch into named losses, going on from the checkpoint."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    task.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    groups = [
        {"params": [p for p in task.parameters() if (p.ndim > 1) == decays], "weight_decay": decay}
        for decays, decay in ((True, run.decay), (False, 0.0))
    ]
    optimiser = torch.optim.AdamW(groups, run.rate, betas=(0.9, 0.99), fused=True)
    start = 0
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, map_location=device)
        task.load_state_dict(saved["task"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]

    recent: list[dict[str, float]] = []
    saved_at = time.monotonic()
    with Progress() as progress:
        bar = progress.add_task(run.checkpoint.stem, total=run.steps, completed=start)
        for step in range(start + 1, run.steps + 1):
            torch.manual_seed(run.seed * 1_000_003 + step)
            arrays = batch(np.random.default_rng([run.seed, step]))
            losses = task({name: torch.from_numpy(a).to(device) for name, a in arrays.items()})
            for group in optimiser.param_groups:
                group["lr"] = run.rate * _schedule(step, run.steps)
            optimiser.zero_grad()
            torch.autograd.backward(list(losses.values()))
            nn.utils.clip_grad_norm_(task.parameters(), run.clip, foreach=True)
            optimiser.step()
            recent.append({name: loss.item() for name, loss in losses.items()})
            progress.advance(bar)
            if step == run.steps or time.monotonic() - saved_at > _SAVE_EVERY:
                state = {"task": task.state_dict(), "optimiser": optimiser.state_dict()}
                save(run.checkpoint, {**state, "step": step})
                means = (f"{name} {np.mean([r[name] for r in recent]):.4f}" for name in losses)
                progress.console.print(f"step {step}: {', '.join(means)}", soft_wrap=True)
                recent, saved_at = [], time.monotonic()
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


def _schedule(step: int, steps: int) -> float:
    """A short climb, a plateau that a longer run can carry on from, and a cosine descent."""
    descent = max(0.0, step / steps - 0.4) / 0.6
    return min(1.0, step / min(150, steps / 10)) * (0.505 + 0.495 * math.cos(math.pi * descent))
