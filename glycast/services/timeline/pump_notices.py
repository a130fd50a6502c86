"""Where a pump app still holds what the timeline has corrected, which the patient must mend."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection

from glycast.domain.entries import Dose, Meal
from glycast.domain.ingest import Source
from glycast.domain.stored_entries import Stored
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient
from glycast.formats.nightscout.shared import dosed_on
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.services.timeline.link_wording import amount, clock
from glycast.storage.engine.database import Database
from glycast.storage.nightscout import retired_treatments, uploaders
from glycast.storage.timeline import entries

# Trio downloads a day of carbs, and no app doses on anything older.
_MATTERS_SECONDS = DAY


class Notice(NamedTuple):
    # Of the entry, as the app has it.
    time: Instant
    text: str


def recent(db: Database, patient: Patient) -> list[Notice]:
    """Newest first."""
    since = now() - _MATTERS_SECONDS
    with db.read() as connection:
        notices = [
            *_of_own_records(connection, patient, Meal, since),
            *_of_own_records(connection, patient, Dose, since),
            *_of_shared_meals(connection, patient, since),
        ]
    return sorted(set(notices), reverse=True)


def about(db: Database, patient: Patient, event: Sequence[Stored[Any]]) -> list[str]:
    """For an event that has just been corrected."""
    if not isinstance(event[0].entry, Meal | Dose):
        return []
    times = {time for r in event for time in (r.said.time, r.entry.time, r.provenance.shared_time)}
    return [notice.text for notice in recent(db, patient) if notice.time in times]


def _of_own_records(
    connection: Connection, patient: Patient, kind: type[Any], since: Instant
) -> Iterator[Notice]:
    """We never alter an app's own record, since its pump may have delivered it."""
    table, ledger = entries.table_of(kind), Ledger(connection, patient, kind)
    column = table.table.c
    is_decided = column.deleted | column.provenance.contains("corrections")
    ledger.take(table.fetch(connection, patient.key, table.where(column.time >= since, is_decided)))
    for record in ledger.records.values():
        head, said = ledger.head_of(record), record.said
        if record.source is not Source.NIGHTSCOUT or record.is_withdrawn:
            continue
        is_corrected = any(other.corrections for other in ledger.event_of(head))
        if head.deleted or (is_corrected and dosed_on(said) != dosed_on(head.entry)):
            held = f"{amount(said)} at {clock(patient, said.time)}"
            app, verb = record.device or "The app", "Delete" if head.deleted else "Correct"
            yield Notice(said.time, f"{app} still has {held}. {verb} it there too.")


def _of_shared_meals(connection: Connection, patient: Patient, since: Instant) -> Iterator[Notice]:
    if not any(one.share_treatments for one in uploaders.of_patient(connection, patient.key)):
        return
    first_given: dict[str, Meal] = {}
    for time_ms, _, text in retired_treatments.of_ours_since(connection, patient.key, since * 1000):
        document = orjson.loads(text)
        if document.get("carbs"):
            first_given.setdefault(document["_id"], Meal(time_ms // 1000, document["carbs"]))
    for meal in first_given.values():
        held = f"{amount(meal)} at {clock(patient, meal.time)}"
        text = (
            f"Your pump app was sent {held}, and that entry has since been changed, deleted or "
            "linked. AAPS follows by itself. Trio cannot: check its carbs, and mend them there too."
        )
        yield Notice(meal.time, text)
