"""A patient's history cut into stretches of time that each fit in memory, for export."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, func, select

from glycast.domain.series import Series
from glycast.domain.time import Instant
from glycast.storage.timeline.entries import EntryTable
from glycast.storage.timeline.traces import as_one_text, whole_numbers_in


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
    """Entries that differ only in their time come as one row, as most of a watch's minutes do."""
    stored = kind.table.c
    values = [
        stored.end - stored.time if field.name == "end" else stored[field.name]
        for field in fields(kind.entry_type)[1:]
    ]
    query = select(as_one_text(stored.time), func.count(), *values)
    query = query.where(stored.patient_key == patient_key, kind.counted)
    query = query.where(stored.time >= start, stored.time < end).group_by(*values).order_by(*values)
    rows = connection.execute(query).all()
    return Series(
        [kind.entry_type(0, *row[2:]) for row in rows],
        whole_numbers_in(" ".join(row[0] for row in rows)),
        np.repeat(np.arange(len(rows)), [row[1] for row in rows]),
    )
