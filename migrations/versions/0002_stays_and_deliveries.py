"""Stays, the life of an alarm, the audit log, the outbox, and servers that share the database."""

import json
import uuid
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _new_tables()
    added: dict[str, list[sa.Column[Any]]] = {
        "beds": [
            sa.Column("version", sa.BigInteger, nullable=False, server_default="1"),
            sa.Column("stay", sa.BigInteger),
            sa.Column("pause", sa.JSON),
            sa.Column("owner", sa.String),
        ],
        "readings": [sa.Column("stay", sa.BigInteger)],
        "alarms": [
            *(sa.Column(n, sa.String) for n in ("uid", "patient", "detail", "note", "verdict")),
            *(sa.Column(n, sa.DateTime) for n in ("escalates_at", "silenced_until")),
            sa.Column("stay", sa.BigInteger),
            sa.Column("signs", sa.JSON),
            sa.Column("escalation", sa.Integer, nullable=False, server_default="0"),
            sa.Column("nurse_score", sa.Integer),
        ],
        "events": [sa.Column("alarm", sa.BigInteger), sa.Column("time", sa.DateTime)],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    _carry_over()
    op.execute("ALTER TABLE beds DROP COLUMN had_camera")
    op.create_index("alarms_by_uid", "alarms", ["uid"], unique=True)
    op.create_index("alarms_by_stay", "alarms", ["stay", "id"])
    op.create_index("alarms_by_kind", "alarms", ["kind", "id"])
    op.create_index("alarms_to_escalate", "alarms", ["escalates_at"])
    op.create_index("events_by_alarm", "events", ["alarm"])
    op.create_index("events_by_time", "events", ["time"])


def _new_tables() -> None:
    op.create_table(
        "stays",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("bed", sa.String, sa.ForeignKey("beds.name"), nullable=False),
        sa.Column("ward", sa.String),
        sa.Column("patient", sa.String),
        sa.Column("admitted_at", sa.DateTime, nullable=False),
        sa.Column("discharged_at", sa.DateTime),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("stays_by_bed", "stays", ["bed", "id"])
    op.create_index("stays_by_patient", "stays", ["patient"])
    op.create_table(
        "audit",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("time", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.String, nullable=False) for name in ("who", "action")),
        *(sa.Column(name, sa.String) for name in ("bed", "ward")),
        sa.Column("detail", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "servers",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("seen", sa.Double, nullable=False),
        sa.Column("report", sa.String, nullable=False),
    )
    op.create_table(
        "destinations",
        sa.Column("id", _ID, primary_key=True),
        *(sa.Column(name, sa.String, nullable=False) for name in ("channel", "url", "secret")),
        sa.Column("name", sa.String),
        *(sa.Column(name, sa.JSON) for name in ("wards", "beds", "kinds")),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("failing_since", sa.Double),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "deliveries",
        sa.Column("destination", _ID, sa.ForeignKey("destinations.id"), primary_key=True),
        sa.Column("event", _ID, sa.ForeignKey("events.id"), primary_key=True),
        sa.Column("alarm", sa.BigInteger, nullable=False),
        sa.Column("due", sa.Double),
        sa.Column("server", sa.String),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.String),
        sa.Column("delivered_at", sa.DateTime),
    )
    op.create_index("deliveries_due", "deliveries", ["destination", "due"])
    op.create_index("deliveries_by_alarm", "deliveries", ["alarm"])
    op.create_index("deliveries_by_event", "deliveries", ["event"])
    op.create_index("deliveries_waiting", "deliveries", ["delivered_at", "destination"])


def _carry_over() -> None:
    """All that a bed holds becomes one anonymous stay, whose retention starts today."""
    connection, today = op.get_bind(), datetime.now(UTC).replace(tzinfo=None)

    def run(statement: str, rows: list[dict[str, object]]) -> None:
        times = [sa.bindparam(name, type_=sa.DateTime) for name in ("today", "start")]
        typed = sa.text(statement).bindparams(*(t for t in times if f":{t.key}" in statement))
        if rows:
            connection.execute(typed, rows)

    watched = sa.text(
        "SELECT name, (SELECT min(second) FROM readings WHERE bed = name) AS second, "
        "(SELECT min(time) FROM alarms WHERE bed = name) AS time FROM beds WHERE had_camera "
        "OR name IN (SELECT bed FROM alarms) OR EXISTS (SELECT 1 FROM readings WHERE bed = name)"
    ).columns(time=sa.DateTime)
    for name, second, time in connection.execute(watched).all():
        read = today if second is None else datetime.fromtimestamp(second, UTC).replace(tzinfo=None)
        run(
            "INSERT INTO stays (bed, ward, admitted_at, recorded_at) "
            "SELECT name, ward, :start, :today FROM beds WHERE name = :name",
            [{"name": name, "start": min(read, time or today), "today": today}],
        )
    for table, bed in (("beds", "name"), ("readings", "bed"), ("alarms", "bed")):
        op.execute(f"UPDATE {table} SET stay = (SELECT id FROM stays WHERE bed = {table}.{bed})")
    op.execute("UPDATE alarms SET escalates_at = time WHERE state = 'raised'")
    uids = {id: uuid.uuid4().hex for id in connection.scalars(sa.text("SELECT id FROM alarms"))}
    run(
        "UPDATE alarms SET uid = :uid WHERE id = :id",
        [{"id": i, "uid": u} for i, u in uids.items()],
    )
    events = connection.execute(sa.text("SELECT id, data FROM events"))
    run(
        "UPDATE events SET alarm = :alarm, time = :today WHERE id = :id",
        [{"id": id, "alarm": json.loads(data)["id"], "today": today} for id, data in events],
    )
