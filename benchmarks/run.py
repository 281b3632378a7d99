"""Prints the benchmarks as one Markdown table."""

import os
from typing import Annotated

import typer

import bandwidth
import cluster
import disk
import inputs
import lasting
import mixed
import pilot
import queries
import throughput

_USUAL = (
    throughput.ward, mixed.empty, mixed.mixed, bandwidth.small, throughput.paper,
    lasting.delivery, queries.queries, inputs.pictures, inputs.commands,
)  # fmt: skip
_LONG = (
    bandwidth.bandwidth,
    inputs.hour,
    inputs.study,
    lasting.soak,
    cluster.cluster,
    disk.disk,
    pilot.pilot,
)
_PARTS = {part.__name__: part for part in (*_USUAL, *_LONG)}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(_PARTS))] = None,
    seconds: float = 20,
    device: str = "auto",
) -> None:
    """Without PARTS, all but bandwidth, hour, study, soak, cluster, disk and pilot."""
    if unknown := set(parts or ()) - set(_PARTS):
        raise typer.BadParameter(f"{unknown.pop()} is none of {', '.join(_PARTS)}")
    os.environ["PAINWATCH_DEVICE"] = device
    print("| Measure | Result |\n|---|---|")
    for name in parts or [part.__name__ for part in _USUAL]:
        for measure, result in _PARTS[name](seconds):
            print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
