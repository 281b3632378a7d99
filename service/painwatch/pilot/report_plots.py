"""Draws a report's plots as SVG. They hold no users' text, which a font might not cover."""

import io
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from painwatch.core.fit import HIGHEST_VAS
from painwatch.pilot.agreement import Agreement
from painwatch.pilot.report import OfDay, OfHour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLUE = "#2b6a9b"
_GREY = "#e4e7ea"
_WIDE_INCHES = (7.6, 1.9)
_HALF_INCHES = (3.7, 2.4)
_MOST_DATES = 8
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "painwatch",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 8.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}
# Matplotlib's settings are shared by all threads.
_DRAWING = threading.Lock()


def seen_by_hour(hours: Sequence[OfHour]) -> bytes:
    """Returns bars of the share seen. An hour without any patient is grey."""

    def draw(axes: "Axes") -> None:
        shares = {each.hour: each.share_seen for each in hours if each.share_seen is not None}
        _bars(axes, range(24), shares, top=1)
        axes.set_xticks(range(0, 24, 3), [f"{hour:02}:00" for hour in range(0, 24, 3)])
        axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
        axes.set(xlabel="Hour of the day", ylabel="Seen")

    return _svg(draw, _WIDE_INCHES)


def alarms_by_day(days: Sequence[OfDay]) -> bytes:
    """Returns bars of the pain alarms. A day without any patient is grey."""

    def draw(axes: "Axes") -> None:
        counts = {each.day.toordinal(): each.alarms for each in days}
        places = range(min(counts), max(counts) + 1)
        _bars(axes, places, counts, top=1.1 * max(1, *counts.values()))
        named = places[:: math.ceil(len(places) / _MOST_DATES)]
        axes.set_xticks(named, [date.fromordinal(day).isoformat() for day in named])
        axes.locator_params("y", integer=True, nbins=4)
        axes.set(xlabel="Day", ylabel="Pain alarms")

    return _svg(draw, _WIDE_INCHES)


def roc(agreement: Agreement) -> bytes:
    """Returns the ROC curve of the VAS, with the point at which the alarms worked."""

    def draw(axes: "Axes") -> None:
        axes.plot([0, 1], [0, 1], color="0.7", linestyle="dotted")
        curve = zip(*agreement.roc, strict=True)
        axes.plot(*curve, color=_BLUE, label="VAS, at each threshold")
        if agreement.sensitivity and agreement.specificity:
            point = (1 - agreement.specificity.value, agreement.sensitivity.value)
            axes.plot(*point, "o", color="#b4500f", label="The alarms")
        axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1], xlabel="1 - specificity")
        axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1], ylabel="Sensitivity")
        axes.legend(loc="lower right", frameon=False)

    return _svg(draw, _HALF_INCHES)


def vas_by_score(agreement: Agreement) -> bytes:
    """Returns the median and the quartiles of the VAS at each score, and the cut-off."""

    def draw(axes: "Axes") -> None:
        rows = agreement.by_score
        scores = [each.score for each in rows]
        lows = [each.lower_quartile for each in rows]
        highs = [each.upper_quartile for each in rows]
        axes.axvline(agreement.cut_off - 0.5, color="0.5", linestyle="dashed", linewidth=1)
        axes.vlines(scores, lows, highs, color=_BLUE, alpha=0.4, linewidth=6)
        axes.plot(scores, [each.median for each in rows], "o", color=_BLUE, markersize=4)
        shown = range(min(*scores, agreement.cut_off - 1), max(*scores, agreement.cut_off) + 1)
        axes.set(xlim=(shown.start - 0.5, shown.stop - 0.5), xticks=shown)
        axes.set(ylim=(-0.3, HIGHEST_VAS + 0.3), yticks=[0, HIGHEST_VAS / 2, HIGHEST_VAS])
        axes.set(xlabel=f"Nurse's {agreement.scale} score", ylabel="Estimated VAS")

    return _svg(draw, _HALF_INCHES)


def _bars(axes: "Axes", places: range, heights: Mapping[int, float], top: float) -> None:
    """Draws all bars as one shape, which is quick for a year too. An empty place is grey."""
    from matplotlib.collections import PolyCollection

    def bar(place: int, height: float, width: float) -> list[tuple[float, float]]:
        left = place - width / 2
        return [(left, 0), (left, height), (left + width, height), (left + width, 0)]

    empty = [bar(place, top, 1) for place in places if place not in heights]
    filled = [bar(place, height, 0.8) for place, height in heights.items()]
    axes.add_collection(PolyCollection(empty, facecolor=_GREY, edgecolor=_GREY))
    axes.add_collection(PolyCollection(filled, facecolor=_BLUE, linewidth=0))
    # With room for a week at least, so that a single day is still a bar.
    margin = 0.5 + max(7 - len(places), 0) / 2
    axes.set(xlim=(places[0] - margin, places[-1] + margin), ylim=(0, top))


def _svg(draw: Callable[["Axes"], None], inches: tuple[float, float]) -> bytes:
    # Matplotlib is slow to import, and a server may never draw.
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    width, height = inches
    file = io.BytesIO()
    with _DRAWING, rc_context(_STYLE):
        figure = Figure(inches)
        # Fixed margins, since working them out would draw everything twice.
        place = (0.65 / width, 0.45 / height, 1 - 1 / width, 1 - 0.55 / height)
        draw(figure.add_axes(place))
        figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()
