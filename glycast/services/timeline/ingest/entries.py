"""What a source can do to meals, doses, activity, sleep and events: tell, revise and withdraw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from glycast.domain.entries import Meal
from glycast.domain.ingest import (
    ACCEPTED,
    DUPLICATE,
    E,
    IngestResult,
    Link,
    Origin,
    Sent,
    Source,
    Unreadable,
    Verdict,
    rejected,
)
from glycast.domain.limits import check_entry
from glycast.domain.stored_entries import Stored
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient
from glycast.services.timeline import link_wording
from glycast.services.timeline.ingest import decisions, linking
from glycast.services.timeline.ingest.batches import first_verdicts
from glycast.services.timeline.ingest.fingerprints import digest, fingerprint_of
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database

# Each slice holds the write lock for tens of milliseconds, and live readings go in between.
ENTRIES_PER_SLICE = 500

_ID_TAKEN = rejected("id: belongs to an entry with other values; correct that one, or use a new id")
_DELETED = rejected("was deleted by the patient; to enter it again, give it a new id")


def add_entries(
    db: Database,
    patient: Patient,
    kind: type[E],
    items: Sequence[Sent[E] | Unreadable],
    source: Source,
) -> IngestResult:
    """If it fails part of the way, sending the batch again completes it."""
    result = IngestResult()
    for start in range(0, len(items), ENTRIES_PER_SLICE):
        with db.write() as connection:
            some = items[start : start + ENTRIES_PER_SLICE]
            part = store_entries(connection, patient, kind, some, source)
        result.accepted += part.accepted
        result.duplicates += part.duplicates
        result.rejected += [replace(one, index=start + one.index) for one in part.rejected]
        result.links += [replace(one, index=start + one.index) for one in part.links]
    return result


def store_entries(
    connection: Connection,
    patient: Patient,
    kind: type[E],
    items: Sequence[Sent[E] | Unreadable],
    source: Source,
    sender: str = "",
    device: str = "",
) -> IngestResult:
    """`sender` is the import's id. `device` is that of the items that name none."""
    latest = latest_allowed(kind, source)
    verdicts = first_verdicts(items, lambda sent: check_entry(sent.entry, latest))
    valid = {
        index: sent
        for index, sent in enumerate(items)
        if verdicts[index] is ACCEPTED and isinstance(sent, Sent)
    }
    if not valid:
        return IngestResult.of(verdicts)
    users.lock(connection, patient.key)
    ledger = Ledger(connection, patient, kind)
    outcomes = admit(ledger, list(valid.values()), Origin(source, sender, device))
    ledger.save()
    links: list[Link] = []
    for index, (verdict, record) in zip(valid, outcomes, strict=True):
        verdicts[index] = verdict
        # A file's links are too many to list, and show on the timeline.
        is_told = record.merged_into or record.has_copies or record.possible_copy_of
        if is_told and source is not Source.IMPORT and not verdict.reason:
            links += link_wording.of_arrival(ledger, patient, index, record)
    return replace(IngestResult.of(verdicts), links=links)


def latest_allowed(kind: type, source: Source) -> Instant:
    # Pump apps announce carbs hours ahead, and do not send them again when the time comes.
    return now() + (DAY if kind is Meal and source is Source.NIGHTSCOUT else 0)


def admit(
    ledger: Ledger[E], items: Sequence[Sent[E]], origin: Origin
) -> list[tuple[Verdict, Stored[E]]]:
    """Gives what became of each item, and the record that holds it."""
    records = [as_stored(sent, origin) for sent in items]
    ledger.load([*(r.id for r in records), *(sent.same_as for sent in items if sent.same_as)])
    ledger.load_around([record.entry for record in records])
    unnamed = any(sent.id is None for sent in items)
    standing = ledger.records.values() if unnamed else ()
    own = {
        (old.device, old.corrected): old
        for old in standing
        if old.source is origin.source and old.sender == origin.sender and not old.deleted
    }
    outcomes: list[tuple[Verdict, Stored[E]]] = []
    arrivals: list[tuple[Sent[E], Stored[E]]] = []
    for sent, new in zip(items, records, strict=True):
        old = ledger.records.get(new.id)
        if sent.id is None and (equal := own.get((new.device, new.entry))):
            outcomes.append((DUPLICATE, equal))
        elif old and not old.is_withdrawn:
            is_same = new.fingerprint == old.fingerprint or new.entry in old.versions
            outcomes.append((_DELETED if old.deleted else DUPLICATE if is_same else _ID_TAKEN, old))
        else:
            new = _revived(ledger, old, new) if old else new
            if not old:
                ledger.add(new)
            if unnamed:
                own[new.device, new.entry] = new
            outcomes.append((ACCEPTED, new))
            arrivals.append((sent, new))
    _link(ledger, arrivals)
    return [
        (_verdict(ledger, record) if verdict is ACCEPTED else verdict, record)
        for verdict, record in outcomes
    ]


