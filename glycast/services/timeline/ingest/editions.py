"""Which form of a meal or dose pump apps are given.

AAPS never changes a record that it holds, but it does take an invalidation. So each change retires
the edition that was given out, and the next one has a new id.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.entries import Meal
from glycast.domain.ingest import Source
from glycast.domain.stored_entries import Stored
from glycast.domain.time import DAY, Instant, now
from glycast.formats.nightscout.shared import dosed_on, edition_of
from glycast.storage.nightscout import retired_treatments
from glycast.storage.timeline.change_sequence import next_stamps

# AAPS downloads nothing older, so undoing an import of years need not retire each of its doses.
_OLDEST_HELD_SECONDS = 100 * DAY


class Change(NamedTuple):
    record: Stored[Any]
    before: Any
    # All records of its event. Empty if it has been removed.
    event: Sequence[Stored[Any]]


def renew(connection: Connection, patient_key: int, changes: Sequence[Change]) -> None:
    retired, unissued, oldest = [], [], now() - _OLDEST_HELD_SECONDS
    for record, before, event in changes:
        # An event that an app has uploaded goes out as that app's own document.
        is_shared = record.is_counted and {s.source is Source.NIGHTSCOUT for s in event} == {False}
        is_outdated = not is_shared or dosed_on(before) != dosed_on(record.entry)
        if record.edition is not None and is_outdated:
            if record.source is not Source.IMPORT or before.time > oldest:
                retired.append(edition_of(record.id, record.edition, before))
            if isinstance(before, Meal) and not record.provenance.shared_time:
                record.note(shared_time=before.time)
            record.edition = None
        if is_shared and record.edition is None:
            unissued.append(record)
    retired_treatments.add(connection, patient_key, retired)
    if unissued:
        [edition] = next_stamps(connection, patient_key, 1)
        for record in unissued:
            record.edition = edition


def shared_time(record: Stored[Any]) -> Instant | None:
    is_shared_meal = record.edition is not None and isinstance(record.entry, Meal)
    return record.entry.time if is_shared_meal else None
