"""Marks on changed rows, by which a client asks for all that changed after the last it saw."""

import time
from collections.abc import Collection

from sqlalchemy import BigInteger, Column, Connection, Table, select, text

from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import metadata, user_column

stamps = Table(
    "stamps",
    metadata,
    user_column(primary_key=True),
    Column("last_ms", BigInteger, nullable=False),
)

_next = Prepared(
    text("""
    INSERT INTO stamps (patient_key, last_ms) VALUES (:patient_key, :last_ms)
    ON CONFLICT (patient_key) DO UPDATE SET last_ms = CASE
        WHEN excluded.last_ms > stamps.last_ms + :count THEN excluded.last_ms
        ELSE stamps.last_ms + :count END
    RETURNING last_ms
    """)
)


def now_ms() -> int:
    return int(time.time() * 1000)


def next_stamps(connection: Connection, patient_key: int, count: int) -> range:
    """Milliseconds from now on, but after the patient's last stamp whatever the clock does.

    No two rows share one, so a page of changes can end anywhere. The counter stays locked until
    the commit, so stamps become visible in their order.
    """
    last_ms = now_ms() + count - 1
    [(last,)] = _next.run(connection, patient_key=patient_key, last_ms=last_ms, count=count)
    return range(last - count + 1, last + 1)


def latest(connection: Connection, patient_keys: Collection[int]) -> dict[int, int]:
    query = select(stamps.c.patient_key, stamps.c.last_ms)
    return dict(connection.execute(query.where(stamps.c.patient_key.in_(patient_keys))).all())
