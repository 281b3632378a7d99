"""Writes a report as tidy CSV: a line for each figure, with columns that say what it is of."""

from collections.abc import Iterator, Mapping
from zoneinfo import ZoneInfo

from painwatch import csvtext
from painwatch.pilot.agreement import Agreement
from painwatch.pilot.report import Report
from painwatch.pilot.tallies import Coverage

Row = dict[str, object]

_COLUMNS = (
    "ward", "since", "until", "time_zone", "table", "bed", "hour", "day", "cause", "scale", "blind",
    "score", "point", "figure", "value", "low", "high", "note",
)  # fmt: skip
_TOTALS = (
    "patients", *Coverage.model_fields, "shadow_alarms", "judged", "true_alarms", "true_share",
    "unjudged_share",
)  # fmt: skip
_COUNTS = ("cut_off", "patients", "scores", "in_pain", "unseen", "unseen_in_pain")
_MEASURES = ("sensitivity", "specificity", "auc", "rank_correlation")


def render(report: Report) -> str:
    """Returns the whole file. Figures have their names in the JSON, and a null is left empty."""
    zone = ZoneInfo(report.time_zone)
    shared: Row = {
        "ward": report.ward,
        "since": report.since.astimezone(zone).isoformat(" ", "seconds"),
        "until": report.until.astimezone(zone).isoformat(" ", "seconds"),
        "time_zone": report.time_zone,
    }
    rows = (shared | row for row in _rows(report))
    lines = csvtext.lines([row.get(column) for column in _COLUMNS] for row in rows)
    return csvtext.header(_COLUMNS) + lines


def _rows(report: Report) -> Iterator[Row]:
    intervals = report.intervals.model_dump(exclude_none=True)
    for name in _TOTALS:
        row = {"table": "total", "figure": name, "value": getattr(report, name)}
        yield row | intervals.get(name, {}) | {"note": report.note}
    if report.time_to_answer:
        yield from _figures(report.time_to_answer.model_dump(), table="time_to_answer")
    for cause, count in report.technical_alarms.items():
        yield from _figures({"alarms": count}, table="technical_alarms", cause=str(cause))
    for table, key in (("beds", "bed"), ("hours", "hour"), ("days", "day")):
        for coverage in getattr(report, table):
            figures = coverage.model_dump(mode="json")
            of = {key: figures.pop(key)}
            yield from _figures(figures, table=table, **of)
    for agreement in report.agreement or ():
        for row in _agreement_rows(agreement):
            yield row | {"scale": str(agreement.scale), "blind": agreement.blind}


def _agreement_rows(agreement: Agreement) -> Iterator[Row]:
    fields = agreement.model_dump()
    yield from _figures({name: fields[name] for name in _COUNTS}, table="agreement")
    for name in _MEASURES:
        measured = fields[name] or {"note": agreement.too_little}
        yield {"table": "agreement", "figure": name, **measured}
    for point, (false_positive_rate, sensitivity) in enumerate(agreement.roc):
        figures = {"false_positive_rate": false_positive_rate, "sensitivity": sensitivity}
        yield from _figures(figures, table="roc", point=point)
    for at_score in agreement.by_score:
        figures = at_score.model_dump(exclude={"score"})
        yield from _figures(figures, table="by_score", score=at_score.score)


def _figures(values: Mapping[str, object], **of: object) -> Iterator[Row]:
    for name, value in values.items():
        yield of | {"figure": name, "value": value}
