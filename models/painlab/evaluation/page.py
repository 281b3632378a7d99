"""Writes a report as JSON and as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from painlab.evaluation.findings import Classes, Prediction, Ratings, Report
from painlab.evaluation.sequences import CAUGHT, FALSE_ALARMS, SENSITIVITIES
from painwatch import csvtext
from painwatch.core.grading import USUAL_SENSITIVITY


def write(report: Report, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.json").write_text(report.model_dump_json(indent=1), encoding="utf-8")
    _write_predictions(report, folder / "predictions.csv")
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    figures = {title: base64.b64encode(png).decode() for title, png in _figures(report)}
    html = pages.get_template("report.html").render(report=report, figures=figures)
    # Its reconstructions show faces of the data set.
    (page := folder / "report.html").touch(0o600)
    page.write_text(html, encoding="utf-8")
    return page


def _write_predictions(report: Report, path: Path) -> None:
    """Writes a row for each recording. An earlier report's must not pass for this one's."""
    path.unlink(missing_ok=True)
    if report.predictions:
        rows = [list(prediction.model_dump().values()) for prediction in report.predictions]
        text = csvtext.header(list(Prediction.model_fields)) + csvtext.lines(rows)
        path.write_bytes(text.encode())


def _figures(report: Report) -> Iterator[tuple[str, bytes]]:
    values = {result.measure: result.value for result in report.results}
    if CAUGHT in values and FALSE_ALARMS in values:
        axes = _axes("False alarms in 8 rendered bed-hours", "Rendered episodes caught in 2 s, %")
        _operating_curve(axes, values)
        yield "Episodes caught against false alarms, by sensitivity", _png(axes)
    if report.classes:
        _confusion(axes := _axes("Given", "True"), report.classes)
        yield "Confusion matrix", _png(axes)
        _roc(axes := _axes("False positive rate", "True positive rate"), report.classes)
        yield "ROC", _png(axes)
    if ratings := report.ratings:
        _scatter(axes := _axes(f"True {ratings.scale}", "Predicted"), ratings)
        yield f"Predicted against true {ratings.scale}", _png(axes)
        axes = _axes(f"True {ratings.scale}", "MAE")
        axes.bar(list(ratings.error_by_intensity), list(ratings.error_by_intensity.values()))
        yield "MAE by intensity", _png(axes)
    if report.reconstructions is not None:
        png = cv2.imencode(".png", report.reconstructions)[1].tobytes()
        yield "Reconstructions: input, the autoencoder's upper face, its target", png


def _axes(x: str, y: str) -> Axes:
    return Figure((4.6, 4), layout="constrained").add_subplot(xlabel=x, ylabel=y)


def _png(axes: Axes) -> bytes:
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()


def _operating_curve(axes: Axes, values: dict[str, float]) -> None:
    endings = {each: f", sensitivity {each}" for each in SENSITIVITIES} | {USUAL_SENSITIVITY: ""}
    points = {
        sensitivity: (values[FALSE_ALARMS + ending], 100 * values[CAUGHT + ending])
        for sensitivity, ending in sorted(endings.items())
    }
    axes.plot(*np.array(list(points.values())).T, marker="o")
    axes.margins(0.12)
    axes.set_xlim(left=0)
    for sensitivity, point in points.items():
        axes.annotate(str(sensitivity), point, xytext=(4, -12), textcoords="offset points")


def _confusion(axes: Axes, classes: Classes) -> None:
    counts = np.array(classes.confusion)
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(counts) + 1), [*classes.names, "not scored"], rotation=45, ha="right")
    axes.set_yticks(range(len(counts)), classes.names)
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=ink)


def _roc(axes: Axes, classes: Classes) -> None:
    axes.plot([0, 1], [0, 1], ":", color="grey", label="chance")
    for name, curve in classes.roc.items():
        axes.plot(curve.false_positive, curve.true_positive, label=f"{name}: AUC {curve.auc:.2f}")
    axes.legend(loc="lower right", fontsize="small")


def _scatter(axes: Axes, ratings: Ratings) -> None:
    most = max(*ratings.truth, *ratings.given, 1)
    axes.plot([0, most], [0, most], ":", color="grey")
    axes.scatter(ratings.truth, ratings.given, alpha=0.35)
