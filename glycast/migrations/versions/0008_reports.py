"""A patient's own targets and proposals of them, weekly summaries, and tags in triage."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table("own_targets", _user("own_targets", "patient_key"), *_target_values())
    op.create_table(
        "target_proposals",
        _user("target_proposals", "patient_key"),
        _user("target_proposals", "clinician_key"),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("targets", sa.String(32), nullable=False),
        *_target_values(),
        sa.Column("reason", sa.Text()),
    )
    op.create_index("ix_target_proposals_clinician_key", "target_proposals", ["clinician_key"])
    op.create_table(
        "weekly_summaries",
        _user("weekly_summaries", "patient_key"),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
    )
    op.create_index("ix_weekly_summaries_due_at", "weekly_summaries", ["due_at"])
    op.create_table(
        "tags",
        _user("tags", "patient_key"),
        sa.Column("audience", sa.Text(), primary_key=True),
        sa.Column("tag", sa.Text(), primary_key=True),
    )
    op.create_index("ix_tags_audience", "tags", ["audience"])
    # A review from before has seen no event, so it lapses for a patient whose week holds one.
    with op.batch_alter_table("reviews") as table:
        table.drop_column("last_very_low")
        table.add_column(sa.Column("seen", sa.Text(), nullable=False, server_default=""))

    deleted, merged_into = sa.column("deleted", sa.Boolean), sa.column("merged_into", sa.Text)
    is_brisk = (sa.column("steps") >= sa.column("seconds")) & ~deleted & merged_into.is_(None)
    op.create_index(
        "ix_activity_brisk",
        "activity",
        ["patient_key", "time", "seconds"],
        sqlite_where=is_brisk,
        postgresql_where=is_brisk,
    )
    # Triage's stored figures have a new shape, and are worked out again within seconds.
    op.execute("DELETE FROM weeks")


def _user(table: str, name: str) -> sa.Column[Any]:
    key = sa.ForeignKey("users.key", ondelete="CASCADE", name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer(), key, primary_key=True, autoincrement=False)


def _target_values() -> list[sa.Column[Any]]:
    names = ("low_mg_dl", "high_mg_dl", "in_range", "below_range", "above_range", "very_high")
    return [sa.Column(name, sa.Integer()) for name in names]
