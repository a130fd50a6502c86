"""Keeps a pump's scheduled basal on the timeline, in the gaps between its temporary rates.

It is stored as ordinary rates, so whatever reads doses has it at no cost. They have no document,
and their source is Nightscout, so no app is ever given one.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

import orjson
from sqlalchemy import Connection

from glycast.domain.entries import Dose, DoseKind
from glycast.domain.ingest import Origin, Source
from glycast.domain.limits import CLOCK_SKEW_SECONDS, EARLIEST_TIME
from glycast.domain.nightscout import Collection
from glycast.domain.stored_entries import Stored
from glycast.domain.time import DAY, END_OF_TIME, HOUR, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.formats.nightscout import pumps
from glycast.formats.nightscout.scheduled_basal import (
    INJECTION_HOLDS_SECONDS,
    REPORT_HOLDS_SECONDS,
    SIMULATION_HOLDS_SECONDS,
    scheduled_rates,
)
from glycast.formats.nightscout.times import OTHER_TIME_FIELDS, TIME_FIELDS, time_ms
from glycast.formats.nightscout.treatments import read_treatment
from glycast.services.timeline.ingest.entries import withdraw_entries
from glycast.services.timeline.ingest.fingerprints import fingerprint_of
from glycast.storage.nightscout import nightscout_rows
from glycast.storage.nightscout.nightscout_rows import Window
from glycast.storage.timeline.entries import doses

_ORIGIN = Origin(Source.NIGHTSCOUT, "schedule")
# It sorts after a document's id, so it follows a cancellation in the same second.
_ID_PREFIX = "scheduled-"
_REPORT_READERS = {
    Collection.TREATMENTS: pumps.report_in_treatment,
    Collection.DEVICE_STATUS: pumps.report_in_status,
}
# A loop on a one-minute sensor can write two treatments a minute.
_MOST_DOCUMENTS_A_DAY = 5000
_SCHEDULE_MARKS = tuple(f'"enteredBy":"{app}"' for app in pumps.SCHEDULE_SENDERS)


@contextmanager
def redrawn(
    connection: Connection, patient: Patient, collection: Collection, changing: Iterable[str]
) -> Iterator[None]:
    """Around a change of documents, which are given both as they were and as they will be.

    The old rates go first, or a temporary basal could be taken for a copy of one.
    """
    reaches = (_reach(connection, patient, collection, orjson.loads(text)) for text in changing)
    spans = list(_whole_hours(filter(None, reaches)))
    for span in spans:
        _clear(connection, patient, *span)
    yield
    for span in spans:
        _fill(connection, patient, *span)


def _reach(
    connection: Connection, patient: Patient, collection: Collection, document: dict[str, Any]
) -> tuple[Instant, Instant] | None:
    """When the document can make a difference."""
    if collection not in (*_REPORT_READERS, Collection.PROFILE):
        return None
    time = (time_ms(document, TIME_FIELDS.get(collection, OTHER_TIME_FIELDS)) or 0) // 1000
    if collection is Collection.PROFILE:
        if document.get("enteredBy") not in pumps.SCHEDULE_SENDERS:
            return None
        later = _profiles(connection, patient, time + 1, END_OF_TIME, 1)
        return time, later[0][0] if later else END_OF_TIME
    parts = read_treatment(document) if collection is Collection.TREATMENTS else []
    if any(isinstance(part, Dose) and part.kind is not DoseKind.BOLUS for part in parts):
        return time - MINUTE, time + INJECTION_HOLDS_SECONDS
    is_report = _REPORT_READERS[collection](document, time)
    return (time, time + SIMULATION_HOLDS_SECONDS) if is_report else None


def _whole_hours(spans: Iterable[tuple[Instant, Instant]]) -> Iterator[tuple[Instant, Instant]]:
    """Each hour once, and at most a day at a time."""
    latest = now() + CLOCK_SKEW_SECONDS + REPORT_HOLDS_SECONDS
    joined: list[list[Instant]] = []
    for first, last in sorted(spans):
        start, end = max(first, EARLIEST_TIME) // HOUR * HOUR, -(-min(last, latest) // HOUR) * HOUR
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    for start, end in joined:
        yield from ((day, min(day + DAY, end)) for day in range(start, end, DAY))


def _clear(connection: Connection, patient: Patient, start: Instant, end: Instant) -> None:
    ids = nightscout_rows.dose_ids(connection, patient.key, start, end, _ID_PREFIX)
    stored = doses.stored_with_ids(connection, patient.key, ids)
    untouched = [s for s in stored if s.origin == _ORIGIN and not (s.deleted or s.corrections)]
    withdraw_entries(connection, patient, Dose, untouched)


def _fill(connection: Connection, patient: Patient, start: Instant, end: Instant) -> None:
    if not (reports := _reports(connection, patient, start - SIMULATION_HOLDS_SECONDS, end)):
        return
    profiles = _profiles(connection, patient, -END_OF_TIME, start, 1, newest_first=True)
    profiles += _profiles(connection, patient, start, end, _MOST_DOCUMENTS_A_DAY)
    schedules = [(time, pumps.read_schedule(profile)) for time, profile in profiles]
    given = doses.between(connection, patient.key, start - INJECTION_HOLDS_SECONDS, end)
    rates = scheduled_rates(start, end, reports, schedules, given)
    by_id = {f"{_ID_PREFIX}{rate.time}": rate for rate in rates}
    for kept in doses.stored_with_ids(connection, patient.key, by_id):
        del by_id[kept.id]
    if new := [
        Stored(rate, id_, _ORIGIN.source, fingerprint_of(rate), sender=_ORIGIN.sender)
        for id_, rate in by_id.items()
    ]:
        doses.insert(connection, patient.key, new)


def _reports(
    connection: Connection, patient: Patient, start: Instant, end: Instant
) -> list[pumps.PumpReport]:
    window = Window(patient.key, start * 1000, end * 1000 - 1, _MOST_DOCUMENTS_A_DAY)
    found = (
        read(orjson.loads(text), at_ms // 1000)
        for collection, read in _REPORT_READERS.items()
        for at_ms, _, text in nightscout_rows.of_documents(connection, collection, window)
    )
    return sorted(filter(None, found), key=attrgetter("time"))


def _profiles(
    connection: Connection,
    patient: Patient,
    start: Instant,
    end: Instant,
    limit: int,
    newest_first: bool = False,
) -> list[tuple[Instant, dict[str, Any]]]:
    span_ms = (start * 1000, end * 1000 - 1)
    window = Window(patient.key, *span_ms, limit, newest_first, names=_SCHEDULE_MARKS)
    rows = nightscout_rows.of_documents(connection, Collection.PROFILE, window)
    return [(at_ms // 1000, orjson.loads(text)) for at_ms, _, text in rows]
