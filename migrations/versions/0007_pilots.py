"""Wards' own rules, shadow alarms, interventions, and what reports and tuning read."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("beds", sa.Column("charting", sa.JSON))
    op.add_column("features", sa.Column("cues", sa.LargeBinary))
    for table, name in (("alarms", "shadow"), ("assessments", "blind")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("assessments", sa.Column("taken_back_at", sa.DateTime))
    op.add_column("assessments", sa.Column("taken_back_by", sa.String))
    op.create_index("assessments_by_time", "assessments", ["time", "id"])
    op.create_table(
        "wards",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("rules", sa.JSON, nullable=False),
    )
    op.create_table(
        "interventions",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("stay", sa.BigInteger, nullable=False),
        sa.Column("by", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sa.Column("what", sa.String, nullable=False),
        sa.Column("reassess_minutes", sa.Double),
        sa.Column("taken_back_at", sa.DateTime),
        sa.Column("taken_back_by", sa.String),
        sa.Index("interventions_by_stay", "stay", "id"),
        sqlite_autoincrement=True,
    )
    _add_what_reports_read()
    _add_tuning()


def _add_what_reports_read() -> None:
    op.create_table(
        "placements",
        sa.Column("stay", sa.BigInteger, primary_key=True),
        sa.Column("since", sa.DateTime, primary_key=True),
        sa.Column("bed", sa.String, nullable=False),
        sa.Column("ward", sa.String),
    )
    op.execute("INSERT INTO placements SELECT id, admitted_at, bed, ward FROM stays")
    op.create_table(
        "quarters",
        sa.Column("stay", sa.BigInteger, primary_key=True),
        sa.Column("quarter", sa.BigInteger, primary_key=True),
        sa.Column("seconds_seen", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.execute(
        "INSERT INTO quarters SELECT stay, second / 900, "
        "sum(scored * CASE WHEN frames < 3 THEN 0.4 ELSE CAST(1 AS FLOAT) / frames END) "
        "FROM readings GROUP BY stay, second / 900"
    )


def _add_tuning() -> None:
    op.create_table(
        "margins",
        sa.Column("stay", sa.BigInteger, primary_key=True),
        sa.Column("second", sa.BigInteger, primary_key=True),
        sa.Column("limits", sa.LargeBinary, nullable=False),
        sa.Column("frames", sa.LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tunings",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("ward", sa.String, nullable=False),
        sa.Column("by", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("since", sa.DateTime, nullable=False),
        sa.Column("until", sa.DateTime, nullable=False),
        sa.Column("seen", sa.Double, nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("error", sa.String),
        sa.Column("result", sa.JSON),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "adjustments",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("ward", sa.String, nullable=False),
        sa.Column("by", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("tuning", sa.BigInteger, nullable=False),
        sa.Column("limits", sa.JSON, nullable=False),
        sa.Column("fit", sa.JSON),
        sa.Column("before", sa.JSON, nullable=False),
        sa.Column("undone_at", sa.DateTime),
        sa.Column("undone_by", sa.String),
        sqlite_autoincrement=True,
    )
