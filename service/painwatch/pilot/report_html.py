"""Writes a report as one HTML file, which needs nothing else and prints well."""

from base64 import b64encode
from functools import cache
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from painwatch.core.assessment import Scale
from painwatch.core.charting import SHOWN_FOR
from painwatch.pilot import agreement, report_plots, report_words, resampling, scores
from painwatch.pilot.report import Report

_METHOD = {
    "window_minutes": scores.WINDOW_SECONDS / 60,
    "least_seconds": scores.LEAST_SECONDS,
    "least_scores": agreement.LEAST_SCORES,
    "least_patients": resampling.LEAST_PATIENTS,
    "draws": resampling.DRAWS,
    "shown_minutes": SHOWN_FOR.total_seconds() / 60,
    "scales": list(Scale),
}


def render(report: Report) -> str:
    """Returns the whole file."""
    return _template().render(
        report=report,
        words=report_words,
        plots=report_plots,
        method=_METHOD,
        version=version("painwatch"),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("painwatch.pilot", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_url"] = _data_url
    return environment.get_template("report.html.jinja")


def _data_url(svg: bytes) -> str:
    """As pictures, plots keep their ids and styles apart from each other's and the page's."""
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
