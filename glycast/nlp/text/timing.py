"""Which of a log's times belongs to which meal or dose."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from glycast.domain.time import Instant
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import norms, word_set
from glycast.nlp.text.stance import DOSING_VERBS, EATING_VERBS, clauses
from glycast.nlp.text.times import Sense, When

_PRESENT = frozenset(["just", "having", "eating", "drinking", "taking", "then"])
_IDLE = word_set("that this it was all both for at breakfast lunch dinner supper snack i had ate")


class Event(NamedTuple):
    start: int
    # Long-acting insulin keeps its own hours, so it shares a time only within its clause.
    is_apart: bool = False


def without_corrected(times: list[When], corrections: list[Span]) -> list[When]:
    """In "ten minutes ago, wait, thirty minutes ago" the second time stands where the first did."""
    replacements = {cue.end for cue in corrections}
    kept: list[When] = []
    for when in times:
        if kept and when.start in replacements:
            kept[-1] = replace(when, start=kept[-1].start, end=kept[-1].end)
        else:
            kept.append(when)
    return kept


def times_of(
    doc: Doc, events: Sequence[Event], times: list[When], said_at: Instant
) -> dict[Event, When]:
    """One time for each event; `said_at` where the log gives none."""
    now = When(0, 0, Sense.NOW, said_at)
    own: dict[Event, When] = {}
    # Times in a clause of their own: "Last night, pizza and 6 units".
    free: list[When] = []
    for clause in _clauses(doc):
        inside = [event for event in events if clause.start <= event.start < clause.end]
        near = [when for when in times if clause.start <= when.start < clause.end]
        if not inside and all(
            t.claim == "TIME" or not t.text.isalpha() or t.norm in _IDLE for t in clause
        ):
            free += near
        for event in sorted(inside):
            # In "4 units ten minutes before the pizza" the pizza is what the offset counts from.
            is_anchor = any(
                w.sense is Sense.OFFSET and min(inside).start < w.start < event.start for w in near
            )
            near = [w for w in near if not (is_anchor and w.sense is Sense.OFFSET)]
            if near:
                own[event] = _nearest(event, near, leads=near[0].start < min(inside).start)
            elif _PRESENT & set(norms(doc[max(clause.start - 1, 0) : event.start])):
                own[event] = now
    found = [own.get(event) or _shared(event, own, free) or now for event in events]
    anchor = next((when.time for when in found if when.sense is not Sense.OFFSET), said_at)
    return {e: _from_anchor(w, anchor, said_at) for e, w in zip(events, found, strict=True)}


def doubted_if_untimed(when: When, times: list[When], taken: Collection[When]) -> When:
    """A time that nothing took may be that of an event with none: "dinner's at 7, 6 units"."""
    places = {(other.start, other.end) for other in taken}
    is_spare = any(t.sense is Sense.PAST and (t.start, t.end) not in places for t in times)
    return replace(when, is_unclear=True) if is_spare and when.end == 0 else when


def _clauses(doc: Doc) -> list[Span]:
    """Clauses, cut again where "and" brings in a new verb or follows a time."""
    found = []
    for clause in clauses(doc):
        start = clause.start
        for token in clause[1:-1]:
            follows = doc[token.i + 1].norm in DOSING_VERBS | EATING_VERBS | {"i", "just", "now"}
            if token.norm == "and" and (follows or doc[token.i - 1].claim == "TIME"):
                found.append(doc[start : token.i])
                start = token.i
        found.append(doc[start : clause.end])
    return found


def _nearest(event: Event, near: list[When], leads: bool) -> When:
    earlier = [when for when in near if when.start < event.start]
    later = [when for when in near if when.start >= event.start]
    return earlier[-1] if leads or not later else later[0]


def _shared(event: Event, own: dict[Event, When], free: list[When]) -> When | None:
    if free:
        return _nearest(event, free, leads=not any(when.start >= event.start for when in free))
    told = [w for other, w in own.items() if w.sense is Sense.PAST and not other.is_apart]
    if event.is_apart or not told:
        return None
    return _nearest(
        event, sorted(told, key=lambda when: when.start), leads=told[0].start < event.start
    )


def _from_anchor(when: When, anchor: Instant, said_at: Instant) -> When:
    if when.sense is not Sense.OFFSET:
        return when
    time = anchor + when.time
    return replace(when, sense=Sense.PAST, time=min(time, said_at), may_lie_ahead=time > said_at)
