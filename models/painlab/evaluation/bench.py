"""Runs one bundle over many things to measure, on every core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

from painlab.data.shards import Shards
from painlab.workers import spread
from painmodels.bundle import Bundle
from painmodels.sessions import Device, Sessions

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Bench:
    """Names a bundle, so that each worker can load it for itself."""

    bundle: Path
    device: Device = "auto"

    @property
    def sessions(self) -> Sessions:
        return _sessions(self)

    def each(
        self,
        work: Callable[[Sessions, Item], Outcome],
        items: Sequence[Item],
        title: str,
        a_job: int,
    ) -> list[Outcome]:
        """Returns the outcome of `work` for every item. Workers take `a_job` items at a time."""
        jobs = [items[start : start + a_job] for start in range(0, len(items), a_job)]
        done = spread(partial(_work_through, self, work), jobs, title)
        return [outcome for outcomes in done for outcome in outcomes]


@lru_cache(maxsize=1)
def _sessions(bench: Bench) -> Sessions:
    return Sessions(Bundle.open(bench.bundle), bench.device)


@lru_cache(maxsize=1)
def shards_in(folder: Path) -> Shards:
    """Opens a folder of tiles once in each worker."""
    return Shards(folder)


def _work_through(
    bench: Bench, work: Callable[[Sessions, Item], Outcome], items: Sequence[Item]
) -> list[Outcome]:
    return [work(bench.sessions, item) for item in items]
