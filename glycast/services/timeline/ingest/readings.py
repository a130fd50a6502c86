"""Storing, correcting and deleting CGM readings."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, cast

from sqlalchemy import Connection

from glycast.analysis.duplicates import CUT_SECONDS
from glycast.domain.entries import Reading
from glycast.domain.errors import NotFoundError
from glycast.domain.ingest import (
    ACCEPTED,
    IngestResult,
    Origin,
    Source,
    Unreadable,
    Upload,
    Verdict,
)
from glycast.domain.jobs import JobKind
from glycast.domain.limits import EARLIEST_TIME, check_range, check_time
from glycast.domain.nightscout import Collection, Refusal
from glycast.domain.time import MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.services.timeline.ingest.batches import first_verdicts, spans_around
from glycast.services.timeline.ingest.changes import readings_changed
from glycast.services.timeline.ingest.known_readings import KnownReadings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.nightscout import refused_uploads
from glycast.storage.timeline import readings

LIVE_SECONDS = 15 * MINUTE

_DISPLACED = "date: another device later sent another value for this second"


def add_readings(
    db: Database, patient: Patient, items: Sequence[Reading | Unreadable], source: Source
) -> IngestResult:
    with db.write() as connection:
        return store_readings(connection, patient, items, source)


def store_readings(
    connection: Connection,
    patient: Patient,
    items: Sequence[Reading | Unreadable],
    source: Source,
    sender: str = "",
) -> IngestResult:
    """`sender` is the import's id."""
    return IngestResult.of(judge_readings(connection, patient, items, Origin(source, sender)))


def judge_readings(
    connection: Connection,
    patient: Patient,
    items: Sequence[Reading | Upload | Unreadable],
    origin: Origin,
) -> list[Verdict]:
    """Store what is new, and say what became of each item."""
    arrival = now()

    def check(reading: Reading | Upload) -> None:
        # A file's reader has judged its early dates already.
        if reading.time > EARLIEST_TIME or origin.source is not Source.IMPORT:
            check_time(reading.time, arrival)
        check_range("mg_dl", reading.mg_dl)

    verdicts: list[Verdict] = [ACCEPTED] * len(items)
    if not _all_pass(items, check):
        verdicts = first_verdicts(items, check)
    valid = cast(Sequence[Reading | Upload], items)
    times = {i: valid[i].time for i, verdict in enumerate(verdicts) if verdict is ACCEPTED}
    if not times:
        return verdicts
    users.lock(connection, patient.key)
    stored = [
        row
        for span in spans_around(times.values(), CUT_SECONDS)
        for row in readings.stored_between(connection, patient.key, *span)
    ]
    known = KnownReadings(stored, origin)
    for index in sorted(times, key=times.__getitem__):
        verdicts[index] = known.admit(valid[index])
    _write(connection, patient, known, origin, arrival)
    return verdicts


def _all_pass(items: Sequence[Any], check: Callable[[Reading], None]) -> bool:
    """Every limit is a range, so a batch passes if its extremes do."""
    if not items or Unreadable in set(map(type, items)):
        return False
    times, values = (list(map(itemgetter(field), items)) for field in (0, 1))
    try:
        check(Reading(min(times), min(values)))
        check(Reading(max(times), max(values)))
    except ValueError:
        return False
    # NaN is neither the least nor the greatest.
    return math.isfinite(sum(values))


def _write(
    connection: Connection, patient: Patient, known: KnownReadings, origin: Origin, arrival: Instant
) -> None:
    if known.replaced:
        readings.forget(connection, patient.key, known.replaced)
    if known.adopted:
        readings.keep_through_undo(connection, patient.key, known.adopted)
    if known.claimed:
        readings.claim(connection, patient.key, origin.sender, known.claimed)
    refusals = [Refusal(Collection.ENTRIES, _DISPLACED, old.document) for old in known.displaced]
    refused_uploads.keep(connection, patient.key, refusals)
    if not (new := known.new):
        return
    readings.insert(connection, patient.key, new, origin)
    readings_changed(connection, patient)
    if arrival - new[-1].time < LIVE_SECONDS:
        live = [reading.time for reading in new if arrival - reading.time < LIVE_SECONDS]
        jobs.enqueue(connection, JobKind.ALERT, patient.key, {"times": live})


def correct_reading(db: Database, patient: Patient, reading: Reading) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        if not readings.correct(connection, patient.key, reading):
            raise NotFoundError("There is no such reading.")
        readings_changed(connection, patient)


def delete_reading(db: Database, patient: Patient, time: Instant) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        if not readings.mark_deleted(connection, patient.key, time):
            raise NotFoundError("There is no such reading.")
        readings_changed(connection, patient)
