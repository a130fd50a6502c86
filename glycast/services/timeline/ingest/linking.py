"""Deciding which records in a ledger are of one event."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, Generic, NamedTuple

from glycast.analysis import likeness
from glycast.analysis.likeness import Likeness
from glycast.domain.ingest import E, Origin, Source
from glycast.domain.stored_entries import Stored
from glycast.domain.time import Instant
from glycast.services.timeline.ingest.ledger import Ledger

# These bound the work for each record, whatever is stored at its time.
_NEAREST, _MOST_COPIES_COMPARED = 6, 12


class Match(NamedTuple):
    likeness: Likeness
    # Two devices that agree are surer than a person and a device.
    is_of_devices: bool
    nearness: int
    record: Stored[Any]


class _Neighbours(Generic[E]):
    """Finds the records that may be of an event, without looking at each."""

    def __init__(self, records: Iterable[Stored[E]]) -> None:
        self._timed: defaultdict[int, dict[Origin, list[tuple[Instant, Stored[E]]]]]
        self._timed = defaultdict(dict)
        self._equal: defaultdict[str, list[Stored[E]]] = defaultdict(list)
        for record in records:
            self._equal[record.fingerprint].append(record)
            by_origin = self._timed[likeness.reach_seconds(record.entry)]
            timed = by_origin.setdefault(record.origin, [])
            timed += [(time, record) for time in _times(record)]
        for by_origin in self._timed.values():
            for timed in by_origin.values():
                timed.sort(key=itemgetter(0))

    def within_reach(self, records: Sequence[Stored[E]]) -> Sequence[Stored[E]]:
        """Leaves out those that are far from all, as most of a backfill is."""
        times = [
            timed[end][0] for by in self._timed.values() for timed in by.values() for end in (0, -1)
        ]
        if not times:
            return []
        first, last = min(times), max(times)
        return [
            record
            for record in records
            if first - (reach := likeness.reach_seconds(record.entry))
            <= record.said.time
            <= last + reach
        ]

    def near(self, record: Stored[E], own_seconds: int) -> Iterator[Stored[E]]:
        """`own_seconds` is how far to look among the records of its own device."""
        reach, own = likeness.reach_seconds(record.entry), record.origin
        for origin, timed in self._timed[reach].items():
            is_own_device = origin == own and not record.is_by_person
            if is_own_device and not own_seconds:
                continue
            seconds = own_seconds if is_own_device else reach
            for time in _times(record):
                at = bisect_left(timed, time, key=itemgetter(0))
                for other_time, other in timed[max(at - _NEAREST, 0) : at + _NEAREST]:
                    if abs(other_time - time) <= seconds:
                        yield other
        # In a crowd at one time, a device's exact copy may not be among the nearest.
        if not record.is_by_person:
            yield from islice(self._equal.get(record.fingerprint, ()), _NEAREST)


def _times(record: Stored[E]) -> set[Instant]:
    return {entry.time for entry in record.versions}


def link_arrivals(
    ledger: Ledger[E], arrivals: Sequence[Stored[E]], may_repeat: Mapping[str, bool]
) -> None:
    """They have one sender, and are in the ledger with all that is near them."""
    ids = {record.id for record in arrivals}
    older = _Neighbours(record for record in ledger.records.values() if record.id not in ids)
    of_devices = [record for record in arrivals if not record.is_by_person]
    within = {r.id: likeness.repeat_seconds(r.entry, may_repeat[r.id]) for r in of_devices}
    joined = _link_best_first(ledger, older.within_reach(arrivals), older, within)
    # One file or upload can hold an event twice, or from two devices.
    if len({record.device for record in of_devices}) > 1:
        rest = of_devices
    else:
        rest = [record for record in of_devices if within[record.id]]
    if len(rest) > 1:
        joined += _link_best_first(ledger, rest, _Neighbours(rest), within, only_earlier=True)
    events = {head.id: head for head in map(ledger.head_of, joined)}
    heads = [ledger.settle(head) for head in events.values()]
    asked = [head for head in heads if head.possible_copy_of]
    review(ledger, asked + ledger.asking_about(events.values()))


def _link_best_first(
    ledger: Ledger[E],
    arrivals: Sequence[Stored[E]],
    neighbours: _Neighbours[E],
    within: Mapping[str, int],
    only_earlier: bool = False,
) -> list[Stored[E]]:
    """Gives those that were linked. The surest pairs go first, so that none is taken by a worse."""
    found = [
        (match, new)
        for new in arrivals
        if not new.merged_into
        for seconds in [within.get(new.id, 0)]
        for match in _matches(ledger, new, neighbours.near(new, seconds), seconds)
        if not only_earlier or _order(match.record) < _order(new)
    ]
    found.sort(key=lambda pair: pair[0][:3], reverse=True)
    joined = []
    for match, new in found:
        head = ledger.head_of(match.record)
        if new.merged_into or head is new:
            continue
        # The event may have gained a record meanwhile that rules this one out.
        alike = match.likeness
        if head.has_copies:
            alike = _compare(ledger, new, head, within.get(new.id, 0))
        if alike >= Likeness.LIKELY:
            _link(ledger, head, new, alike)
            joined.append(new)
        elif alike and not new.possible_copy_of:
            new.possible_copy_of = head.id
    return joined


def _order(record: Stored[E]) -> tuple[Instant, str]:
    return record.entry.time, record.id


def _matches(
    ledger: Ledger[E], new: Stored[E], near: Iterable[Stored[E]], repeats_within: int | None
) -> Iterator[Match]:
    seen = {new.id}
    for other in near:
        head = ledger.head_of(other)
        if head.id not in seen:
            seen.add(head.id)
            if alike := _compare(ledger, new, head, repeats_within):
                event = ledger.event_of(head, _MOST_COPIES_COMPARED)
                of_devices = not (new.is_by_person or all(one.is_by_person for one in event))
                nearness = -min(abs(one.said.time - new.entry.time) for one in event)
                yield Match(alike, of_devices, nearness, head)


def _compare(
    ledger: Ledger[E], new: Stored[E], head: Stored[E], repeats_within: int | None
) -> Likeness:
    event = ledger.event_of(head, _MOST_COPIES_COMPARED)
    alike = likeness.of_events(ledger.event_of(new, _MOST_COPIES_COMPARED), event, repeats_within)
    if head.is_counted:
        return alike
    # What was deleted or withdrawn takes in only a sure copy, as it arrives. A pump is a witness
    # of its own against a person's entry, which may have been deleted because the pump has it.
    if not alike or repeats_within is None or new.is_by_person:
        return Likeness.DIFFERENT
    is_file = new.source is Source.IMPORT
    told = (old for old in event if is_file or not old.is_by_person or old.provenance.first_said)
    is_copy = any(old.origin == new.origin or likeness.are_recorded_alike(new, old) for old in told)
    return Likeness.SAME if is_copy else Likeness.DIFFERENT


def _link(ledger: Ledger[E], head: Stored[E], other: Stored[E], alike: Likeness) -> None:
    ledger.touch(other).note(is_unsure=alike is Likeness.LIKELY)
    ledger.join(head, other)


def best_match(ledger: Ledger[E], record: Stored[E]) -> Match | None:
    """For a person's entry that is not stored yet."""
    ledger.load_around([record.entry])
    near = _Neighbours(ledger.records.values()).near(record, 0)
    return max(_matches(ledger, record, near, 0), key=itemgetter(0, 1, 2), default=None)


