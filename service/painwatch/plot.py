"""Draws analysed files over time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from painwatch.core.reading import Reading

MOST_FILES = 24
_STEP = 0.2


@dataclass
class Trace:
    """The highest values of each fifth of a second; NaN where the face was not scored."""

    source: str
    alarms: Sequence[float]
    times: list[float] = field(default_factory=list)
    levels: list[float] = field(default_factory=list)
    vas: list[float] = field(default_factory=list)

    def add(self, reading: Reading) -> None:
        if not self.times or reading.stamp.at >= self.times[-1] + _STEP:
            self.times.append(reading.stamp.at)
            self.levels.append(math.nan)
            self.vas.append(math.nan)
        rank = reading.level.rank if reading.level else None
        for column, value in ((self.levels, rank), (self.vas, reading.vas)):
            if value is not None and not value <= column[-1]:
                column[-1] = value


def draw(traces: Sequence[Trace], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((10, 0.6 + 2.2 * len(traces)), layout="constrained")
    for trace, axes in zip(traces, figure.subplots(len(traces), squeeze=False)[:, 0], strict=True):
        axes.set(ylim=(-0.3, 10.3), ylabel="VAS", xlabel="Seconds")
        axes.set_title(trace.source, loc="left", parse_math=False)
        ends, levels = [*trace.times, trace.times[-1] + _STEP], [n * 10 / 3 for n in trace.levels]
        unseen = [10 * math.isnan(level) for level in levels]
        axes.stairs(unseen, ends, fill=True, color="0.85", label="Not scored")
        axes.stairs(levels, ends, baseline=None, color="tab:orange", label="Level")
        axes.plot(trace.times, trace.vas, label="VAS")
        axes.vlines(trace.alarms, 0, 10, "black", "dashed", label="Alarm")
        names = ["none", "low", "moderate", "severe"]
        axes.secondary_yaxis("right").set_ticks([n * 10 / 3 for n in range(4)], names)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    figure.savefig(path)
