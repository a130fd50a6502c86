"""The links and possible copies in a span, and what must be mended in a pump app."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from glycast.domain.entries import Dose, DoseKind, Event, Meal, Sleep
from glycast.domain.ingest import LinkState
from glycast.domain.stored_entries import Stored
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.services.timeline import link_wording
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.storage.engine.database import Database
from glycast.storage.timeline import entries

MOST_LINKS = 500
_MOST_COPIES_LISTED = 5


@dataclass(frozen=True, slots=True)
class Pair:
    """Two records, of which `other` came later."""

    type: str
    state: LinkState
    entry: Stored[Any]
    other: Stored[Any]


def pairs_between(db: Database, patient: Patient, start: Instant, end: Instant) -> list[Pair]:
    """Questions first, then the newest. Rates and epochs, copied by the thousand, are left out."""
    with db.read() as connection:
        found = [
            pair
            for kind in (Meal, Dose, Event, Sleep)
            for pair in _pairs(connection, patient, kind, start, end)
        ]
    found.sort(key=lambda pair: (pair.state is LinkState.LINKED, -pair.other.entry.time))
    return found[:MOST_LINKS]


def _pairs(
    connection: Connection, patient: Patient, kind: type[Any], start: Instant, end: Instant
) -> Iterator[Pair]:
    table, ledger = entries.table_of(kind), Ledger(connection, patient, kind)
    column = table.table.c
    in_span = table.where(column.time >= start, column.time < end, ~column.deleted)
    if kind is Dose:
        in_span = in_span.where(column.kind != DoseKind.BASAL_RATE)
    newest = in_span.order_by(column.time.desc()).limit(MOST_LINKS)
    is_open = column.possible_copy_of.is_not(None) | column.provenance.contains("is_unsure")
    for wanted in (is_open, column.has_copies):
        ledger.take(table.fetch(connection, patient.key, newest.where(wanted)))
    heads = [record for record in ledger.records.values() if record.is_counted]
    ledger.load(head.possible_copy_of for head in heads if head.possible_copy_of)
    for head in heads:
        if earlier := ledger.head_with(head.possible_copy_of or ""):
            yield Pair(table.name, LinkState.POSSIBLE_COPY, earlier, head)
        for copy in ledger.event_of(head, _MOST_COPIES_LISTED)[1:]:
            yield Pair(table.name, link_wording.state_of(copy), head, copy)
