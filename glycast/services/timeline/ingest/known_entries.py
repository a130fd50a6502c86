"""Which entries of a batch are new, and which tell of an event that is already counted."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Generic

from glycast.analysis.duplicates import FURTHEST_ECHO_SECONDS, is_echo
from glycast.domain.entries import Dose, DoseKind
from glycast.domain.ingest import ACCEPTED, DUPLICATE, E, Origin, Source, Verdict, rejected
from glycast.services.timeline.ingest.fingerprints import was_corrected
from glycast.storage.timeline.entries import Stored

_ID_TAKEN = rejected("id: belongs to an entry with other values; correct that one, or use a new id")
_DELETED = rejected("was deleted by the patient; to enter it again, give it a new id")


class KnownEntries(Generic[E]):
    """The entries that a batch could repeat, stored or just admitted from it."""

    def __init__(self, stored: Sequence[Stored[E]], origin: Origin) -> None:
        self._by_id = {old.id: old for old in stored}
        self._copies: defaultdict[str | None, list[Stored[E]]] = defaultdict(list)
        for old in self._by_id.values():
            self._copies[old.merged_into].append(old)
        own = [old for old in self._by_id.values() if old.origin == origin]
        self._own_entries = {old.entry for old in own if not old.deleted}
        # An event has at most one entry from each origin.
        self._paired = {old.merged_into or old.id for old in own}
        self._events = sorted(self._copies[None], key=lambda old: old.entry.time)
        self._times = [old.entry.time for old in self._events]
        self._as_first_sent: defaultdict[str, list[Stored[E]]] = defaultdict(list)
        for old in self._by_id.values():
            if event := self._by_id.get(old.merged_into or old.id):
                self._as_first_sent[old.fingerprint].append(event)
        self.admitted: list[Stored[E]] = []
        self.changed: dict[str, Stored[E]] = {}

    def admit(self, new: Stored[E], has_own_id: bool) -> Verdict:
        old = self._by_id.get(new.id)
        if not has_own_id and new.entry in self._own_entries:
            return DUPLICATE
        if old is None:
            return self._add(new)
        if old.deleted:
            return _DELETED
        is_same = new.fingerprint == old.fingerprint or new.entry == old.entry
        return DUPLICATE if is_same else _ID_TAKEN

    def _add(self, new: Stored[E]) -> Verdict:
        self._by_id[new.id] = new
        self._own_entries.add(new.entry)
        self.admitted.append(new)
        event = self._same_event(new)
        if event is None:
            return ACCEPTED
        self._paired.add(event.id)
        if _knows_better(new, event):
            for old in (event, *self._copies[event.id]):
                old.merged_into = new.id
                self.changed[old.id] = old
        else:
            new.merged_into = event.id
            if new.source is Source.NIGHTSCOUT:
                # Clients that were given the event must learn that it now has a document.
                self.changed[event.id] = event
        return _DELETED if event.deleted else DUPLICATE

    def _same_event(self, new: Stored[E]) -> Stored[E] | None:
        for event in self._as_first_sent.get(new.fingerprint, ()):
            # A file must not bring back what the patient has deleted since; a device may.
            if event.id not in self._paired and (new.source is Source.IMPORT or not event.deleted):
                return event
        time = new.entry.time
        first = bisect_left(self._times, time - FURTHEST_ECHO_SECONDS)
        last = bisect_left(self._times, time + FURTHEST_ECHO_SECONDS + 1)
        echoes = [
            old
            for old in self._events[first:last]
            if not (old.deleted or old.id in self._paired)
            and is_echo(new.entry, new.source, old.entry, old.source)
        ]
        return min(echoes, key=lambda old: abs(old.entry.time - time), default=None)


def _knows_better(new: Stored[E], event: Stored[E]) -> bool:
    if event.deleted or not (isinstance(new.entry, Dose) and isinstance(event.entry, Dose)):
        return False
    # A device knows a dose's time and amount better than a memory of them.
    if Source.LOG in (event.source, new.source):
        return event.source is Source.LOG
    names_the_kind = event.entry.kind is DoseKind.UNKNOWN and new.entry.kind is not DoseKind.UNKNOWN
    return names_the_kind and not was_corrected(event)
