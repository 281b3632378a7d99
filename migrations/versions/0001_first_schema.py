"""Beds, readings, alarms with their pictures and events, and credentials."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    id_type = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "beds",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("ward", sa.String),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("resting", sa.JSON),
        sa.Column("had_camera", sa.Boolean, nullable=False),
    )
    op.create_table(
        "readings",
        sa.Column("bed", sa.String, sa.ForeignKey("beds.name"), primary_key=True),
        sa.Column("second", sa.BigInteger, primary_key=True),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("level", sa.SmallInteger),
        sa.Column("score", sa.Float),
        sa.Column("vas", sa.Float),
        sa.Column("frames", sa.Integer, nullable=False),
        sa.Column("scored", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "alarms",
        sa.Column("id", id_type, primary_key=True),
        sa.Column("bed", sa.String, sa.ForeignKey("beds.name"), nullable=False),
        sa.Column("ward", sa.String),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("cause", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("frame", sa.BigInteger),
        sa.Column("level", sa.String),
        sa.Column("vas", sa.Float),
        sa.Column("bundle", sa.String, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("acknowledged_at", sa.DateTime),
        sa.Column("acknowledged_by", sa.String),
        sqlite_autoincrement=True,
    )
    for column in ("bed", "ward", "state"):
        op.create_index(f"alarms_by_{column}", "alarms", [column, "id"])
    op.create_index("alarms_by_time", "alarms", ["time"])
    op.create_index("alarms_going_on", "alarms", ["ended_at", "bed"])
    op.create_table(
        "pictures",
        sa.Column(
            "alarm", id_type, sa.ForeignKey("alarms.id"), primary_key=True, autoincrement=False
        ),
        sa.Column("jpeg", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("id", id_type, primary_key=True),
        sa.Column("type", sa.String, nullable=False),
        sa.Column("ward", sa.String),
        sa.Column("data", sa.String, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "credentials",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("digest", sa.String, nullable=False, unique=True),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("bed", sa.String),
        sa.Column("wards", sa.JSON),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
