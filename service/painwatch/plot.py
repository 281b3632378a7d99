"""Draws the pain level, VAS and alarms of analysed files over time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from painwatch.core.reading import Reading
from painwatch.files import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_FILES = 24
SUFFIXES = (".png", ".svg", ".pdf")
_STEP_SECONDS = 0.2
_MAX_VAS = 10
_LEVEL_NAMES = ("none", "low", "moderate", "severe")
_WIDTH_INCHES = 10
_PANEL_INCHES = 2.2
_LEGEND_INCHES = 0.6


@dataclass
class Trace:
    """One file's highest values in each fifth of a second; NaN where the face was not scored."""

    source: str
    alarms: Sequence[float]
    times: list[float] = field(default_factory=list)
    levels: list[float] = field(default_factory=list)
    vas: list[float] = field(default_factory=list)

    def add(self, reading: Reading) -> None:
        """Takes the file's next reading into the last step, or into a new one when that is over."""
        if not self.times or reading.stamp.seconds >= self.times[-1] + _STEP_SECONDS:
            self.times.append(reading.stamp.seconds)
            self.levels.append(math.nan)
            self.vas.append(math.nan)
        if reading.level:
            _keep_highest(self.levels, reading.level.rank)
        if reading.vas is not None:
            _keep_highest(self.vas, reading.vas)


def _keep_highest(steps: list[float], value: float) -> None:
    # Written with `not`, so that any value replaces NaN.
    if not value <= steps[-1]:
        steps[-1] = value


def draw(traces: Sequence[Trace], path: Path) -> None:
    """Writes a figure with one panel for each trace, in the format of the path's suffix."""
    # Matplotlib is slow to import, and most runs draw nothing.
    from matplotlib.figure import Figure

    height_inches = _LEGEND_INCHES + _PANEL_INCHES * len(traces)
    figure = Figure((_WIDTH_INCHES, height_inches), layout="constrained")
    panels = figure.subplots(len(traces), squeeze=False)[:, 0]
    for trace, axes in zip(traces, panels, strict=True):
        _draw_panel(trace, axes)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=4)
    figure.savefig(path)


def _draw_panel(trace: Trace, axes: "Axes") -> None:
    axes.set(ylim=(-0.3, _MAX_VAS + 0.3), ylabel="VAS", xlabel="Seconds")
    axes.set_title(printable(trace.source), loc="left", parse_math=False)

    edges = [*trace.times, trace.times[-1] + _STEP_SECONDS]
    levels = [_height_of_level(rank) for rank in trace.levels]
    unscored = [_MAX_VAS if math.isnan(level) else 0 for level in levels]
    axes.stairs(unscored, edges, fill=True, color="0.85", label="Not scored")
    axes.stairs(levels, edges, baseline=None, color="tab:orange", label="Level")
    axes.plot(trace.times, trace.vas, label="VAS")
    axes.vlines(trace.alarms, 0, _MAX_VAS, "black", "dashed", label="Alarm")

    ticks = [_height_of_level(rank) for rank in range(len(_LEVEL_NAMES))]
    axes.secondary_yaxis("right").set_ticks(ticks, _LEVEL_NAMES)


def _height_of_level(rank: float) -> float:
    """Spreads the levels over the VAS axis, which they share."""
    return rank * _MAX_VAS / (len(_LEVEL_NAMES) - 1)