def _revived(ledger: Ledger[E], old: Stored[E], new: Stored[E]) -> Stored[E]:
    """A source sends again what it withdrew, and the patient's decisions about it still hold."""
    ledger.touch(old).sender = new.sender
    old.source, old.device, old.fingerprint = new.source, new.device, new.fingerprint
    _say(old, new.entry)
    old.note(first_said=None)
    return old


def _link(ledger: Ledger[E], arrivals: Sequence[tuple[Sent[E], Stored[E]]]) -> None:
    undecided = []
    for sent, new in arrivals:
        named = ledger.head_with(sent.same_as) if sent.same_as else None
        if named and named.is_counted and named is not new:
            decisions.link(ledger, named, new)
        elif not new.deleted:
            undecided.append(new)
            if sent.is_separate:
                new.note(is_separate=True, apart=linking.ids_near(ledger, new))
    may_repeat = {new.id: sent.may_repeat or sent.id is None for sent, new in arrivals}
    if undecided:
        linking.link_arrivals(ledger, undecided, may_repeat)


def _verdict(ledger: Ledger[E], new: Stored[E]) -> Verdict:
    if ledger.head_of(new).deleted:
        return _DELETED
    return DUPLICATE if new.merged_into else ACCEPTED


def revise(ledger: Ledger[E], revised: Mapping[str, E]) -> None:
    """An app has edited these loaded records. What the patient corrected stays corrected."""
    edited = [ledger.records[id_] for id_ in revised if ledger.records[id_].said != revised[id_]]
    for record in edited:
        ledger.touch(record).note(first_said=record.provenance.first_said or record.said)
        _say(record, revised[record.id])
    linking.judge_again(ledger, edited)


def _say(record: Stored[E], entry: E) -> None:
    record.entry = entry
    record.note(said=None)
    try:
        check_entry(record.corrected, record.corrected.time + DAY)
    except ValueError:
        # It has become another kind of thing, to which the corrections do not apply.
        record.note(corrections=None)
    record.show(record.corrected)


def withdraw(ledger: Ledger[E], withdrawn: Sequence[Stored[E]]) -> int:
    """An event that another source told of too goes on counting.

    Gives the number of events that left the timeline.
    """
    by_event: defaultdict[str, list[Stored[E]]] = defaultdict(list)
    for record in withdrawn:
        by_event[record.merged_into or record.id].append(record)
    askers = ledger.asking_about([ledger.records[head_id] for head_id in by_event])
    left = 0
    for head_id, leaving in by_event.items():
        was_counted = ledger.records[head_id].is_counted
        if (heir := ledger.withdraw(leaving)) is None:
            left += was_counted
        elif heir.possible_copy_of:
            askers.append(heir)
    linking.review(ledger, askers)
    return left


def withdraw_entries(
    connection: Connection, patient: Patient, kind: type[E], withdrawn: Sequence[Stored[E]]
) -> int:
    ledger = Ledger(connection, patient, kind)
    ledger.take(withdrawn)
    left = withdraw(ledger, withdrawn)
    ledger.save()
    return left


def as_stored(sent: Sent[E], origin: Origin) -> Stored[E]:
    fingerprint, device = fingerprint_of(sent.entry), sent.device or origin.device
    entry_id = sent.id or (digest((device, fingerprint)) if device else fingerprint)
    if origin.source is Source.IMPORT:
        # Each import has rows of its own, so that undoing one leaves the others whole.
        entry_id = digest((origin.sender, entry_id, *filter(None, [device])))
    record = Stored(sent.entry, entry_id, origin.source, fingerprint)
    record.sender, record.device = origin.sender, device
    return record
