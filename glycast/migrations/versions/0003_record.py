"""Readings know their sensor, entries keep what each source said, and removals leave their ids."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from glycast.migrations import rejudge_0_1_0

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _add_devices()
    _give_readings_sensors()
    for name in ("duration_minutes", "target_low_mg_dl", "target_high_mg_dl"):
        op.add_column("events", sa.Column(name, sa.Double()))
    op.create_table(
        "removals",
        *_of_patient("removals"),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("ids", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("patient_key", "changed_ms", name="pk_removals"),
    )
    _add_retired_treatments()
    for table in rejudge_0_1_0.FIELDS:
        _give_entries_provenance(table)
    rejudge_0_1_0.run(op.get_bind())


def _give_entries_provenance(table: str) -> None:
    op.add_column(table, sa.Column("device", sa.Text(), server_default="", nullable=False))
    op.add_column(table, sa.Column("has_copies", sa.Boolean(), server_default="0", nullable=False))
    op.add_column(table, sa.Column("possible_copy_of", sa.Text()))
    op.add_column(table, sa.Column("edition", sa.BigInteger()))
    op.add_column(table, sa.Column("provenance", sa.Text()))
    op.add_column(table, sa.Column("first_time", sa.BigInteger()))
    op.drop_index(f"ix_{table}_patient_key_merged_into", table)
    for column in ("merged_into", "possible_copy_of", "first_time"):
        filled = sa.text(f"{column} IS NOT NULL")
        name, columns = f"ix_{table}_patient_key_{column}", ["patient_key", column]
        op.create_index(name, table, columns, sqlite_where=filled, postgresql_where=filled)
    if table in ("meals", "doses"):
        # Edition 0 has the id under which 0.1.0 gave it to pump apps.
        op.execute(f"""
            UPDATE {table} SET edition = 0
            WHERE source != 'nightscout' AND NOT deleted AND merged_into IS NULL
        """)


def _add_retired_treatments() -> None:
    table = "retired_treatments"
    op.create_table(
        table,
        *_of_patient(table),
        sa.Column("changed_ms", sa.BigInteger(), nullable=False),
        sa.Column("identifier", sa.Text(), nullable=False),
        sa.Column("time_ms", sa.BigInteger(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("patient_key", "changed_ms", name=f"pk_{table}"),
    )
    op.create_index(f"ix_{table}_patient_key_identifier", table, ["patient_key", "identifier"])


def _of_patient(table: str) -> tuple[sa.Column[Any], sa.ForeignKeyConstraint]:
    return sa.Column("patient_key", sa.Integer(), nullable=False), sa.ForeignKeyConstraint(
        ["patient_key"], ["users.key"], name=f"fk_{table}_patient_key", ondelete="CASCADE"
    )


# Only an uploader's sender is a device's name.
_DEVICE_NAME = "CASE WHEN r.source = 'nightscout' AND NOT r.deleted THEN r.sender ELSE '' END"


def _add_devices() -> None:
    op.create_table(
        "reading_devices",
        *_of_patient("reading_devices"),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("patient_key", "number", name="pk_reading_devices"),
        sa.UniqueConstraint(
            "patient_key", "source", "name", name="uq_reading_devices_patient_key_source_name"
        ),
    )
    op.execute(f"""
        INSERT INTO reading_devices (patient_key, number, source, name)
        SELECT patient_key,
            row_number() OVER (PARTITION BY patient_key ORDER BY first, source, name), source, name
        FROM (
            SELECT r.patient_key, r.source, {_DEVICE_NAME} AS name, min(r.time) AS first
            FROM readings r GROUP BY 1, 2, 3
        ) AS met
    """)


def _give_readings_sensors() -> None:
    """A new primary key needs a new table, and one copy is faster than an update of each row."""
    op.drop_index("ix_readings_patient_key_changed_ms", "readings")
    for table in ("readings", "reading_claims"):
        if op.get_bind().dialect.name != "sqlite":
            op.drop_constraint(f"pk_{table}", table)
        op.rename_table(table, f"old_{table}")
    op.create_table(
        "readings",
        sa.Column("patient_key", sa.Integer(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("slot", sa.SmallInteger(), server_default="0", nullable=False),
        sa.Column("mg_dl", sa.Double(), nullable=False),
        sa.Column("followed", sa.Boolean(), server_default="1", nullable=False),
        sa.Column("device", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lane", sa.SmallInteger(), server_default="0", nullable=False),
        sa.Column("source", sa.String(length=32), nullable=False),
        sa.Column("corrected_from_mg_dl", sa.Double(), nullable=True),
        sa.Column("deleted", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("sender", sa.Text(), server_default="", nullable=False),
        sa.Column("document", sa.Text(), nullable=True),
        sa.Column("is_history", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("changed_ms", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint(
            *("patient_key", "time", "slot"),
            name="pk_readings",
            postgresql_include=["mg_dl", "followed"],
        ),
        sqlite_with_rowid=False,
    )
    kept = "patient_key time mg_dl source corrected_from_mg_dl deleted sender document changed_ms"
    op.execute(f"""
        INSERT INTO readings ({", ".join(kept.split())}, followed, device)
        SELECT {", ".join(f"r.{name}" for name in kept.split())}, NOT r.deleted, d.number
        FROM old_readings r JOIN reading_devices d
            ON d.patient_key = r.patient_key AND d.source = r.source AND d.name = {_DEVICE_NAME}
        ORDER BY r.patient_key, r.time
    """)
    op.create_index(
        "ix_readings_patient_key_is_history_changed_ms",
        "readings",
        ["patient_key", "is_history", "changed_ms"],
    )
    op.create_table(
        "reading_claims",
        *_of_patient("reading_claims"),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("slot", sa.SmallInteger(), server_default="0", nullable=False),
        sa.Column("import_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint(
            "patient_key", "time", "slot", "import_id", name="pk_reading_claims"
        ),
        sqlite_with_rowid=False,
    )
    op.execute("""
        INSERT INTO reading_claims (patient_key, time, import_id)
        SELECT patient_key, time, import_id FROM old_reading_claims
    """)
    op.drop_table("old_readings")
    op.drop_table("old_reading_claims")
