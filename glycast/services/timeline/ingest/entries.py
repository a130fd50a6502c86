"""Storing, correcting and deleting meals, doses, activity, sleep and events."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from glycast.analysis.duplicates import FURTHEST_ECHO_SECONDS
from glycast.domain.entries import Dose, Meal
from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.ingest import ACCEPTED, E, IngestResult, Origin, Sent, Source, Unreadable
from glycast.domain.limits import check_entry
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient
from glycast.services.forecasts.queueing import entries_changed
from glycast.services.timeline.ingest.batches import first_verdicts, spans
from glycast.services.timeline.ingest.fingerprints import digest, fingerprint_of, was_corrected
from glycast.services.timeline.ingest.known_entries import KnownEntries
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.timeline.entries import Stored, table_of


def add_entries(
    db: Database,
    patient: Patient,
    kind: type[E],
    items: Sequence[Sent[E] | Unreadable],
    source: Source,
) -> IngestResult:
    with db.write() as connection:
        return store_entries(connection, patient, kind, items, source)


def store_entries(
    connection: Connection,
    patient: Patient,
    kind: type[E],
    items: Sequence[Sent[E] | Unreadable],
    source: Source,
    sender: str = "",
    device: str = "",
) -> IngestResult:
    """`sender` is the import's id, or the name of the app that uploads."""
    table, origin, latest = table_of(kind), Origin(source, sender), latest_allowed(kind, source)
    verdicts = first_verdicts(items, lambda sent: check_entry(sent.entry, latest))
    arrivals = [
        (index, sent, _as_stored(sent, origin))
        for index, sent in enumerate(items)
        if verdicts[index] is ACCEPTED and isinstance(sent, Sent)
    ]
    if not arrivals:
        return IngestResult.of(verdicts)
    users.lock(connection, patient.key)
    stored = table.stored_with_ids(connection, patient.key, {new.id for _, _, new in arrivals})
    times, margin = sorted(new.entry.time for _, _, new in arrivals), 2 * FURTHEST_ECHO_SECONDS
    for part in spans(times, margin):
        span = times[part.start] - margin, times[part.stop - 1] + margin + 1
        stored += table.stored_between(connection, patient.key, *span)
    known = KnownEntries(stored, origin)
    for index, sent, new in arrivals:
        verdicts[index] = known.admit(new, has_own_id=sent.id is not None)
    if known.admitted:
        table.insert(connection, patient.key, known.admitted)
    if known.changed:
        table.replace(connection, patient.key, *known.changed.values())
    if ACCEPTED in verdicts or known.changed:
        _note_change(connection, patient, kind, [new.entry for new in known.admitted])
    return IngestResult.of(verdicts)


def latest_allowed(kind: type, source: Source) -> Instant:
    # Pump apps announce carbs hours ahead, and do not send them again when the time comes.
    return now() + (DAY if kind is Meal and source is Source.NIGHTSCOUT else 0)


def withdraw_entries(
    connection: Connection, patient: Patient, kind: type[E], withdrawn: Sequence[Stored[E]]
) -> int:
    """Take back what one origin said. An event that another origin told of too goes on counting.

    Gives the number of events that left the timeline.
    """
    if not withdrawn:
        return 0
    table, ids = table_of(kind), {stored.id for stored in withdrawn}
    copies: defaultdict[str | None, list[Stored[E]]] = defaultdict(list)
    for copy in table.copies_of(connection, patient.key, ids):
        if copy.id not in ids:
            copies[copy.merged_into].append(copy)
    changed = [new for old in withdrawn for new in _with_heir(old, copies.get(old.id, []))]
    table.remove(connection, patient.key, ids)
    if changed:
        table.replace(connection, patient.key, *changed)
    _note_change(connection, patient, kind, [old.entry for old in withdrawn])
    return sum(not (old.deleted or old.merged_into or old.id in copies) for old in withdrawn)


def _with_heir(old: Stored[E], copies: list[Stored[E]]) -> list[Stored[E]]:
    if not copies:
        return []
    heir = min(copies, key=lambda copy: (copy.source is Source.LOG, copy.changed_ms))
    for copy in copies:
        copy.merged_into = None if copy is heir else heir.id
    # The patient's correction or deletion was of the event, whoever told of it.
    heir.deleted = old.deleted
    if was_corrected(old):
        heir.entry = old.entry
    return copies


def correct_entry(
    db: Database, patient: Patient, kind: type[E], entry_id: str, corrected: Callable[[E], E]
) -> Stored[E]:
    with db.write() as connection:
        stored = _locked(connection, patient, kind, entry_id)
        if stored.deleted:
            raise NotFoundError("That entry has been deleted.")
        before = stored.entry
        try:
            stored.entry = corrected(stored.entry)
            check_entry(stored.entry, latest_allowed(kind, stored.source))
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
        table_of(kind).replace(connection, patient.key, stored)
        _note_change(connection, patient, kind, [before, stored.entry])
    return stored


def delete_entry(db: Database, patient: Patient, kind: type[E], entry_id: str) -> None:
    with db.write() as connection:
        stored = _locked(connection, patient, kind, entry_id)
        stored.deleted = True
        table_of(kind).replace(connection, patient.key, stored)
        _note_change(connection, patient, kind, [stored.entry])


def _locked(connection: Connection, patient: Patient, kind: type[E], entry_id: str) -> Stored[E]:
    """The entry that counts for this id, which is another one if the two were merged."""
    users.lock(connection, patient.key)
    found = table_of(kind).stored_with_ids(connection, patient.key, [entry_id])
    if not found:
        raise NotFoundError("There is no such entry.")
    merged_into = found[0].merged_into
    return _locked(connection, patient, kind, merged_into) if merged_into else found[0]


def _note_change(connection: Connection, patient: Patient, kind: type[E], changed: list[E]) -> None:
    if kind in (Meal, Dose):
        entries_changed(connection, patient.key, changed)
        users.note_new_data(connection, patient.key, now())


def _as_stored(sent: Sent[E], origin: Origin) -> Stored[E]:
    fingerprint = fingerprint_of(sent.entry)
    entry_id = sent.id or fingerprint
    if origin.source is Source.IMPORT:
        # Each import has rows of its own, so that undoing one leaves the others whole.
        entry_id = digest((origin.sender, entry_id))
    return Stored(sent.entry, entry_id, origin.source, fingerprint, sender=origin.sender)
