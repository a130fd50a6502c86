"""A person's changes to what is on the timeline, each in a transaction of its own.

`version` is the one that the caller last saw, if it wants to overwrite no later change.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from glycast.domain.errors import InvalidInputError, NotFoundError, OutdatedError
from glycast.domain.ingest import E
from glycast.domain.limits import check_entry
from glycast.domain.sensors import ReadingId
from glycast.domain.stored_entries import Stored
from glycast.domain.users import Patient
from glycast.services.timeline.ingest import decisions, readings
from glycast.services.timeline.ingest.entries import latest_allowed
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database


def correct_reading(
    db: Database, patient: Patient, reading_id: ReadingId, mg_dl: float, version: int | None = None
) -> None:
    with db.write() as connection:
        old = readings.locked_reading(connection, patient, reading_id)
        if old.deleted:
            raise NotFoundError("That reading has been deleted.")
        if old.mg_dl != mg_dl:
            _check_version(old.changed_ms, version)
            readings.correct_reading(connection, patient, old, mg_dl)


def delete_reading(
    db: Database, patient: Patient, reading_id: ReadingId, version: int | None = None
) -> None:
    with db.write() as connection:
        old = readings.locked_reading(connection, patient, reading_id)
        if not old.deleted:
            _check_version(old.changed_ms, version)
        readings.remove_readings(connection, patient, [reading_id])


def correct_entry(
    db: Database,
    patient: Patient,
    kind: type[E],
    entry_id: str,
    corrected: Callable[[E], E],
    version: int | None = None,
) -> list[Stored[E]]:
    """Gives the records of its event, beginning with the one that counts."""
    with _editing(db, patient, kind, [entry_id]) as ledger:
        record = ledger.records[entry_id]
        head = _standing(ledger, record)
        try:
            wanted = corrected(head.entry)
            check_entry(wanted, max(latest_allowed(kind, head.source), head.entry.time))
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
        # A change that is already made succeeds: its sender may only have lost the answer.
        if wanted != head.entry:
            _check_version(head.changed_ms, version)
            decisions.correct(ledger, record, wanted)
    return ledger.event_of(record)


def delete_entry(
    db: Database, patient: Patient, kind: type[E], entry_id: str, version: int | None = None
) -> None:
    with _editing(db, patient, kind, [entry_id]) as ledger:
        head = ledger.head_of(ledger.records[entry_id])
        if not head.deleted:
            _check_version(head.changed_ms, version)
            decisions.delete(ledger, head)


def decide(
    db: Database, patient: Patient, kind: type[E], ids: Sequence[str], are_same: bool
) -> None:
    """Says whether two records are of one event. No later judgement overrules it."""
    with _editing(db, patient, kind, ids) as ledger:
        first, second = (ledger.records[entry_id] for entry_id in ids)
        if first is second:
            raise InvalidInputError("ids: must be two different entries")
        for record in (first, second):
            _standing(ledger, record)
        (decisions.link if are_same else decisions.keep_apart)(ledger, first, second)


@contextmanager
def _editing(
    db: Database, patient: Patient, kind: type[E], ids: Sequence[str]
) -> Iterator[Ledger[E]]:
    with db.write() as connection:
        users.lock(connection, patient.key)
        ledger = Ledger(connection, patient, kind)
        ledger.load(id_ for id_ in ids if "\0" not in id_)
        if any(id_ not in ledger.records or ledger.records[id_].is_withdrawn for id_ in ids):
            raise NotFoundError("There is no such entry.")
        yield ledger
        ledger.save()


def _standing(ledger: Ledger[E], record: Stored[E]) -> Stored[E]:
    head = ledger.head_of(record)
    if head.deleted:
        raise NotFoundError("That entry has been deleted.")
    return head


def _check_version(current: int, seen: int | None) -> None:
    if seen is not None and seen != current:
        raise OutdatedError("If-Match: this has been changed since that version; read it again.")
