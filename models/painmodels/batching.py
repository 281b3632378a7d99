"""Lets each bed's work read as straight-line code, while many beds share each network call.

A job is a generator. It yields an `Ask`, and is sent the network's outputs for its own rows.
"""

import math
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from painmodels.arrays import Array
from painmodels.bundle import EVERY_NETWORK, AnyNetwork

T = TypeVar("T")
_ORDER = {network: place for place, network in enumerate(EVERY_NETWORK)}


class Ask(NamedTuple):
    network: AnyNetwork
    rows: Array


Job = Generator[Ask, Sequence[Array], T]
Run = Callable[[AnyNetwork, Array], Sequence[Array]]


@dataclass(slots=True)
class Done(Generic[T]):
    """A job's result or what it raised, and its own time plus its share of the networks'."""

    value: T | Exception
    seconds: float


def run_together(run: Run, jobs: Sequence[Job[T]]) -> list[T | Exception]:
    """Each job's result, or what it raised: one bad frame must not spoil the others."""
    return [done.value for done in run_timed(run, jobs)]


def run_timed(run: Run, jobs: Sequence[Job[T]], begin_within: float = math.inf) -> list[Done[T]]:
    """Like `run_together`, for as many of the first jobs as can begin within these seconds."""
    results: dict[int, T | Exception] = {}
    asking: dict[int, Ask] = {}
    seconds: list[float] = []

    def resume(index: int, outputs: Sequence[Array] | None) -> None:
        started = time.perf_counter()
        try:
            asking[index] = next(jobs[index]) if outputs is None else jobs[index].send(outputs)
        except StopIteration as stop:
            results[index] = stop.value
        except Exception as error:
            results[index] = error
        seconds[index] += time.perf_counter() - started

    while len(seconds) < len(jobs) and sum(seconds) < begin_within:
        seconds.append(0.0)
        resume(len(seconds) - 1, None)
    while asking:
        # The earliest network goes first, so that stragglers catch up and batches stay whole.
        network, rows = min(asking.values(), key=lambda ask: _ORDER[ask.network])
        alike = [
            index
            for index, ask in asking.items()
            if ask.network is network and ask.rows.shape[1:] == rows.shape[1:]
        ]
        inputs = [asking.pop(index).rows for index in alike]
        started = time.perf_counter()
        try:
            outputs = run(network, np.concatenate(inputs))
        except Exception as error:
            results.update(dict.fromkeys(alike, error))
            continue
        share = (time.perf_counter() - started) / len(alike)
        end = 0
        for index, own in zip(alike, inputs, strict=True):
            start, end = end, end + len(own)
            seconds[index] += share
            resume(index, [output[start:end] for output in outputs])
    return [Done(results[index], own) for index, own in enumerate(seconds)]


def run_alone(run: Run, job: Job[T]) -> T:
    (result,) = run_together(run, [job])
    if isinstance(result, Exception):
        raise result
    return result
