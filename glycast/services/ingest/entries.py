"""Storing, correcting and deleting meals, doses, activity, sleep and events."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Generic

from sqlalchemy import Connection

from glycast.analysis.duplicates import FURTHEST_ECHO_SECONDS, is_echo
from glycast.domain.entries import Dose, Meal
from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.ingest import E, IngestResult, Sent, Source, Unreadable
from glycast.domain.limits import check_entry
from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.services.ingest.batches import spans_around, valid_items
from glycast.storage import users
from glycast.storage.database import Database
from glycast.storage.entries import Stored, table_of

_ID_TAKEN = "id: belongs to an entry with other values; correct that one, or use a new id"
_DELETED = "was deleted by the patient; to enter it again, give it a new id"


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
) -> IngestResult:
    result, arrival, table = IngestResult(), now(), table_of(kind)
    valid = valid_items(items, lambda sent: check_entry(sent.entry, arrival), result)
    if not valid:
        return result
    users.lock(connection, patient.key)
    arrivals = [(index, sent, _as_stored(sent, source)) for index, sent in valid]
    stored = table.stored_with_ids(connection, patient.key, {new.id for _, _, new in arrivals})
    for span in spans_around((sent.entry.time for _, sent in valid), 2 * FURTHEST_ECHO_SECONDS):
        stored += table.stored_between(connection, patient.key, *span)
    known = _Known(stored, source)
    admitted = [new for index, sent, new in arrivals if known.admit(index, sent, new, result)]
    result.rejected.sort(key=lambda rejection: rejection.index)
    if admitted:
        table.insert(connection, patient.key, admitted)
        _note_change(connection, patient, kind)
    for merged in known.newly_merged:
        table.replace(connection, patient.key, merged)
    return result


def correct_entry(
    db: Database, patient: Patient, kind: type[E], entry_id: str, corrected: Callable[[E], E]
) -> Stored[E]:
    with db.write() as connection:
        stored = _locked(connection, patient, kind, entry_id)
        if stored.deleted:
            raise NotFoundError("That entry has been deleted.")
        try:
            stored.entry = corrected(stored.entry)
            check_entry(stored.entry, now())
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
        table_of(kind).replace(connection, patient.key, stored)
        _note_change(connection, patient, kind)
    return stored


def delete_entry(db: Database, patient: Patient, kind: type[E], entry_id: str) -> None:
    with db.write() as connection:
        stored = _locked(connection, patient, kind, entry_id)
        stored.deleted = True
        table_of(kind).replace(connection, patient.key, stored)
        _note_change(connection, patient, kind)


def _locked(connection: Connection, patient: Patient, kind: type[E], entry_id: str) -> Stored[E]:
    """The entry that counts for this id, which is another one if the two were merged."""
    users.lock(connection, patient.key)
    found = table_of(kind).stored_with_ids(connection, patient.key, [entry_id])
    if not found:
        raise NotFoundError("There is no such entry.")
    merged_into = found[0].merged_into
    return _locked(connection, patient, kind, merged_into) if merged_into else found[0]


def _note_change(connection: Connection, patient: Patient, kind: type) -> None:
    if kind in (Meal, Dose):
        users.note_new_data(connection, patient.key, now())


def _as_stored(sent: Sent[E], source: Source) -> Stored[E]:
    # Unset fields are left out, so that adding a field to an entry keeps old fingerprints.
    values = [(name, getattr(sent.entry, name)) for name in sent.entry.__slots__]
    said = [
        (name, str(value) if isinstance(value, str) else float(value))
        for name, value in values
        if value is not None
    ]
    fingerprint = hashlib.blake2b(ascii(said).encode(), digest_size=12).hexdigest()
    return Stored(sent.entry, sent.id or fingerprint, source, fingerprint)


class _Known(Generic[E]):
    """The entries that a batch could repeat, stored or just admitted from it."""

    def __init__(self, stored: Sequence[Stored[E]], source: Source) -> None:
        self._by_id = {old.id: old for old in stored}
        self._counted = {old.entry for old in stored if not old.deleted}
        # An entry is paired with at most one from each other source.
        paired = {old.merged_into for old in stored if old.source is source}
        self._unpaired = sorted(
            (
                old
                for old in self._by_id.values()
                if old.source is not source
                and not (old.deleted or old.merged_into or old.id in paired)
            ),
            key=lambda old: old.entry.time,
        )
        self.newly_merged: list[Stored[E]] = []

    def admit(self, index: int, sent: Sent[E], new: Stored[E], result: IngestResult) -> bool:
        old = self._by_id.get(new.id)
        if sent.id is None and new.entry in self._counted:
            result.duplicates += 1
        elif old is None:
            self._by_id[new.id] = new
            self._counted.add(new.entry)
            self._merge_with_echo(new)
            result.duplicates += new.merged_into is not None
            result.accepted += new.merged_into is None
            return True
        elif old.deleted:
            result.reject(index, _DELETED)
        elif new.fingerprint == old.fingerprint or new.entry == old.entry:
            result.duplicates += 1
        else:
            result.reject(index, _ID_TAKEN)
        return False

    def _merge_with_echo(self, new: Stored[E]) -> None:
        time = new.entry.time
        first, last = (
            bisect_left(self._unpaired, bound, key=lambda old: old.entry.time)
            for bound in (time - FURTHEST_ECHO_SECONDS, time + FURTHEST_ECHO_SECONDS + 1)
        )
        near = self._unpaired[first:last]
        echoes = [old for old in near if is_echo(new.entry, new.source, old.entry, old.source)]
        if not echoes:
            return
        old = min(echoes, key=lambda old: abs(old.entry.time - time))
        del self._unpaired[first + near.index(old)]
        # A device knows the time and amount better than a memory of them.
        if old.source is Source.LOG:
            old.merged_into = new.id
            self.newly_merged.append(old)
        else:
            new.merged_into = old.id
