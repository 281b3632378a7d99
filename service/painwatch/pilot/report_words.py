"""Puts a report's figures into words, the same for the HTML file and the command line."""

from collections.abc import Callable
from typing import NamedTuple
from zoneinfo import ZoneInfo

from painwatch.pilot.agreement import Agreement, Figure
from painwatch.pilot.report import Report
from painwatch.pilot.resampling import LEAST_PATIENTS, TAIL, Interval

CONFIDENCE = f"{1 - 2 * TAIL:.0%}"

_NO_DATA = "no data"


class Line(NamedTuple):
    """One figure as it is shown."""

    name: str
    value: str
    detail: str = ""


def percent(share: float | None) -> str:
    """Writes a share. One that is only nearly all or nearly nothing never reads as 100% or 0%."""
    if share is None:
        return _NO_DATA
    if 0 < share < 1:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"


def number(value: float | None) -> str:
    """Writes a number to two decimals."""
    return _NO_DATA if value is None else f"{value:z,.2f}"


def duration(seconds: float | None) -> str:
    """Writes a time in seconds, or in minutes and seconds."""
    if seconds is None:
        return _NO_DATA
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:,} min {rest} s" if minutes else f"{rest} s"


def title(report: Report) -> str:
    """Says which ward it is of."""
    return "All wards" if report.ward is None else f"Ward {report.ward}"


def period(report: Report) -> str:
    """Says which time it covers, by the ward's clock."""
    zone = ZoneInfo(report.time_zone)
    since = report.since.astimezone(zone)
    until = report.until.astimezone(zone)
    return f"{since:%Y-%m-%d %H:%M} to {until:%Y-%m-%d %H:%M}, {report.time_zone}"


def headline(report: Report) -> list[Line]:
    """Returns the figures of the whole range."""
    intervals = report.intervals
    return [
        Line("Patients", f"{report.patients:,}"),
        Line("Bed-days", number(report.bed_days)),
        _estimate("Share of time seen", report.share_seen, intervals.share_seen, percent),
        Line("Pain alarms", f"{report.alarms:,}", f"{report.shadow_alarms:,} in shadow mode"),
        _estimate(
            "Alarms a bed-day", report.alarms_per_bed_day, intervals.alarms_per_bed_day, number
        ),
        Line("Alarms judged", f"{report.judged:,}", f"{report.true_alarms:,} of them true"),
        _estimate("True, of those judged", report.true_share, intervals.true_share, percent),
        Line("Judged by nobody", percent(report.unjudged_share)),
    ]


def group(agreement: Agreement) -> str:
    """Says which scores an agreement is of."""
    return f"{agreement.scale}, {'blind' if agreement.blind else 'not blind'}"


def measures(agreement: Agreement) -> list[Line]:
    """Returns the four figures of an agreement."""

    def line(name: str, figure: Figure | None, write: Callable[[float | None], str]) -> Line:
        if figure:
            return _estimate(name, figure.value, figure, write)
        if agreement.too_little:
            return Line(name, "too little data")
        return Line(name, "none", "the estimate never varied")

    return [
        line("Sensitivity", agreement.sensitivity, percent),
        line("Specificity", agreement.specificity, percent),
        line("AUC", agreement.auc, number),
        line("Rank correlation", agreement.rank_correlation, number),
    ]


def _estimate(
    name: str, value: float | None, interval: Interval | None, write: Callable[[float | None], str]
) -> Line:
    if value is None:
        return Line(name, _NO_DATA)
    if interval is None:
        return Line(name, write(value), f"an interval takes {LEAST_PATIENTS} patients")
    ends = f"{write(interval.low)} to {write(interval.high)}"
    return Line(name, write(value), f"{CONFIDENCE} interval {ends}")
