"""Marks on changed rows, by which a client asks for all that changed after the last it saw."""

import time

from sqlalchemy import BigInteger, Column, Connection, Table

from glycast.storage.schema import metadata, user_column

stamps = Table(
    "stamps",
    metadata,
    user_column(primary_key=True),
    Column("last_ms", BigInteger, nullable=False),
)

_NEXT = """
INSERT INTO stamps (patient_key, last_ms) VALUES ({0}, {0}) ON CONFLICT (patient_key) DO UPDATE
SET last_ms = {1}(excluded.last_ms, stamps.last_ms + 1) RETURNING last_ms
"""
_NEXT_BY_DIALECT = {
    "sqlite": _NEXT.format("?", "max"),
    "postgresql": _NEXT.format("%s", "greatest"),
}


def now_ms() -> int:
    return int(time.time() * 1000)


def next_stamp(connection: Connection, patient_key: int) -> int:
    """The time in milliseconds, but later than the patient's last stamp whatever the clock does.

    The row stays locked until the commit, so stamps become visible in their order.
    """
    statement = _NEXT_BY_DIALECT[connection.dialect.name]
    stamp: int = connection.exec_driver_sql(statement, (patient_key, now_ms())).scalar_one()
    return stamp
