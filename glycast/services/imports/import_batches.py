"""Putting an import's rows on the timeline and taking them off, a short transaction at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.entries import ENTRY_TYPES, Reading
from glycast.domain.ingest import IngestResult, Sent, Source
from glycast.domain.jobs import Job
from glycast.domain.time import END_OF_TIME, Instant
from glycast.domain.users import Patient
from glycast.formats.vendors.contents import DeviceRows, FoundEntry
from glycast.formats.vendors.placing import placed
from glycast.services.imports import summaries
from glycast.services.timeline.ingest.entries import store_entries
from glycast.services.timeline.ingest.readings import store_readings
from glycast.services.timeline.ingest.undo import undo_import
from glycast.storage.engine.database import Database
from glycast.storage.imports import disk_room, imports
from glycast.storage.imports.imports import Import
from glycast.storage.jobs import jobs

# Each holds SQLite's write lock for some tens of milliseconds, which a live reading may wait.
READINGS_PER_BATCH = 10_000
ENTRIES_PER_BATCH = 200

# The part of the job's progress that a step stands for.
Progress = tuple[float, float]

# `_make`, without a Python call for each row.
_as_reading = partial(tuple.__new__, Reading)


class Batch(NamedTuple):
    device: DeviceRows
    # The name of its list: readings, meals, and so on.
    name: str
    items: Sequence[Any]
    rows: Sequence[int]


def store_all(
    db: Database,
    job: Job,
    patient: Patient,
    record: Import,
    as_written: Sequence[DeviceRows],
    progress: Progress,
) -> None:
    """Goes on from the import's `items_done`."""
    assert record.timezone and record.as_read
    devices, notes = placed(list(map(_with_ids, as_written)), record.timezone, record.stretches)
    summary = record.summary
    if not (summary and record.items_done):
        summary = summaries.before_storing(record, as_written, devices, notes)
    senders = _sender_by_format(devices, record.id)
    done, total = record.items_done, sum(map(len, devices))
    for batch in _batches(devices, done):
        done += len(batch.items)
        disk_room.check_room(db, 0)
        # A power cut may undo the last few, with their cursor. The job's end is durable.
        with db.write(durable=False) as connection:
            result = store(connection, patient, batch, senders[batch.device.format])
            summaries.add(summary, batch.name, batch.device.file, batch.rows, result)
            state = {"items_done": done, "senders": list(senders.values()), "summary": summary}
            imports.change(connection, record.id, **state)
            _report(connection, job, progress, done / total)


def store(connection: Connection, patient: Patient, batch: Batch, sender: str) -> IngestResult:
    origin = (Source.IMPORT, sender, batch.device.device)
    if batch.name in ENTRY_TYPES:
        return store_entries(connection, patient, ENTRY_TYPES[batch.name], batch.items, *origin)
    return store_readings(connection, patient, batch.items, *origin)


def remove_all(
    db: Database, job: Job, patient: Patient, record: Import, progress: Progress
) -> None:
    if not (summary := record.summary):
        return
    for sender in record.senders:
        start: Instant | None = -END_OF_TIME
        while start is not None:
            with db.write(durable=False) as connection:
                readings, entries, start = undo_import(connection, patient, sender, start)
                summary.removed += readings + entries
                imports.change(connection, record.id, summary=summary)
                _report(connection, job, progress, summary.removed / (summary.total_accepted() + 1))


def _with_ids(device: DeviceRows) -> DeviceRows:
    """An id is made of what the file says, so a correction finds its entry again in any zone."""
    # One document's own id is shared by all that it tells of.
    entries = [
        found._replace(own_id=f"{found.own_id or ''} {found.entry}")
        if found.own_id or device.is_local
        else found
        for found in device.entries
    ]
    return device.only(slice(None), entries)


def _has_no_id_of_its_own(found: FoundEntry) -> bool:
    return not found.own_id or found.own_id.startswith(" ")


def _report(connection: Connection, job: Job, progress: Progress, share: float) -> None:
    """It raises, and so undoes the transaction, if another attempt has taken over."""
    start, end = progress
    jobs.report_progress(connection, job, start + (end - start) * min(share, 1))


def _sender_by_format(devices: Sequence[DeviceRows], import_id: str) -> dict[str, str]:
    """Two vendors' files in one ZIP are two sources, so a dose that both hold counts once."""
    formats = dict.fromkeys(device.format for device in devices)
    return {name: f"{import_id}.{at}" if at else import_id for at, name in enumerate(formats)}


def _batches(devices: Sequence[DeviceRows], items_done: int) -> Iterator[Batch]:
    """Those after the first `items_done` items. They come in the same order every time."""
    for device in devices:
        for start in range(items_done, len(device.times), READINGS_PER_BATCH):
            part = slice(start, start + READINGS_PER_BATCH)
            pairs = zip(device.times[part].tolist(), device.mg_dl[part].tolist(), strict=True)
            yield Batch(
                device, "readings", list(map(_as_reading, pairs)), device.rows[part].tolist()
            )
        items_done = max(0, items_done - len(device.times))
        for name, kind in ENTRY_TYPES.items():
            found = [each for each in device.entries if type(each.entry) is kind]
            found.sort(key=lambda each: each.entry.time)
            for start in range(items_done, len(found), ENTRIES_PER_BATCH):
                some = found[start : start + ENTRIES_PER_BATCH]
                sent = [Sent(e.entry, e.own_id, _has_no_id_of_its_own(e)) for e in some]
                yield Batch(device, name, sent, [each.row for each in some])
            items_done = max(0, items_done - len(found))
