"""Trio tells meals apart by their time alone, so it is always given a meal under its first time."""

from collections.abc import Iterator

import orjson

from glycast.domain.entries import Meal
from glycast.domain.ingest import Source
from glycast.domain.nightscout import Row
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient
from glycast.formats.nightscout.fields import as_json
from glycast.formats.nightscout.shared import treatment_id
from glycast.formats.nightscout.times import iso
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.storage.engine.database import Database
from glycast.storage.timeline.entries import meals

# Trio asks for a day.
_LOOKBACK_SECONDS = 2 * DAY


def kept(db: Database, patient: Patient, rows: Iterator[Row]) -> Iterator[Row]:
    """The rows, with those of a meal that was moved, or that an app's copy replaced, put back."""
    first_times = _first_times(db, patient)
    for time_ms, stamp, text in rows:
        document = orjson.loads(text) if first_times else {}
        if first := first_times.get(document.get("_id", "")):
            text = as_json(document | {"created_at": iso(first * 1000)})
        yield time_ms, stamp, text


def _first_times(db: Database, patient: Patient) -> dict[str, Instant]:
    """By the `_id` of each document that may stand for such a meal."""
    column = meals.table.c
    is_recent = column.time >= now() - _LOOKBACK_SECONDS
    query = meals.where(meals.counted, is_recent, column.provenance.contains("shared_time"))
    with db.read() as connection:
        ledger = Ledger(connection, patient, Meal)
        ledger.take(meals.fetch(connection, patient.key, query))
    first_times = {}
    for record in ledger.records.values():
        if time := ledger.head_of(record).provenance.shared_time:
            is_uploaded = record.source is Source.NIGHTSCOUT
            own_id = record.id.rpartition("-")[0]
            first_times[own_id if is_uploaded else treatment_id(record.id, record.entry)] = time
    return first_times
