"""Alerts that know their sensors, and a record of whom each reached."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("watches", sa.Column("sensors", sa.JSON(none_as_null=True)))
    op.add_column("watches", sa.Column("clock_named_at", sa.BigInteger()))
    op.add_column("watches", sa.Column("devices_due_at", sa.BigInteger()))
    op.create_index("ix_watches_devices_due_at", "watches", ["devices_due_at"])
    op.add_column("alerts", sa.Column("sensors", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column(
        "alerts", sa.Column("clock_fast_seconds", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("alerts", sa.Column("seen", sa.Text()))
    op.add_column("alerts", sa.Column("cause", sa.BigInteger()))
    op.add_column("channels", sa.Column("destination", sa.Text()))
    op.add_column("channels", sa.Column("site", sa.Text()))
    op.add_column("channels", sa.Column("login_id", sa.Text()))
    # The service's name is as near as SQL comes to the host of an address that is stored already.
    op.execute("UPDATE channels SET destination = service")
    op.create_table(
        "alert_deliveries",
        _reference("alert_deliveries", "alert_id", sa.Text(), "alerts.id"),
        _reference("alert_deliveries", "channel_id", sa.Text(), "channels.id"),
        _reference("alert_deliveries", "patient_key", sa.Integer(), "users.key"),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.BigInteger(), nullable=False),
        sa.Column("delivered_at", sa.BigInteger()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("alert_id", "channel_id", name="pk_alert_deliveries"),
        sa.UniqueConstraint("token", name="uq_alert_deliveries_token"),
    )
    for column in ("channel_id", "patient_key"):
        op.create_index(f"ix_alert_deliveries_{column}", "alert_deliveries", [column])
    op.create_table(
        "push_keys",
        _reference("push_keys", "user_key", sa.Integer(), "users.key"),
        sa.Column("private_key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("user_key", name="pk_push_keys"),
    )


def _reference(table: str, name: str, kind: sa.Text | sa.Integer, target: str) -> sa.Column[object]:
    key = sa.ForeignKey(target, name=f"fk_{table}_{name}", ondelete="CASCADE")
    return sa.Column(name, kind, key, nullable=False, autoincrement=False)
