"""Writes a stay's timeline as CSV."""

from collections.abc import Iterable
from datetime import datetime, tzinfo

from painwatch import csvtext
from painwatch.core.alarm import Alarm, Episode
from painwatch.core.assessment import Assessment
from painwatch.core.bed import Gap, Stay
from painwatch.core.charting import Intervention
from painwatch.store.timeline import Entry
from painwatch.times import iso

_COLUMNS = (
    "time", "bed", "row", "status", "level", "score", "vas", "cause", "state", "acknowledged_at",
    "acknowledged_by", "verdict", "nurse_score", "note", "share_seen", "until", "end_reason",
    "repeats", "scale", "by", "patient", "local_time", "blind", "taken_back_by",
)  # fmt: skip


def header() -> str:
    """Returns the first line."""
    return csvtext.header(_COLUMNS)


def lines(stay: Stay, entries: Iterable[Entry], zone: tzinfo | None) -> str:
    """Returns a line for each entry, in order of time. With no `zone`, local is the server's."""
    rows = [{"bed": stay.bed, "patient": stay.patient} | _fields(entry) for entry in entries]
    for row in rows:
        local = datetime.fromisoformat(str(row["time"])).astimezone(zone)
        row["local_time"] = local.isoformat(" ", "seconds")
    rows.sort(key=lambda row: str(row["time"]))
    return csvtext.lines([row.get(column) for column in _COLUMNS] for row in rows)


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
        case Intervention():
            due = iso(entry.reminder.due) if entry.reminder else None
            return fields | {"row": "intervention", "note": entry.what, "until": due}
    return fields | {"row": "reading"}
