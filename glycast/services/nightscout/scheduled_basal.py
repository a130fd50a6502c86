"""Keeps a pump's scheduled basal on the timeline, in the gaps between its temporary rates.

It is stored as ordinary rates, so whatever reads doses has it at no cost. They have no document,
and their source is Nightscout, so no app is ever given one.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeAlias

import orjson
from sqlalchemy import Connection

from glycast.domain.entries import Dose, DoseKind, Entry
from glycast.domain.ingest import SCHEDULE, Source
from glycast.domain.limits import CLOCK_SKEW_SECONDS, EARLIEST_TIME
from glycast.domain.nightscout import Collection
from glycast.domain.stored_entries import Stored
from glycast.domain.time import DAY, END_OF_TIME, HOUR, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.formats.nightscout import pumps
from glycast.formats.nightscout.fields import Document
from glycast.formats.nightscout.scheduled_basal import (
    INJECTION_HOLDS_SECONDS,
    REPORT_HOLDS_SECONDS,
    SIMULATION_HOLDS_SECONDS,
    scheduled_rates,
)
from glycast.services.timeline.ingest.fingerprints import fingerprint_of
from glycast.storage.nightscout import nightscout_rows
from glycast.storage.nightscout.nightscout_rows import Window
from glycast.storage.timeline import basal_rates
from glycast.storage.timeline.entries import doses

# A document at one moment: its milliseconds, what it says, and what that puts on the timeline.
Form: TypeAlias = tuple[int, Document, Sequence[Entry]]

# It sorts after a document's id, so it follows a cancellation in the same second.
_ID_PREFIX = "scheduled-"
_REPORT_READERS = {
    Collection.TREATMENTS: pumps.report_in_treatment,
    Collection.DEVICE_STATUS: pumps.report_in_status,
}
# A loop on a one-minute sensor can write two treatments a minute.
_MOST_DOCUMENTS_A_DAY = 5000
_SCHEDULE_MARKS = tuple(f'"enteredBy":"{app}"' for app in pumps.SCHEDULE_SENDERS)


def redraw(
    connection: Connection, patient: Patient, collection: Collection, changed: Iterable[Form]
) -> None:
    """After a change of documents, which are given both as they were and as they are."""
    if collection in (*_REPORT_READERS, Collection.PROFILE):
        reaches = (_reach(connection, patient, collection, *form) for form in changed)
        for start, end in _whole_hours(filter(None, reaches)):
            _store(connection, patient, start, end, _rates(connection, patient, start, end))


def _reach(
    connection: Connection,
    patient: Patient,
    collection: Collection,
    time_ms: int,
    document: Document,
    parts: Sequence[Entry],
) -> tuple[Instant, Instant] | None:
    """When the document can make a difference."""
    time = time_ms // 1000
    if collection is Collection.PROFILE:
        if document.get("enteredBy") not in pumps.SCHEDULE_SENDERS:
            return None
        later = _profiles(connection, patient, time + 1, END_OF_TIME, 1)
        return time, later[0][0] if later else END_OF_TIME
    for part in parts:
        if isinstance(part, Dose) and part.kind is not DoseKind.BOLUS:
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


def _rates(connection: Connection, patient: Patient, start: Instant, end: Instant) -> list[Dose]:
    if not (reports := _reports(connection, patient, start - SIMULATION_HOLDS_SECONDS, end)):
        return []
    profiles = _profiles(connection, patient, -END_OF_TIME, start, 1, newest_first=True)
    profiles += _profiles(connection, patient, start, end, _MOST_DOCUMENTS_A_DAY)
    schedules = [(time, pumps.read_schedule(profile)) for time, profile in profiles]
    given = basal_rates.last_before(connection, patient.key, start)
    given += basal_rates.told(connection, patient.key, start, end, INJECTION_HOLDS_SECONDS)
    return list(scheduled_rates(start, end, reports, schedules, given))


def _store(
    connection: Connection, patient: Patient, start: Instant, end: Instant, rates: Sequence[Dose]
) -> None:
    """Only what differs is written, so that clients that follow changes are not told it again."""
    wanted = {f"{_ID_PREFIX}{rate.time}": rate for rate in rates}
    old = basal_rates.scheduled(connection, patient.key, start, end)
    records = [
        Stored(rate, id_, Source.NIGHTSCOUT, fingerprint_of(rate), sender=SCHEDULE)
        for id_, rate in wanted.items()
        if old.get(id_) != rate
    ]
    new_ids = {record.id for record in records} - old.keys()
    # One that the patient has corrected or deleted, or that a file confirms, stays as it is.
    new_ids -= {kept.id for kept in doses.stored_with_ids(connection, patient.key, new_ids)}
    doses.remove(connection, patient.key, old.keys() - wanted.keys())
    doses.replace(connection, patient.key, [record for record in records if record.id in old])
    doses.insert(connection, patient.key, [record for record in records if record.id in new_ids])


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