def review(ledger: Ledger[E], records: Sequence[Stored[E]]) -> None:
    """Judges these records' events afresh against the others, after something has changed."""
    if not records:
        return
    ledger.load_around([entry for record in records for entry in record.versions])
    ledger.load(record.possible_copy_of for record in records if record.possible_copy_of)
    neighbours, absorbed = _Neighbours(ledger.records.values()), []
    for record in records:
        if head := ledger.head_with(record.id):
            absorbed += _review(ledger, head, neighbours)
    review(ledger, ledger.asking_about(absorbed))


def _review(ledger: Ledger[E], head: Stored[E], neighbours: _Neighbours[E]) -> list[Stored[E]]:
    """Gives the heads that it took in."""
    absorbed: list[Stored[E]] = []
    question = None
    while head.is_counted:
        event = ledger.event_of(head, _MOST_COPIES_COMPARED)
        near = (other for record in event for other in neighbours.near(record, 0))
        matches = sorted(_matches(ledger, head, near, None), key=itemgetter(0, 1, 2), reverse=True)
        if not matches or matches[0].likeness < Likeness.LIKELY:
            unasked = (m.record for m in matches if m.record.possible_copy_of != head.id)
            question = _broken_link(ledger, head) or next(unasked, None)
            break
        absorbed.append(matches[0].record)
        _link(ledger, head, matches[0].record, matches[0].likeness)
        ledger.settle(head)
    twin_id = question.id if question else None
    if twin_id != head.possible_copy_of:
        if not _broken_link(ledger, head):
            head.note(is_unsure=False)
        ledger.touch(head).possible_copy_of = twin_id
    return absorbed


def _broken_link(ledger: Ledger[E], head: Stored[E]) -> Stored[E] | None:
    """The event from which an edit parted this one. That is asked about until it is answered."""
    if not (head.provenance.is_unsure and head.possible_copy_of):
        return None
    other = ledger.head_with(head.possible_copy_of)
    return other if other and other.is_counted and other is not head else None


def judge_again(ledger: Ledger[E], edited: Sequence[Stored[E]]) -> None:
    """For records whose values have changed."""
    parted = []
    for record in edited:
        event = ledger.event_of(record)
        devices = [one for one in event if not one.is_by_person]
        if devices and not any(one.provenance.is_linked_by_hand for one in event):
            for person in (one for one in event if one.is_by_person):
                parted += _loosen(ledger, record, person, devices)
        ledger.settle(record)
    heads = [ledger.head_of(record) for record in edited]
    review(ledger, [*heads, *parted, *ledger.asking_about(heads)])


def _loosen(
    ledger: Ledger[E], edited: Stored[E], person: Stored[E], devices: Sequence[Stored[E]]
) -> list[Stored[E]]:
    """A small edit only casts doubt on a link: breaking it would double the dose."""
    # What was done to one device's record was done to all of theirs.
    alike = max(likeness.of_edited(person, one) for one in ([edited], devices)[edited is person])
    head = ledger.head_of(person)
    leaving = devices if person is head else [person]
    if alike:
        ledger.touch(leaving[0]).note(is_unsure=alike < Likeness.SAME)
        return []
    parted = ledger.split(leaving)
    parted.note(is_unsure=True)
    parted.possible_copy_of = head.id
    return [parted]


def ids_near(ledger: Ledger[E], record: Stored[E]) -> tuple[str, ...]:
    """Of the records that it could be taken for a copy of."""
    near = _Neighbours(ledger.records.values()).near(record, 0)
    heads = (match.record for match in _matches(ledger, record, near, 0))
    return tuple(one.id for head in heads for one in ledger.event_of(head, _MOST_COPIES_COMPARED))
