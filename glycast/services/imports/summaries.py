"""The summary of an import: how its file was read, and what became of its rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

import numpy as np

from glycast.domain.ingest import IngestResult
from glycast.domain.time import format_time
from glycast.formats.vendors.clock_changes import face
from glycast.formats.vendors.contents import DeviceRows
from glycast.formats.vendors.exports import Export
from glycast.formats.vendors.options import MOST_REJECTIONS_LISTED
from glycast.storage.imports.imports import Import, RejectedRow, Summary

_MOST_NOTES = 20
_MOST_DEVICES_LISTED = 20


def as_read(export: Export) -> Summary:
    """All that does not depend on the zone."""
    files = export.files
    rejected = [RejectedRow(file.name, *row) for file in files for row in sorted(file.rejected)]
    notes = [f"{name} is in no known format, and was not read." for name in export.unread]
    devices = dict.fromkeys(filter(None, (device.device for device in export.devices)))
    return Summary(
        format=_listed(file.format for file in files) or "",
        devices=list(devices)[:_MOST_DEVICES_LISTED],
        rejected=rejected[:MOST_REJECTIONS_LISTED],
        rejected_count=sum(file.rejected_count for file in files),
        left_out=dict(sum((file.left_out for file in files), Counter[str]())),
        notes=[*(note for file in files for note in file.notes), *notes][:_MOST_NOTES],
        unit=_listed(file.unit for file in files),
        date_order=_listed(file.date_order for file in files),
    )


def before_storing(
    record: Import,
    as_written: Sequence[DeviceRows],
    devices: Sequence[DeviceRows],
    notes: list[str],
) -> Summary:
    """`devices` and `notes` are what placing the rows in their zones gave."""
    assert record.as_read
    summary = deepcopy(record.as_read)
    times = [device.times[[0, -1]] for device in devices if len(device.times)]
    times = times or [device.entry_times for device in devices if device.entries]
    if times:
        ends = np.concatenate(times)
        summary.first, summary.last = format_time(int(ends.min())), format_time(int(ends.max()))
    summary.timezone = record.timezone if any(each.is_local for each in as_written) else None
    all_notes = [*_seen_before(record), *notes, *summary.notes]
    summary.notes = list(dict.fromkeys(all_notes))[:_MOST_NOTES]
    return summary


def add(summary: Summary, name: str, file: str, rows: Sequence[int], result: IngestResult) -> None:
    """Counts a batch of the list with that name."""
    counts = getattr(summary, name)
    # A file without readings, as from an activity watch, must not read as "0 accepted".
    is_headline = name == "readings" or summary.unit is None
    for tally in (counts, summary) if is_headline else (counts,):
        tally.accepted += result.accepted
        tally.duplicates += result.duplicates
    summary.rejected_count += len(result.rejected)
    for rejection in result.rejected[: MOST_REJECTIONS_LISTED - len(summary.rejected)]:
        summary.rejected.append(RejectedRow(file, rows[rejection.index], rejection.reason))
    summary.rejected.sort(key=lambda rejected: (rejected.file, rejected.row))


def _seen_before(record: Import) -> Iterator[str]:
    for zone in dict.fromkeys(s.zone for s in record.stretches if s.zone != record.timezone):
        stretches = [stretch for stretch in record.stretches if stretch.zone == zone]
        first, last = min(s.first for s in stretches), max(s.last for s in stretches)
        yield (
            f"The rows from {face(first):%Y-%m-%d %H:%M} to {face(last):%Y-%m-%d %H:%M} are in "
            f"another import too, which has them in {zone} time, and they stay in that. If the "
            f"device kept {record.timezone} time then, move this import to it."
        )


def _listed(names: Iterable[str | None]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, names))) or None
