"""Queues take patients in turn and limit their shares, and readiness tries a write."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("turn", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("destination", sa.Text()))
    op.add_column("jobs", sa.Column("leased", sa.Boolean(), nullable=False, server_default="0"))
    op.drop_index("ix_jobs_queue_priority_due_at", "jobs")
    unfinished = sa.text("due_at IS NOT NULL")
    for columns in (["queue", "due_at"], ["queue", "priority", "turn", "created_at"]):
        name = "_".join(["ix_jobs", *columns])
        op.create_index(name, "jobs", columns, sqlite_where=unfinished, postgresql_where=unfinished)
    op.create_table("probes", sa.Column("filler", sa.LargeBinary(), nullable=False))
