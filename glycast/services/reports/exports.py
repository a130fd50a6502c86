"""A patient's readings, or their whole timeline, as CSV over any span."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from glycast.domain.entries import Reading
from glycast.domain.glucose import Unit
from glycast.domain.series import Series
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.formats.timeline_csv import READING_COLUMNS, TIMELINE_COLUMNS, csv_chunks
from glycast.storage.engine.database import Database
from glycast.storage.reports import stretches
from glycast.storage.timeline import entries, readings, traces

_ROWS_PER_STRETCH = 20_000


def readings_csv(
    db: Database, patient: Patient, start: Instant, end: Instant, unit: Unit
) -> Iterator[bytes]:
    return csv_chunks(READING_COLUMNS, _stretches(db, patient, start, end, []), patient.zone, unit)


def timeline_csv(
    db: Database, patient: Patient, start: Instant, end: Instant, unit: Unit
) -> Iterator[bytes]:
    everything = _stretches(db, patient, start, end, list(entries.TABLES.values()))
    return csv_chunks(TIMELINE_COLUMNS, everything, patient.zone, unit)


def _stretches(
    db: Database,
    patient: Patient,
    start: Instant,
    end: Instant,
    kinds: Sequence[entries.EntryTable[Any]],
) -> Iterator[list[Series]]:
    """No connection is held while the client takes its time over a stretch."""
    tables = [readings.readings, *(kind.table for kind in kinds)]
    while start < end:
        with db.read() as connection:
            until = stretches.end_of_next(
                connection, tables, patient.key, start, end, _ROWS_PER_STRETCH
            )
            span = (patient.key, start, until)
            times, mg_dl = traces.between(connection, *span)
            values, which = np.unique(mg_dl, return_inverse=True)
            stretch = [Series([Reading(0, value) for value in values.tolist()], times, which)]
            stretch += [stretches.entries_between(connection, kind, *span) for kind in kinds]
        yield stretch
        start = until
