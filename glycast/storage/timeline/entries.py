"""Meals, doses, activity, sleep and events: five tables of one shape."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    select,
    tuple_,
    update,
)

from glycast.domain.entries import (
    ActivityEpoch,
    Dose,
    DoseKind,
    Event,
    EventKind,
    IntervalStatus,
    Meal,
    Sleep,
)
from glycast.domain.ingest import E, Origin, Source
from glycast.domain.time import Instant
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, choice, metadata, user_column
from glycast.storage.timeline.change_sequence import next_stamps

# Under the number of parameters that either database takes in one statement.
_VALUES_PER_QUERY = 10_000


@dataclass(slots=True)
class Stored(Generic[E]):
    entry: E
    id: str
    source: Source
    # Of the entry as first sent: kept, like `deleted`, so that a resend cannot undo an edit.
    fingerprint: str
    deleted: bool = False
    # The entry from another source that records the same event, and is counted instead.
    merged_into: str | None = None
    sender: str = ""
    # Set on every write, for clients that follow changes.
    changed_ms: int = 0

    @property
    def origin(self) -> Origin:
        return Origin(self.source, self.sender)


_BOOKKEEPING = Stored.__slots__[1:]


class EntryTable(Generic[E]):
    def __init__(self, name: str, entry_type: type[E], *columns: Column[Any]) -> None:
        self.entry_type = entry_type
        self.table = table = Table(
            name,
            metadata,
            user_column(primary_key=True),
            Column("id", Text, primary_key=True),
            Column("time", Time, nullable=False),
            *columns,
            Column("source", choice(Source), nullable=False),
            Column("fingerprint", Text, nullable=False),
            Column("deleted", Boolean, nullable=False),
            Column("merged_into", Text),
            Column("sender", Text, nullable=False),
            Column("changed_ms", BigInteger, nullable=False),
            Index(None, "patient_key", "time", "id"),
            Index(None, "patient_key", "changed_ms"),
            Index(None, "patient_key", "merged_into"),
            Index(None, "patient_key", "sender"),
        )
        self._fields = list(entry_type.__dataclass_fields__)
        self._all = select(*(table.c[name] for name in [*self._fields, *_BOOKKEEPING]))
        # Neither deleted, nor linked to another record of the same event that counts instead.
        self.counted = ~table.c.deleted & table.c.merged_into.is_(None)
        self._one_row = (table.c.patient_key == bindparam("of")) & (table.c.id == bindparam("row"))
        self._between = Prepared(
            select(*(table.c[name] for name in self._fields))
            .where(table.c.patient_key == bindparam("patient_key"), self.counted)
            .where(table.c.time >= bindparam("start"), table.c.time < bindparam("end"))
            .order_by(table.c.time, table.c.id)
        )

    def insert(self, connection: Connection, patient_key: int, new: Sequence[Stored[E]]) -> None:
        rows = self._stamped(connection, patient_key, new)
        connection.execute(
            self.table.insert(), [row | {"patient_key": patient_key} for row in rows]
        )

    def replace(self, connection: Connection, patient_key: int, *changed: Stored[E]) -> None:
        rows = self._stamped(connection, patient_key, changed)
        statement = update(self.table).where(self._one_row)
        connection.execute(statement, [row | {"of": patient_key, "row": row["id"]} for row in rows])

    def remove(self, connection: Connection, patient_key: int, ids: Collection[str]) -> None:
        rows = [{"of": patient_key, "row": entry_id} for entry_id in ids]
        connection.execute(delete(self.table).where(self._one_row), rows)

    def between(
        self, connection: Connection, patient_key: int, start: Instant, end: Instant
    ) -> list[E]:
        """What counts: neither deleted nor merged into another entry."""
        span = {"patient_key": patient_key, "start": start, "end": end}
        return [self.entry_type(*row) for row in self._between.run(connection, **span)]

    def page(
        self,
        connection: Connection,
        patient_key: int,
        first: tuple[Instant, str],
        end: Instant,
        limit: int | None,
    ) -> list[Stored[E]]:
        """What counts, from the time and id in `first`."""
        time, entry_id = self.table.c.time, self.table.c.id
        query = self._where(patient_key, self.counted, tuple_(time, entry_id) >= first, time < end)
        return self._fetch(connection, query.order_by(time, entry_id).limit(limit))

    def stored_between(
        self, connection: Connection, patient_key: int, start: Instant, end: Instant
    ) -> list[Stored[E]]:
        time = self.table.c.time
        return self._fetch(connection, self._where(patient_key, time >= start, time < end))

    def stored_with_ids(
        self, connection: Connection, patient_key: int, ids: Collection[str]
    ) -> list[Stored[E]]:
        return self._among(connection, patient_key, "id", ids)

    def copies_of(
        self, connection: Connection, patient_key: int, ids: Collection[str]
    ) -> list[Stored[E]]:
        return self._among(connection, patient_key, "merged_into", ids)

    def stored_from(
        self, connection: Connection, patient_key: int, origin: Origin, limit: int
    ) -> list[Stored[E]]:
        query = self._where(patient_key).filter_by(source=origin.source, sender=origin.sender)
        return self._fetch(connection, query.limit(limit))

    def _among(
        self, connection: Connection, patient_key: int, column: str, values: Collection[str]
    ) -> list[Stored[E]]:
        wanted, found = list(values), []
        for start in range(0, len(wanted), _VALUES_PER_QUERY):
            among = self.table.c[column].in_(wanted[start : start + _VALUES_PER_QUERY])
            found += self._fetch(connection, self._where(patient_key, among))
        return found

    def _where(self, patient_key: int, *conditions: ColumnElement[bool]) -> Select[Any]:
        return self._all.where(self.table.c.patient_key == patient_key, *conditions)

    def _fetch(self, connection: Connection, query: Select[Any]) -> list[Stored[E]]:
        width = len(self._fields)
        rows = connection.execute(query).all()
        return [Stored(self.entry_type(*row[:width]), *row[width:]) for row in rows]

    def _stamped(
        self, connection: Connection, patient_key: int, changed: Sequence[Stored[E]]
    ) -> list[dict[str, Any]]:
        stamps = next_stamps(connection, patient_key, len(changed))
        pairs = zip(changed, stamps, strict=True)
        return [self._values(stored) | {"changed_ms": stamp} for stored, stamp in pairs]

    def _values(self, stored: Stored[E]) -> dict[str, Any]:
        values = {name: getattr(stored.entry, name) for name in self._fields}
        return values | {name: getattr(stored, name) for name in _BOOKKEEPING}


meals = EntryTable(
    "meals",
    Meal,
    Column("carbs_g", Double, nullable=False),
    Column("protein_g", Double),
    Column("fat_g", Double),
    Column("description", Text),
)
doses = EntryTable(
    "doses",
    Dose,
    Column("kind", choice(DoseKind), nullable=False),
    Column("units", Double),
    Column("units_per_hour", Double),
    Column("duration_minutes", Double),
    Column("brand", Text),
)
activity = EntryTable(
    "activity",
    ActivityEpoch,
    Column("seconds", Integer, nullable=False),
    Column("steps", Integer),
    Column("counts", Double),
    Column("heart_rate", Double),
    Column("status", choice(IntervalStatus)),
)
sleep = EntryTable("sleep", Sleep, Column("end", Time, nullable=False))
events = EntryTable(
    "events",
    Event,
    Column("kind", choice(EventKind), nullable=False),
    Column("mg_dl", Double),
    Column("ketones_mmol_l", Double),
    Column("text", Text),
    Column("duration_minutes", Double),
    Column("target_low_mg_dl", Double),
    Column("target_high_mg_dl", Double),
)

TABLES: dict[type, EntryTable[Any]] = {
    table.entry_type: table for table in (meals, doses, activity, sleep, events)
}


def table_of(entry_type: type[E]) -> EntryTable[E]:
    return TABLES[entry_type]
