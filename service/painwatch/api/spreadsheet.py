"""Writes a stay's timeline as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo

from painwatch.core.alarm import Alarm, Episode
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Gap, Stay
from painwatch.store.timeline import Entry

_COLUMNS = (
    "time", "bed", "row", "status", "level", "score", "vas", "cause", "state", "acknowledged_at",
    "acknowledged_by", "verdict", "nurse_score", "note", "share_seen", "until", "end_reason",
    "repeats", "scale", "by", "patient", "local_time",
)  # fmt: skip
_FORMULA_STARTS = tuple("=+-@＝＋－＠")  # noqa: RUF001


def header() -> str:
    """Returns the first line. Without its byte order mark, Excel garbles accents."""
    return "\ufeff" + _csv([_COLUMNS])


def lines(stay: Stay, entries: Iterable[Entry], zone: tzinfo | None) -> str:
    """Returns a line for each entry, in order of time. With no `zone`, local is the server's."""
    rows = [{"bed": stay.bed, "patient": stay.patient} | _fields(entry) for entry in entries]
    for row in rows:
        local = datetime.fromisoformat(str(row["time"])).astimezone(zone)
        row["local_time"] = local.isoformat(" ", "seconds")
    rows.sort(key=lambda row: str(row["time"]))
    return _csv([_as_text(row.get(column)) for column in _COLUMNS] for row in rows)


def _fields(entry: Entry) -> dict[str, object]:
    fields = entry.model_dump(mode="json")
    match entry:
        case Gap():
            return {
                "row": "gap",
                "time": fields["since"],
                "until": fields["until"],
                "status": fields["reason"],
                "share_seen": 0,
            }
        case Alarm():
            authors = ", ".join(dict.fromkeys((entry.findings_by or {}).values()))
            return fields | {"row": "alarm", "until": fields["ended_at"], "by": authors or None}
        case Episode():
            return fields | {"row": "repeat", "until": fields["ended_at"]}
        case Assessment():
            # The column `score` is the model's.
            return fields | {"row": "assessment", "score": None, "nurse_score": entry.score}
    return fields | {"row": "reading"}


def _as_text(value: object) -> object:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
