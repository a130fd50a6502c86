"""Links and possible copies, in the patient's words."""

from datetime import datetime
from typing import Any

from glycast.domain.entries import Dose, Entry, Event, Meal, Sleep
from glycast.domain.ingest import E, Link, LinkState, Source
from glycast.domain.stored_entries import Stored
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.services.timeline.ingest.ledger import Ledger


def of_arrival(ledger: Ledger[E], patient: Patient, index: int, record: Stored[E]) -> list[Link]:
    """What a sender should know of one of its records: nothing, or one link."""
    head = ledger.head_of(record)
    ledger.load(filter(None, [head.possible_copy_of]))
    if earlier := ledger.head_with(head.possible_copy_of or ""):
        other, state = earlier, LinkState.POSSIBLE_COPY
    elif copies := ledger.event_of(head, 1)[1:]:
        other = copies[0] if head is record else head
        state = state_of(other if head is record else record)
    else:
        return []
    return [Link(index, record.id, other.id, state, sentence(patient, state, other))]


def state_of(copy: Stored[Any]) -> LinkState:
    return LinkState.UNCONFIRMED if copy.provenance.is_unsure else LinkState.LINKED


def sentence(patient: Patient, state: LinkState, other: Stored[Any]) -> str:
    ending = {
        LinkState.LINKED: "It counts once.",
        LinkState.UNCONFIRMED: f"It counts once, unless you say that it is another {noun(other)}.",
        LinkState.POSSIBLE_COPY: f"Both count, unless you say that it is the same {noun(other)}.",
    }
    return f"{told(patient, other)}. {ending[state]}"


def told(patient: Patient, record: Stored[Any]) -> str:
    """Such as "Loop recorded 4 U at 12:01"."""
    entry = record.corrected
    what = f"{amount(entry)} at {clock(patient, entry.time)}"
    if record.is_by_person:
        how = "logged in words" if record.source is Source.LOG else "entered by number"
        return f"{what[0].upper()}{what[1:]} was {how}"
    unnamed = "An imported file" if record.source is Source.IMPORT else "An app"
    return f"{record.device or unnamed} recorded {what}"


def amount(entry: Entry) -> str:
    match entry:
        case Meal():
            return f"{round(entry.carbs_g, 1):g} g of carbs"
        case Dose(units=None):
            return f"{entry.units_per_hour:g} U an hour"
        case Dose():
            return f"{entry.units:g} U"
        case Event():
            return f"{entry.kind.replace('_', ' ')}"
    return "sleep" if isinstance(entry, Sleep) else "activity"


def noun(record: Stored[Any]) -> str:
    return {Meal: "meal", Dose: "dose"}.get(type(record.entry), "entry")


def clock(patient: Patient, time: Instant) -> str:
    return f"{datetime.fromtimestamp(time, patient.zone):%H:%M}"
