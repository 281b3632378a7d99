"""A nurse's word on whose face is in a bed, and snapshots on their way between servers."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("beds", sa.Column("whose_face", sa.JSON(none_as_null=True)))
    op.create_table(
        "snapshots",
        sa.Column("key", sa.LargeBinary, primary_key=True),
        sa.Column("bed", sa.String, nullable=False),
        sa.Column("asked_at", sa.Double, nullable=False),
        sa.Column("sealed", sa.LargeBinary),
    )
