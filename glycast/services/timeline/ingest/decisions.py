"""What a patient can do to an event: correct it, delete it, and say what is a copy of it."""

from typing import Any

from glycast.analysis import likeness
from glycast.domain.errors import InvalidInputError
from glycast.domain.ingest import E
from glycast.domain.stored_entries import Stored
from glycast.services.timeline.ingest import linking
from glycast.services.timeline.ingest.ledger import Ledger


def correct(ledger: Ledger[E], record: Stored[E], wanted: E) -> None:
    """Only the fields that differ from what counts now become corrections."""
    counted = ledger.head_of(record).entry
    changes: dict[str, Any] = {
        name: getattr(wanted, name)
        for name in wanted.__slots__
        if getattr(wanted, name) != getattr(counted, name)
    }
    for other in ledger.event_of(record):
        kept = {name: value for name, value in other.corrections.items() if name not in changes}
        corrections = kept | changes if other is record else kept
        if corrections != other.corrections:
            ledger.touch(other).note(corrections=corrections or None)
    linking.judge_again(ledger, [record])


def delete(ledger: Ledger[E], head: Stored[E]) -> None:
    ledger.touch(head).deleted = True
    head.possible_copy_of = None
    ledger.settle(head)
    linking.review(ledger, ledger.asking_about([head]))


def link(ledger: Ledger[E], first: Stored[E], second: Stored[E]) -> None:
    head, other = ledger.head_of(first), ledger.head_of(second)
    if not likeness.can_be_one(head.entry, other.entry):
        raise InvalidInputError("ids: these entries are of different kinds, so they cannot be one")
    if head is not other:
        ledger.join(head, other)
    event = ledger.event_of(head)
    ids = {record.id for record in event}
    for record in event:
        apart = tuple(id_ for id_ in record.provenance.apart if id_ not in ids)
        by_hand = record.provenance.is_linked_by_hand or record in (first, second)
        ledger.touch(record).note(apart=apart, is_unsure=False, is_linked_by_hand=by_hand)
    ledger.settle(head)
    linking.review(ledger, [head, *ledger.asking_about(event)])


def keep_apart(ledger: Ledger[E], first: Stored[E], second: Stored[E]) -> None:
    if ledger.head_of(first) is ledger.head_of(second):
        event = ledger.event_of(first)
        sides = [
            [r for r in event if _sides_with(r, first, second) is side] for side in (True, False)
        ]
        parted = ledger.split(next(side for side in sides if event[0] not in side))
        parted.note(is_unsure=False)
    events = ledger.event_of(first), ledger.event_of(second)
    for own, others in (events, events[::-1]):
        for record in own:
            apart = dict.fromkeys((*record.provenance.apart, others[0].id))
            ledger.touch(record).note(apart=tuple(apart))
        if own[0].possible_copy_of == others[0].id:
            own[0].possible_copy_of = None
            own[0].note(is_unsure=False)
    heads = [event[0] for event in events]
    linking.review(ledger, [*heads, *ledger.asking_about(heads)])


def _sides_with(record: Stored[E], first: Stored[E], second: Stored[E]) -> bool:
    """Whether a record of an event that is being split is more like the first than the second."""

    def closeness(other: Stored[E]) -> tuple[bool, ...]:
        is_alike = likeness.are_recorded_alike(record, other)
        return record is other, record.is_by_person == other.is_by_person, is_alike

    return closeness(first) >= closeness(second)
