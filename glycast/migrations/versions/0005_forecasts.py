"""Therapies, and forecasts that take less room. The next night packs the days that are over."""

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ROWS_AT_ONCE = 5000


def upgrade() -> None:
    op.create_table(
        "therapies",
        _patient("therapies"),
        sa.Column("settings", sa.JSON(none_as_null=True)),
        sa.Column("therapy", sa.Text()),
        sa.Column("history_end", sa.BigInteger()),
        sa.Column("is_nightly", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("changes", sa.Integer(), nullable=False, server_default="0"),
        sa.PrimaryKeyConstraint("patient_key", name="pk_therapies"),
    )
    op.create_table(
        "forecast_days",
        _patient("forecast_days"),
        sa.Column("day", sa.BigInteger(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("patient_key", "day", name="pk_forecast_days"),
    )
    op.add_column("daily_errors", sa.Column("version", sa.Integer()))
    _points_to_hundredths(op.get_bind())


def _patient(table: str) -> sa.Column[int]:
    key = sa.ForeignKey("users.key", name=f"fk_{table}_patient_key", ondelete="CASCADE")
    return sa.Column("patient_key", sa.Integer(), key, nullable=False, autoincrement=False)


def _points_to_hundredths(connection: sa.Connection) -> None:
    """They were floats, rounded to two decimals, so nothing is lost."""
    names = ("patient_key", "based_on", "kind")
    key: list[sa.ColumnClause[object]] = [sa.column(name) for name in names]
    table = sa.table("forecasts", *key, sa.column("points", sa.LargeBinary()))
    made = sa.select(table).where(table.c.points.is_not(None)).order_by(*key).limit(_ROWS_AT_ONCE)
    change = sa.update(table).where(*(column == sa.bindparam(f"{column.name}_") for column in key))
    rows = connection.execute(made).all()
    while rows:
        changes = [
            {f"{column.name}_": row[place] for place, column in enumerate(key)}
            | {"points": np.rint(np.frombuffer(row.points, "<f4") * 100).astype("<u2").tobytes()}
            for row in rows
        ]
        connection.execute(change, changes)
        rows = connection.execute(made.where(sa.tuple_(*key) > tuple(rows[-1][:3]))).all()
