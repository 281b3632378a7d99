"""Writes beds' records and waiting decisions as JSON, and reads them again."""

import base64
import json
import time
from dataclasses import fields, replace
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

from painwatch.core.actions import Answer, Claim
from painwatch.core.bed import Bed, Checkpoint
from painwatch.core.changes import AlarmEvent
from painwatch.core.findings import Finding
from painwatch.core.state import Decision
from painwatch.store import checkpoints
from painwatch.store.recorder import Entry
from painwatch.times import Time

_FINDINGS = {kind.__name__: kind for kind in (*get_args(Finding), *get_args(Answer), Claim)}
_BED_FIELDS = {field.name: field.type for field in fields(Bed) if field.name != "checkpoints"}


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _plain(kind: Any, value: object) -> Any:
    return _adapter(kind).dump_python(value, mode="json")


def _typed(kind: Any, plain: object) -> Any:
    return _adapter(kind).validate_python(plain)


def _plain_bed(bed: Bed) -> dict[str, Any]:
    plain = {name: _plain(kind, getattr(bed, name)) for name, kind in _BED_FIELDS.items()}
    rows = [checkpoints.row_of(saved) for saved in bed.checkpoints]
    return plain | {"checkpoints": [row | {"time": _plain(Time, row["time"])} for row in rows]}


def _typed_bed(plain: dict[str, Any]) -> Bed:
    rows = [row | {"time": _typed(Time, row["time"])} for row in plain.pop("checkpoints")]
    typed = {name: _typed(_BED_FIELDS[name], value) for name, value in plain.items()}
    return Bed(**typed, checkpoints=tuple(map(checkpoints.from_row, rows)))


def write_bed(bed: Bed, newer: Checkpoint | None) -> str:
    """Returns a record as JSON, with its owner's newer checkpoint in the place of its own."""
    if newer and newer.stay == bed.stay_id and newer.claim == bed.claim:
        bed = replace(bed, checkpoints=(newer,))
    return json.dumps(_plain_bed(bed))


def read_bed(text: str) -> Bed:
    """Returns the record that `write_bed` wrote."""
    return _typed_bed(json.loads(text))


def write_entry(entry: Entry) -> str:
    """Returns as much of an entry as storing it needs."""
    decision = entry.decision
    kind = type(decision.finding)
    plain = {
        "server": entry.server,
        "number": entry.number,
        "kind": kind.__name__,
        "finding": _plain(kind, decision.finding),
        "time": _plain(Time, decision.time),
        "before": _plain_bed(replace(decision.before, alarms=(), checkpoints=())),
        "after": _plain_bed(replace(decision.after, alarms=(), checkpoints=())),
        "events": _plain(list[AlarmEvent], decision.alarm_events),
        "picture": base64.b64encode(entry.picture or b"").decode(),
    }
    return json.dumps(plain)


def read_entry(text: str) -> Entry:
    """Returns the entry that `write_entry` wrote. Nurses may have heard of it, so it says so."""
    plain = json.loads(text)
    decision = Decision(
        _typed(_FINDINGS[plain["kind"]], plain["finding"]),
        _typed(Time, plain["time"]),
        _typed_bed(plain["before"]),
        _typed_bed(plain["after"]),
        _typed(list[AlarmEvent], plain["events"]),
    )
    picture = base64.b64decode(plain["picture"]) or None
    return Entry(plain["server"], plain["number"], decision, picture, time.monotonic(), True)
