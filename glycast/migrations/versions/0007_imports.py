"""Imports remember their rows and zones, and logs have photos and packets."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("imports", sa.Column("timezone", sa.Text()))
    op.add_column("imports", sa.Column("stretches", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("imports", sa.Column("as_read", sa.JSON()))
    op.add_column("imports", sa.Column("reading_edits", sa.JSON()))
    op.create_table(
        "import_rows",
        sa.Column(
            "import_id",
            sa.Text(),
            sa.ForeignKey("imports.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("number", sa.Integer(), primary_key=True),
        _patient_key(),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("deflated", sa.LargeBinary(), nullable=False),
    )
    op.add_column(
        "logs", sa.Column("has_photo", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "log_packets",
        sa.Column(
            "log_id", sa.Text(), sa.ForeignKey("logs.id", ondelete="CASCADE"), primary_key=True
        ),
        _patient_key(),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("photo", sa.LargeBinary()),
        sa.Column("refusal", sa.Text()),
        sa.Column("scans", sa.JSON()),
    )
    op.create_table(
        "products",
        sa.Column(
            "patient_key",
            sa.Integer(),
            sa.ForeignKey("users.key", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("barcode", sa.Text(), primary_key=True),
        sa.Column("learned_at", sa.BigInteger(), nullable=False),
        sa.Column("scan", sa.JSON(), nullable=False),
    )


def _patient_key() -> sa.Column[int]:
    owner = sa.ForeignKey("users.key", ondelete="CASCADE")
    return sa.Column("patient_key", sa.Integer(), owner, nullable=False, index=True)
