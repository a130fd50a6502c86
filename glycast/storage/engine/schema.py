"""What all tables share. Each table is defined beside its queries."""

from enum import StrEnum
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Enum,
    ForeignKey,
    MetaData,
    Select,
    Table,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite

metadata = MetaData(
    # SQLite can alter only the constraints that have a name.
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# An Instant: whole UTC seconds.
Time = BigInteger


def choice(values: type[StrEnum]) -> Enum:
    """Stored as text, so that a new member needs no migration."""
    return Enum(
        values,
        native_enum=False,
        length=32,
        values_callable=lambda members: [member.value for member in members],
    )


def user_column(name: str = "patient_key", **options: Any) -> Column[int]:
    return Column(name, ForeignKey("users.key", ondelete="CASCADE"), nullable=False, **options)


def select_fields(table: Table, value_type: Any) -> Select[*tuple[Any, ...]]:
    """Select the columns that fill a dataclass, in its order."""
    return select(*(table.c[name] for name in value_type.__dataclass_fields__))


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes ON CONFLICT, on either database."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    statement: sqlite.Insert | postgresql.Insert = dialect.insert(table)
    return statement
