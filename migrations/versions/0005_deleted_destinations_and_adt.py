"""Destinations that outlast their deletion, and what the feed of admissions remembers."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("destinations", sa.Column("deleted_at", sa.DateTime))
    op.create_table(
        "adt_messages",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("named_stay", sa.BigInteger),
    )
    op.create_table(
        "expected_patients",
        sa.Column("bed", sa.String, primary_key=True),
        sa.Column("patient", sa.String, nullable=False),
        sa.Column("since", sa.DateTime, nullable=False),
    )
