"""Spreads independent jobs over the machine's cores."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

import cv2
from rich.console import Console
from rich.progress import track

from painwatch.processes import end_with_parent

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# Each worker holds its own networks or renderer, which is about half a gigabyte.
_MOST_WORKERS = 16


def _start_worker() -> None:
    cv2.setNumThreads(1)
    end_with_parent()


def spread(work: Callable[[Job], Outcome], jobs: Sequence[Job], title: str) -> Iterator[Outcome]:
    """Yields the outcome of each job in order, under a progress bar."""
    workers = min(len(jobs), os.cpu_count() or 1, _MOST_WORKERS)
    console = Console(stderr=True)
    if workers <= 1:
        yield from map(work, track(jobs, title, console=console, disable=not jobs))
        return
    # Neither OpenGL nor ONNX Runtime survives a fork.
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, fresh, initializer=_start_worker) as pool:
        yield from track(pool.map(work, jobs), title, len(jobs), console=console)
