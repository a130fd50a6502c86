"""Keeps the timeline in step with the documents that tell of meals, doses and events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.entries import Dose, Entry, Event, Meal
from glycast.domain.ingest import Sent, Source
from glycast.domain.limits import check_entry
from glycast.domain.nightscout import Collection
from glycast.domain.users import Patient
from glycast.formats.nightscout.entries import read_entry
from glycast.formats.nightscout.fields import Document
from glycast.formats.nightscout.treatments import read_treatment
from glycast.services.timeline.ingest.entries import latest_allowed, store_entries, withdraw_entries
from glycast.storage.timeline.entries import Stored, table_of


class Told(NamedTuple):
    """What one document puts on the timeline."""

    document_id: str
    parts: Sequence[Entry]
    sender: str = ""


def parts_of(collection: Collection, document: Document) -> Sequence[Entry]:
    if collection is Collection.TREATMENTS:
        return read_treatment(document)
    is_entry = collection is Collection.ENTRIES
    return [event] if is_entry and isinstance(event := read_entry(document), Event) else []


def check(parts: Sequence[Entry]) -> None:
    for part in parts:
        check_entry(part, latest_allowed(type(part), Source.NIGHTSCOUT))


def place(connection: Connection, patient: Patient, told: Sequence[Told]) -> dict[str, str]:
    """Gives, for each document that only repeats others, the id of one that it repeats."""
    batches: defaultdict[tuple[type[Any], str], list[Sent[Any]]] = defaultdict(list)
    for one in told:
        for entry_id, part in _identified(one):
            batches[type(part), one.sender].append(Sent(part, entry_id))
    repeated: dict[str, str] = {}
    for (kind, sender), sent in batches.items():
        if store_entries(connection, patient, kind, sent, Source.NIGHTSCOUT, sender).duplicates:
            repeated |= _repeated(connection, patient, kind, [str(one.id) for one in sent])
    return {
        one.document_id: repeated[ids[0]]
        for one in told
        if (ids := _telling_ids(one)) and all(entry_id in repeated for entry_id in ids)
    }


def withdraw(connection: Connection, patient: Patient, told: Sequence[Told]) -> None:
    ids: defaultdict[type[Any], list[str]] = defaultdict(list)
    for one in told:
        for entry_id, part in _identified(one):
            ids[type(part)].append(entry_id)
    for kind, of_kind in ids.items():
        stored = table_of(kind).stored_with_ids(connection, patient.key, of_kind)
        withdraw_entries(connection, patient, kind, [one for one in stored if _is_uploaded(one)])


def _identified(told: Told) -> Iterator[tuple[str, Entry]]:
    return ((f"{told.document_id}-{n}", part) for n, part in enumerate(told.parts))


def _telling_ids(told: Told) -> list[str]:
    """A note or a meter value beside a repeated bolus does not make it a second bolus."""
    parts = dict(_identified(told))
    return [id_ for id_, part in parts.items() if isinstance(part, Meal | Dose)] or list(parts)


def _repeated(
    connection: Connection, patient: Patient, kind: type[Any], entry_ids: list[str]
) -> dict[str, str]:
    """For each entry whose event another document had told of before, that document's id."""
    table = table_of(kind)
    merged = [s for s in table.stored_with_ids(connection, patient.key, entry_ids) if s.merged_into]
    events = {str(stored.merged_into) for stored in merged}
    tellers = table.stored_with_ids(connection, patient.key, events)
    tellers += sorted(table.copies_of(connection, patient.key, events), key=lambda s: s.changed_ms)
    first: dict[str, str] = {}
    for teller in filter(_is_uploaded, tellers):
        first.setdefault(teller.merged_into or teller.id, teller.id)
    return {
        stored.id: original.rpartition("-")[0]
        for stored in merged
        if (original := first[str(stored.merged_into)]) != stored.id
    }


def _is_uploaded(stored: Stored[Any]) -> bool:
    return stored.source is Source.NIGHTSCOUT
