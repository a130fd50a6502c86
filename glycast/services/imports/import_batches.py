"""A file that has been read, cut into batches for ingest, and the summary of what they came to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.entries import ActivityEpoch, Dose, Event, Meal, Reading, Sleep
from glycast.domain.ingest import IngestResult, Sent, Source
from glycast.domain.time import format_time
from glycast.domain.users import Patient
from glycast.formats.vendors.options import MOST_REJECTIONS_LISTED
from glycast.services.timeline.ingest.entries import store_entries
from glycast.services.timeline.ingest.readings import store_readings
from glycast.storage.imports.imports import RejectedRow, Summary

if TYPE_CHECKING:
    from glycast.formats.vendors.exports import Export
    from glycast.formats.vendors.findings import FileContents

# Each holds SQLite's write lock for about ten milliseconds.
READINGS_PER_BATCH = 2000
ENTRIES_PER_BATCH = 200
_MOST_NOTES = 20
_SUMMARY_FIELDS: dict[type, str] = {
    Meal: "meals",
    Dose: "doses",
    Event: "events",
    ActivityEpoch: "activity",
    Sleep: "sleep",
}


class Batch(NamedTuple):
    file: "FileContents"
    kind: type
    items: Sequence[Any]
    rows: Sequence[int]


def sender_by_format(export: "Export", import_id: str) -> dict[str, str]:
    """Two vendors' files in one ZIP are two sources, so a dose that both hold counts once."""
    formats = dict.fromkeys(file.format for file in export.files)
    return {name: f"{import_id}.{at}" if at else import_id for at, name in enumerate(formats)}


def item_count(export: "Export") -> int:
    return sum(len(file.times) + len(file.entries) for file in export.files)


def batches(export: "Export", items_done: int) -> Iterator[Batch]:
    """Those after the first `items_done` items. They come in the same order every time."""
    for file in export.files:
        for start in range(items_done, len(file.times), READINGS_PER_BATCH):
            part = slice(start, start + READINGS_PER_BATCH)
            readings = map(Reading, file.times[part].tolist(), file.mg_dl[part].tolist())
            yield Batch(file, Reading, list(readings), file.rows[part].tolist())
        items_done = max(0, items_done - len(file.times))
        for kind in _SUMMARY_FIELDS:
            found = [each for each in file.entries if type(each.entry) is kind]
            found.sort(key=lambda each: each.entry.time)
            for start in range(items_done, len(found), ENTRIES_PER_BATCH):
                some = found[start : start + ENTRIES_PER_BATCH]
                # One document's id is shared by all that it tells of.
                sent = [Sent(e.entry, e.own_id and f"{e.own_id} {e.entry}") for e in some]
                yield Batch(file, kind, sent, [each.row for each in some])
            items_done = max(0, items_done - len(found))


def store(connection: Connection, patient: Patient, batch: Batch, sender: str) -> IngestResult:
    if batch.kind is Reading:
        return store_readings(connection, patient, batch.items, Source.IMPORT, sender)
    return store_entries(connection, patient, batch.kind, batch.items, Source.IMPORT, sender)


def first_summary(export: "Export", timezone: str) -> Summary:
    """All that is known before anything is stored."""
    files = export.files
    ends = [int(time) for file in files if len(file.times) for time in file.times[[0, -1]]]
    ends = ends or [found.entry.time for file in files for found in file.entries]
    rejected = [RejectedRow(file.name, *row) for file in files for row in file.rejected]
    notes = [f"{name} is in no known format, and was not read." for name in export.unread]
    return Summary(
        format=_listed(file.format for file in files) or "",
        rejected=rejected[:MOST_REJECTIONS_LISTED],
        rejected_count=sum(file.rejected_count for file in files),
        left_out=dict(sum((file.left_out for file in files), Counter[str]())),
        notes=[*dict.fromkeys(note for file in files for note in file.notes), *notes][:_MOST_NOTES],
        first=format_time(min(ends)),
        last=format_time(max(ends)),
        unit=_listed(file.unit for file in files),
        date_order=_listed(file.date_order for file in files),
        timezone=timezone if any(file.has_local_times for file in files) else None,
    )


def add_to_summary(summary: Summary, batch: Batch, result: IngestResult) -> None:
    counts = getattr(summary, _SUMMARY_FIELDS.get(batch.kind, "readings"))
    # A file without readings, as from an activity watch, must not read as "0 accepted".
    is_headline = batch.kind is Reading or summary.unit is None
    for tally in (counts, summary) if is_headline else (counts,):
        tally.accepted += result.accepted
        tally.duplicates += result.duplicates
    summary.rejected_count += len(result.rejected)
    for rejection in result.rejected[: MOST_REJECTIONS_LISTED - len(summary.rejected)]:
        row = batch.rows[rejection.index]
        summary.rejected.append(RejectedRow(batch.file.name, row, rejection.reason))


def _listed(names: Iterable[str | None]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, names))) or None
