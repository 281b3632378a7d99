"""The key that seals browsers' sessions, and the sessions that were ended early."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table("session_keys", sa.Column("key", sa.String, primary_key=True))
    op.create_table(
        "ended_sessions",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("ended_at", sa.DateTime, nullable=False),
    )
