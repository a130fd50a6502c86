"""One transaction's records of one type of entry, grouped into events."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Generic

from sqlalchemy import Connection

from glycast.analysis.counted_values import counted_values
from glycast.analysis.likeness import reach_seconds
from glycast.domain.entries import Dose, Meal
from glycast.domain.ingest import WITHDRAWN, E
from glycast.domain.stored_entries import Stored
from glycast.domain.time import MINUTE, now
from glycast.domain.users import Patient
from glycast.services.forecasts.queueing import entries_changed
from glycast.services.timeline.ingest import editions
from glycast.services.timeline.ingest.batches import spans
from glycast.storage.accounts import users
from glycast.storage.timeline.entries import table_of

# No real diary is this dense. The bound keeps a flood at one time from slowing later writes.
_MOST_RECORDS_AT_ONCE, _SECONDS_PER_RECORD = 500, 5
# Reading through a shorter gap costs less than another query.
_WORTH_A_QUERY_SECONDS = 10 * MINUTE


class Ledger(Generic[E]):
    """An event is always loaded whole. Nothing is written until `save`, which needs the lock."""

    def __init__(self, connection: Connection, patient: Patient, kind: type[E]) -> None:
        self._connection, self._patient = connection, patient
        self._table = table_of(kind)
        self.records: dict[str, Stored[E]] = {}
        self._copies: defaultdict[str, list[Stored[E]]] = defaultdict(list)
        self._new: set[str] = set()
        # Each changed record, with the entry that it had.
        self._changed: dict[str, tuple[Stored[E], E]] = {}
        # The records that have gone, each with the one that took its place.
        self._heirs: dict[str, Stored[E] | None] = {}

    def load(self, ids: Iterable[str]) -> None:
        wanted = {id_ for id_ in ids if id_ not in self.records}
        self.take(self._table.stored_with_ids(self._connection, self._patient.key, wanted))

    def load_around(self, entries: Collection[E]) -> None:
        margin = max(map(reach_seconds, entries), default=0)
        times = sorted(entry.time for entry in entries)
        found: list[Stored[E]] = []
        for part in spans(times, max(margin, _WORTH_A_QUERY_SECONDS)):
            start, end = times[part.start] - margin, times[part.stop - 1] + margin + 1
            most = _MOST_RECORDS_AT_ONCE + (end - start) // _SECONDS_PER_RECORD
            most += 4 * (part.stop - part.start)
            found += self._table.stored_near(self._connection, self._patient.key, start, end, most)
        self.take(found)

    def asking_about(self, records: Collection[Stored[E]]) -> list[Stored[E]]:
        """The heads that are marked as a possible copy of one of these."""
        ids = {record.id for record in records}
        self.take(self._table.possible_copies_of(self._connection, self._patient.key, ids))
        return [r for r in self.records.values() if r.possible_copy_of in ids] if ids else []

    def take(self, found: Sequence[Stored[E]]) -> None:
        fresh = {r.id: r for r in found if r.id not in self.records and r.id not in self._heirs}
        self.records |= fresh
        for record in fresh.values():
            if record.merged_into:
                self._copies[record.merged_into].append(record)
        if heads := {r.id for r in fresh.values() if r.has_copies}:
            self.take(self._table.copies_of(self._connection, self._patient.key, heads))
        if heads := {r.merged_into for r in fresh.values() if r.merged_into} - self.records.keys():
            self.load(heads)
            # A retention can take a head minutes before its copies, which then count no more.
            for missing in heads - self.records.keys():
                for record in self._copies.pop(missing, ()):
                    record.merged_into, record.deleted = None, True

    def head_of(self, record: Stored[E]) -> Stored[E]:
        return self.records[record.merged_into] if record.merged_into else record

    def head_with(self, entry_id: str) -> Stored[E] | None:
        """Of the event that a loaded record is of, or was until it was withdrawn just now."""
        if entry_id in self.records:
            return self.head_of(self.records[entry_id])
        heir = self._heirs.get(entry_id)
        return heir and self.head_with(heir.id)

    def event_of(self, record: Stored[E], most: int | None = None) -> list[Stored[E]]:
        """Its head comes first."""
        head = self.head_of(record)
        return [head, *self._copies[head.id][:most]] if head.has_copies else [head]

    def add(self, record: Stored[E]) -> None:
        self.records[record.id] = record
        self._new.add(record.id)
        self.touch(record)

    def touch(self, record: Stored[E]) -> Stored[E]:
        """Call it before changing a record."""
        if record.id not in self._changed:
            self._changed[record.id] = record, record.entry
        return record

    def join(self, head: Stored[E], other: Stored[E]) -> None:
        """Moves the records of the other event into this one, which must then be settled."""
        self.touch(head).has_copies = True
        for record in self.event_of(other):
            self.touch(record).merged_into = head.id
            record.has_copies, record.possible_copy_of = False, None
            record.show(record.corrected)
            self._copies[head.id].append(record)
        self._copies.pop(other.id, None)

    def split(self, leaving: Sequence[Stored[E]]) -> Stored[E]:
        """Makes some of an event's records an event of their own, and gives its head."""
        staying = [record for record in self.event_of(leaving[0]) if record not in leaving]
        self._regroup(staying)
        return self._regroup(leaving)

    def _regroup(self, records: Sequence[Stored[E]]) -> Stored[E]:
        head = self.touch(records[0])
        for record in records:
            self._copies.pop(record.id, None)
        head.merged_into, head.has_copies = None, len(records) > 1
        if not head.has_copies:
            head.note(is_linked_by_hand=False)
        for record in records[1:]:
            self.touch(record).merged_into = head.id
            record.has_copies = False
        self._copies[head.id] = list(records[1:])
        head.show(counted_values(records))
        return head

    def settle(self, record: Stored[E]) -> Stored[E]:
        """Works out what counts for its event, and gives the head."""
        event = self.event_of(record)
        head = self.touch(event[0])
        if withdrawn := [one for one in event if one.is_withdrawn]:
            return self.withdraw(withdrawn) or head
        for copy in event[1:]:
            if copy.deleted != head.deleted or copy.entry != copy.corrected:
                self.touch(copy).deleted = head.deleted
                copy.show(copy.corrected)
        head.show(counted_values(event))
        return head

    def withdraw(self, leaving: Sequence[Stored[E]]) -> Stored[E] | None:
        """Removes records of one event, and gives its head if any other source has told of it."""
        event = self.event_of(leaving[0])
        head, gone = event[0], {record.id for record in leaving}
        staying = [record for record in event if record.id not in gone]
        # With nobody left to carry the patient's decisions, one record stays behind for them.
        is_decided = head.deleted or any(record.corrections for record in event)
        heir = self.touch(staying[0]) if staying else head if is_decided else None
        for record in leaving:
            self.touch(record)
            if record is not heir:
                self._heirs[record.id] = heir
                self._copies.pop(record.id, None)
                del self.records[record.id]
                if heir:
                    _hand_over(record, heir)
        if heir is None:
            return None
        heir.deleted, heir.possible_copy_of = head.deleted, head.possible_copy_of
        if not staying:
            heir.sender, heir.possible_copy_of = WITHDRAWN, None
        self._regroup(staying or [heir])
        return heir if staying else None

    def save(self) -> None:
        if not self._changed:
            return
        table, key, connection = self._table, self._patient.key, self._connection
        changes = [
            editions.Change(record, before, self.event_of(record) if id_ in self.records else [])
            for id_, (record, before) in self._changed.items()
        ]
        if table.entry_type in (Meal, Dose):
            editions.renew(connection, key, changes)
            news = (entry for change in changes for entry in (change.before, change.record.entry))
            entries_changed(connection, key, news)
            users.note_new_data(connection, key, now())
        kept = [change.record for change in changes if change.event]
        table.remove(connection, key, self._heirs.keys() - self._new)
        table.insert(connection, key, [record for record in kept if record.id in self._new])
        table.replace(connection, key, [record for record in kept if record.id not in self._new])
        self._changed, self._new, self._heirs = {}, set(), {}


def _hand_over(record: Stored[E], heir: Stored[E]) -> None:
    """The patient's decisions were about the event, whoever told of it."""
    old, own = record.provenance, heir.provenance
    if record.deleted and not record.is_by_person:
        # So that the device's record stays deleted, should it be sent again.
        heir.note(first_said=own.first_said or record.said)
    heir.note(
        corrections={**record.corrections, **heir.corrections} or None,
        apart=tuple(dict.fromkeys(own.apart + old.apart)),
        shared_time=own.shared_time or old.shared_time or (editions.shared_time(record)),
    )
