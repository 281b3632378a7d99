"""Episodes, assessments, gaps, features and checkpoints; and readings that belong to their stay."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_JSON = sa.JSON(none_as_null=True)
_BUNDLE_SHIPPED_WITH_0002 = "compact-cb68833c"


def upgrade() -> None:
    _add_columns()
    _create_tables()
    _key_readings_by_stay()
    _give_alarms_their_episodes()
    _turn_findings_into_assessments()
    _complete_beds()


def _add_columns() -> None:
    added: dict[str, list[sa.Column[Any]]] = {
        "beds": [
            sa.Column("claim", sa.String),
            sa.Column("claimed_at", sa.DateTime),
            sa.Column("vacant", sa.Boolean, nullable=False, server_default=sa.false()),
            sa.Column("stay_limits", sa.JSON),
            sa.Column("corrections", sa.JSON),
            sa.Column("baseline_revision", sa.Integer, nullable=False, server_default="0"),
        ],
        "stays": [sa.Column("moved_at", sa.DateTime)],
        "events": [sa.Column("former_ward", sa.String)],
        "alarms": [
            sa.Column("level_now", sa.String),
            sa.Column("repeats", sa.Integer, nullable=False, server_default="0"),
            sa.Column("end_reason", sa.String),
            sa.Column("findings_by", sa.JSON),
            sa.Column("face", sa.JSON),
        ],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.drop_index("alarms_to_escalate", "alarms")


def _create_tables() -> None:
    op.create_table(
        "episodes",
        sa.Column("alarm", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("frame", sa.BigInteger),
        sa.Column("level", sa.String, nullable=False),
        sa.Column("level_lately", sa.String, nullable=False),
        sa.Column("vas", sa.Float),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("end_reason", sa.String),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "assessments",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("stay", sa.BigInteger),
        sa.Column("alarm", sa.BigInteger),
        sa.Column("by", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sa.Column("scale", sa.String),
        sa.Column("score", sa.Integer),
        sa.Column("verdict", sa.String),
        sa.Column("note", sa.String),
        sa.Column("clears", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("assessments_by_stay", "assessments", ["stay", "id"])
    op.create_index("assessments_by_alarm", "assessments", ["alarm"])
    op.create_table(
        "gaps",
        sa.Column("stay", sa.BigInteger, primary_key=True),
        sa.Column("since", sa.DateTime, primary_key=True),
        sa.Column("until", sa.DateTime),
        sa.Column("reason", sa.String, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("gaps_by_end", "gaps", ["stay", "until"])
    op.create_table(
        "features",
        sa.Column("stay", sa.BigInteger, primary_key=True),
        sa.Column("second", sa.BigInteger, primary_key=True),
        sa.Column("bundle", sa.String, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "checkpoints",
        sa.Column("stay", sa.BigInteger, primary_key=True),
        sa.Column("bundle", sa.String, primary_key=True),
        sa.Column("bed", sa.String, nullable=False),
        sa.Column("claim", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("baseline", sa.JSON, nullable=False),
        sa.Column("sight", sa.JSON, nullable=False),
    )
    op.create_table(
        "recorders",
        sa.Column("server", sa.String, primary_key=True),
        sa.Column("committed", sa.BigInteger, nullable=False),
    )


def _key_readings_by_stay() -> None:
    """A stay can move, so its history must not hang on a bed."""
    op.create_table(
        "readings_by_stay",
        sa.Column("stay", sa.BigInteger),
        sa.Column("second", sa.BigInteger),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("level", sa.SmallInteger),
        sa.Column("score", sa.Float),
        sa.Column("vas", sa.Float),
        sa.Column("frames", sa.Integer, nullable=False),
        sa.Column("scored", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("stay", "second"),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO readings_by_stay "
        "SELECT stay, second, status, level, score, vas, frames, scored FROM readings"
    )
    op.drop_table("readings")
    op.rename_table("readings_by_stay", "readings")


def _give_alarms_their_episodes() -> None:
    op.execute(
        "INSERT INTO episodes (alarm, number, time, frame, level, level_lately, vas, ended_at) "
        "SELECT id, 0, time, frame, level, level, vas, ended_at FROM alarms WHERE kind = 'pain'"
    )


def _turn_findings_into_assessments() -> None:
    """An alarm did not say who wrote what, so everyone whom the audit log names is its author."""
    connection = op.get_bind()
    tables = sa.MetaData()
    tables.reflect(connection, only=["alarms", "assessments", "audit"])
    alarms = tables.tables["alarms"]
    audit = tables.tables["audit"]

    assessors = defaultdict(list)
    later = sa.select(audit).where(audit.c.action == "assess").order_by(audit.c.id)
    for entry in connection.execute(later):
        assessors[entry.detail["alarm"]].append(entry)

    names = ("note", "verdict", "nurse_score")
    assessed = sa.select(alarms).where(sa.or_(*(alarms.c[name].is_not(None) for name in names)))
    for alarm in connection.execute(assessed.order_by(alarms.c.id)).all():
        entries = assessors[alarm.id]
        by = " or ".join(dict.fromkeys([alarm.acknowledged_by, *(entry.who for entry in entries)]))
        time = max([alarm.acknowledged_at, *(entry.time for entry in entries)])
        assessment = {
            "stay": alarm.stay,
            "alarm": alarm.id,
            "by": by,
            "time": time,
            "recorded_at": time,
            "scale": None if alarm.nurse_score is None else "NRS",
            "score": alarm.nurse_score,
            "verdict": alarm.verdict,
            "note": alarm.note,
            "clears": [],
        }
        connection.execute(tables.tables["assessments"].insert(), assessment)
        authors = {name: by for name in names if getattr(alarm, name) is not None}
        connection.execute(alarms.update().where(alarms.c.id == alarm.id), {"findings_by": authors})


def _complete_beds() -> None:
    """Names the bundle of each resting face and the start of each pause, and frees every bed."""
    connection = op.get_bind()
    newest = connection.scalar(sa.text("SELECT bundle FROM alarms ORDER BY id DESC LIMIT 1"))
    beds = sa.table(
        "beds", sa.column("name"), sa.column("resting", _JSON), sa.column("pause", _JSON)
    )
    today = datetime.now(UTC)
    for name, resting, pause in connection.execute(sa.select(beds)).all():
        if resting:
            resting["face"]["bundle"] = newest or _BUNDLE_SHIPPED_WITH_0002
        if pause:
            pause["since"] = min(today, datetime.fromisoformat(pause["until"])).isoformat()
        values = {"resting": resting, "pause": pause}
        connection.execute(beds.update().where(beds.c.name == name).values(values))
    op.execute("UPDATE beds SET owner = NULL")
