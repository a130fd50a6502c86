"""Keeps the timeline in step with the documents that tell of meals, doses and events."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.entries import Dose, Entry, Event, Meal
from glycast.domain.glucose import Unit
from glycast.domain.ingest import Origin, Sent, Source
from glycast.domain.limits import check_entry
from glycast.domain.nightscout import Collection
from glycast.domain.stored_entries import Stored
from glycast.domain.users import Patient
from glycast.formats.nightscout.entries import read_entry
from glycast.formats.nightscout.fields import Document, app_name, app_of, digest_id, own_id
from glycast.formats.nightscout.treatments import read_treatment
from glycast.services.timeline.ingest import entries
from glycast.services.timeline.ingest.ledger import Ledger

# An edit can add or drop a part, so a part's number may be this far past their count.
_SPARE_NUMBERS = 4


class Told(NamedTuple):
    """What one document puts on the timeline now."""

    document_id: str
    document: Document
    parts: Sequence[Entry]
    # What it put there before. None for a document that is new.
    earlier: Sequence[Entry] | None = None


def parts_of(collection: Collection, document: Document, unit: Unit) -> Sequence[Entry]:
    if collection is Collection.TREATMENTS:
        return read_treatment(document, unit)
    is_entry = collection is Collection.ENTRIES
    return [event] if is_entry and isinstance(event := read_entry(document), Event) else []


def check(parts: Sequence[Entry]) -> None:
    for part in parts:
        check_entry(part, entries.latest_allowed(type(part), Source.NIGHTSCOUT))


def update(connection: Connection, patient: Patient, told: Sequence[Told]) -> dict[str, str]:
    """Gives, for each document that only repeats others, the id of one that it repeats."""
    by_kind: defaultdict[type[Any], list[Told]] = defaultdict(list)
    for one in told:
        for kind in {type(part) for part in (*one.parts, *(one.earlier or ()))}:
            by_kind[kind].append(one)
    repeats: defaultdict[str, dict[type[Any], str | None]] = defaultdict(dict)
    for kind, of_kind in by_kind.items():
        ledger = Ledger(connection, patient, kind)
        for document_id, ids in _update(ledger, kind, of_kind).items():
            originals = [_original(ledger, entry_id) for entry_id in ids]
            repeats[document_id][kind] = originals[0] if all(originals) else None
        ledger.save()
    found = {}
    for document_id, originals_by_kind in repeats.items():
        # A note or a meter value beside a repeated bolus does not make it a second bolus.
        telling = [originals_by_kind[kind] for kind in (Meal, Dose) if kind in originals_by_kind]
        telling = telling or list(originals_by_kind.values())
        if all(telling):
            found[document_id] = str(telling[0])
    return found


def _update(ledger: Ledger[Any], kind: type[Any], told: Sequence[Told]) -> dict[str, list[str]]:
    """A part that is still there keeps its record. Gives the ids of each document's records."""
    ledger.load(id_ for one in told if one.earlier is not None for id_ in _possible_ids(one))
    ids: defaultdict[str, list[str]] = defaultdict(list)
    revised: dict[str, Any] = {}
    gone: list[Stored[Any]] = []
    new: defaultdict[Origin, list[Sent[Any]]] = defaultdict(list)
    origins: dict[tuple[str, str], Origin] = {}
    for one in told:
        old = [] if one.earlier is None else _records_of(ledger, one)
        numbered = [(n, part) for n, part in enumerate(one.parts) if isinstance(part, kind)]
        gone += [record for record in old[len(numbered) :] if not record.is_withdrawn]
        for place, (number, part) in enumerate(numbered):
            id_ = old[place].id if place < len(old) else _free_id(one, number, old)
            ids[one.document_id].append(id_)
            if place < len(old) and not old[place].is_withdrawn:
                revised[id_] = part
            else:
                id_field = (own_id(one.document) or ("",))[0]
                if (app := (str(app_of(one.document)), id_field)) not in origins:
                    origins[app] = _origin(one.document, id_field)
                new[origins[app]].append(Sent(part, id_, may_repeat=not id_field))
    entries.withdraw(ledger, gone)
    entries.revise(ledger, revised)
    for origin, sent in new.items():
        entries.admit(ledger, sent, origin)
    return ids


def _possible_ids(told: Told) -> list[str]:
    count = max(len(told.parts), len(told.earlier or ())) + _SPARE_NUMBERS
    return [f"{told.document_id}-{number}" for number in range(count)]


def _records_of(ledger: Ledger[Any], told: Told) -> list[Stored[Any]]:
    found = filter(None, map(ledger.records.get, _possible_ids(told)))
    return [record for record in found if record.source is Source.NIGHTSCOUT]


def _free_id(told: Told, number: int, old: Sequence[Stored[Any]]) -> str:
    after = int(old[-1].id.rpartition("-")[2]) + 1 - len(old) if old else 0
    return f"{told.document_id}-{number + after}"


def _origin(document: Document, id_field: str) -> Origin:
    """The app, and the kind of id that it gives: an echo may keep the one, but seldom both."""
    return Origin(Source.NIGHTSCOUT, digest_id(app_of(document), id_field), app_name(document))


def _original(ledger: Ledger[Any], entry_id: str) -> str | None:
    """The id of another document that had told of this record's event before."""
    record = ledger.records[entry_id]
    if not record.merged_into:
        return None
    first = next(r for r in ledger.event_of(record) if r.source is Source.NIGHTSCOUT)
    document_id = first.id.rpartition("-")[0]
    return None if document_id == entry_id.rpartition("-")[0] else document_id
