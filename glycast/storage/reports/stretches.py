"""A patient's history cut into stretches of time that each fit in memory, for export."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, select

from glycast.domain.time import Instant
from glycast.formats.timeline_csv import Series
from glycast.storage.timeline.entries import EntryTable


def end_of_next(
    connection: Connection,
    tables: Iterable[Table],
    patient_key: int,
    start: Instant,
    end: Instant,
    most_rows: int,
) -> Instant:
    """Where the stretch from `start` ends if no table is to give more rows, ties in time aside."""
    for table in tables:
        time = table.c.time
        later = select(time).where(table.c.patient_key == patient_key, time >= start, time < end)
        if (last := connection.scalar(later.order_by(time).offset(most_rows).limit(1))) is not None:
            end = max(last, start + 1)
    return end


def entries_between(
    connection: Connection, kind: EntryTable[Any], patient_key: int, start: Instant, end: Instant
) -> Series:
    stored = kind.table.c
    # A series holds each entry as if it began at time zero.
    columns = [
        stored.end - stored.time if field.name == "end" else stored[field.name]
        for field in fields(kind.entry_type)
    ]
    query = select(*columns).where(stored.patient_key == patient_key, kind.counted)
    query = query.where(stored.time >= start, stored.time < end).order_by(stored.time, stored.id)
    rows = connection.execute(query).all()
    times = np.array([row[0] for row in rows], np.int64)
    return Series(kind.entry_type, times, [row[1:] for row in rows])
