"""Marks on changed rows, by which a client asks for all that changed after the last it saw."""

import time
from collections.abc import Collection

from sqlalchemy import BigInteger, Column, Connection, Table, select

from glycast.storage.schema import metadata, user_column

stamps = Table(
    "stamps",
    metadata,
    user_column(primary_key=True),
    Column("last_ms", BigInteger, nullable=False),
)

_NEXT = """
INSERT INTO stamps (patient_key, last_ms) VALUES ({0}, {0}) ON CONFLICT (patient_key) DO UPDATE
SET last_ms = {1}(excluded.last_ms, stamps.last_ms + {0}) RETURNING last_ms
"""
_NEXT_BY_DIALECT = {
    "sqlite": _NEXT.format("?", "max"),
    "postgresql": _NEXT.format("%s", "greatest"),
}


def now_ms() -> int:
    return int(time.time() * 1000)


def next_stamps(connection: Connection, patient_key: int, count: int) -> range:
    """Milliseconds from now on, but after the patient's last stamp whatever the clock does.

    No two rows share one, so a page of changes can end anywhere. The counter stays locked until
    the commit, so stamps become visible in their order.
    """
    values = (patient_key, now_ms() + count - 1, count)
    last = connection.exec_driver_sql(
        _NEXT_BY_DIALECT[connection.dialect.name], values
    ).scalar_one()
    return range(last - count + 1, last + 1)


def latest(connection: Connection, patient_keys: Collection[int]) -> dict[int, int]:
    query = select(stamps.c.patient_key, stamps.c.last_ms)
    return dict(connection.execute(query.where(stamps.c.patient_key.in_(patient_keys))).all())
