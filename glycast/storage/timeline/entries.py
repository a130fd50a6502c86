"""Meals, doses, activity, sleep and events: five tables of one shape."""

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import Any, Generic

from pydantic import TypeAdapter
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    Executable,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    select,
    tuple_,
    union_all,
    update,
)

from glycast.domain.entries import (
    ENTRY_TYPES,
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
from glycast.domain.stored_entries import NO_PROVENANCE, Provenance, Stored
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, user_column
from glycast.storage.timeline import removals
from glycast.storage.timeline.change_sequence import next_stamps
from glycast.storage.timeline.plain_rows import insert_rows

# Under the number of parameters that either database takes in one statement.
_VALUES_PER_QUERY = 10_000
_BOOKKEEPING = Stored.__slots__[1:]
_HISTORY = ("deleted", "provenance", "first_time")


class EntryTable(Generic[E]):
    def __init__(self, entry_type: type[E], *columns: Column[Any]) -> None:
        self.entry_type = entry_type
        [self.name] = (name for name, kind in ENTRY_TYPES.items() if kind is entry_type)
        self.table = table = Table(
            self.name,
            metadata,
            user_column(primary_key=True),
            Column("id", Text, primary_key=True),
            Column("time", Time, nullable=False),
            *columns,
            Column("source", choice(Source), nullable=False),
            Column("fingerprint", Text, nullable=False),
            # Also of a record that is withdrawn, whose provenance then says if the patient did.
            Column("deleted", Boolean, nullable=False),
            Column("merged_into", Text),
            Column("sender", Text, nullable=False),
            Column("changed_ms", BigInteger, nullable=False),
            Column("device", Text, nullable=False, server_default=""),
            Column("has_copies", Boolean, nullable=False, server_default="0"),
            Column("possible_copy_of", Text),
            Column("edition", BigInteger),
            Column("provenance", Text),
            # Where its source first put it, if it has been moved: a copy may still arrive there.
            Column("first_time", Time),
            Index(None, "patient_key", "time", "id"),
            Index(None, "patient_key", "changed_ms"),
            Index(None, "patient_key", "sender"),
        )
        for name in ("merged_into", "possible_copy_of", "first_time"):
            filled = table.c[name].is_not(None)
            where = {"sqlite_where": filled, "postgresql_where": filled}
            Index(None, table.c.patient_key, table.c[name], **where)  # type: ignore[arg-type]
        self._fields = list(entry_type.__dataclass_fields__)
        plain = [name for name in _BOOKKEEPING if name not in _HISTORY]
        self._written = (*plain, *self._fields, *_HISTORY)
        self._plain_values = attrgetter(*plain, *(f"entry.{name}" for name in self._fields))
        self._provenance: TypeAdapter[Provenance[E]] = TypeAdapter(Provenance[entry_type])  # type: ignore[valid-type]
        self._entry = TypeAdapter(entry_type)
        own = table.c.patient_key == bindparam("patient_key")
        self._all = select(*table.c[(*self._fields, *_BOOKKEEPING)]).where(own)
        # Neither deleted, nor linked to another record of the same event that counts instead.
        self.counted = ~table.c.deleted & table.c.merged_into.is_(None)
        self._one_row = (table.c.patient_key == bindparam("of")) & (table.c.id == bindparam("row"))
        in_span, moved_from_span = (
            (time >= bindparam("start")) & (time < bindparam("end"))
            for time in table.c["time", "first_time"]
        )
        self._between = (
            select(*table.c[tuple(self._fields)])
            .where(own, self.counted, in_span)
            .order_by(table.c.time, table.c.id)
        )
        self._near = union_all(self._all.where(moved_from_span), self._all.where(in_span))
        self._near = self._near.limit(bindparam("limit"))
        self._among = {
            name: self._all.where(table.c[name].in_(bindparam("values", expanding=True)))
            for name in ("id", "merged_into", "possible_copy_of")
        }

    def insert(self, connection: Connection, patient_key: int, new: Sequence[Stored[E]]) -> None:
        if new:
            rows = self._stamped(connection, patient_key, new)
            insert_rows(connection, self.table, {"patient_key": patient_key}, self._written, rows)

    def replace(
        self, connection: Connection, patient_key: int, changed: Sequence[Stored[E]]
    ) -> None:
        if changed:
            rows = [
                dict(zip(self._written[1:], values, strict=True), of=patient_key, row=entry_id)
                for entry_id, *values in self._stamped(connection, patient_key, changed)
            ]
            connection.execute(update(self.table).where(self._one_row), rows)

    def remove(self, connection: Connection, patient_key: int, ids: Collection[str]) -> None:
        if ids:
            rows = [{"of": patient_key, "row": entry_id} for entry_id in ids]
            connection.execute(delete(self.table).where(self._one_row), rows)
            removals.note(connection, patient_key, self.name, ids)

    def between(
        self, connection: Connection, patient_key: int, start: Instant, end: Instant
    ) -> list[E]:
        """What counts, oldest first."""
        span = {"patient_key": patient_key, "start": start, "end": end}
        return [self.entry_type(*row) for row in connection.execute(self._between, span).all()]

    def page(
        self,
        connection: Connection,
        patient_key: int,
        first: tuple[Instant, str],
        end: Instant,
        limit: int | None,
        *conditions: ColumnElement[bool],
    ) -> list[Stored[E]]:
        """What counts, from the time and id in `first`."""
        time, entry_id = self.table.c.time, self.table.c.id
        query = self.where(self.counted, tuple_(time, entry_id) >= first, time < end, *conditions)
        return self.fetch(connection, patient_key, query.order_by(time, entry_id).limit(limit))

    def stored_near(
        self, connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
    ) -> list[Stored[E]]:
        """All records that are in the span, or were before they were moved, in no order."""
        return self.fetch(connection, patient_key, self._near, start=start, end=end, limit=limit)

    def stored_with_ids(
        self, connection: Connection, patient_key: int, ids: Collection[str]
    ) -> list[Stored[E]]:
        return self._with(connection, patient_key, "id", ids)

    def copies_of(
        self, connection: Connection, patient_key: int, ids: Collection[str]
    ) -> list[Stored[E]]:
        return self._with(connection, patient_key, "merged_into", ids)

    def possible_copies_of(
        self, connection: Connection, patient_key: int, ids: Collection[str]
    ) -> list[Stored[E]]:
        return self._with(connection, patient_key, "possible_copy_of", ids)

    def stored_from(
        self, connection: Connection, patient_key: int, origin: Origin, limit: int
    ) -> list[Stored[E]]:
        query = self._all.filter_by(source=origin.source, sender=origin.sender)
        return self.fetch(connection, patient_key, query.limit(limit))

    def changed_from(
        self,
        connection: Connection,
        patient_key: int,
        after: tuple[int, str],
        last_ms: int,
        limit: int,
    ) -> list[Stored[E]]:
        """All records after this stamp and id, in that order."""
        stamp, entry_id = self.table.c["changed_ms", "id"]
        query = self.where(
            stamp.between(after[0], last_ms), (stamp > after[0]) | (entry_id > after[1])
        )
        return self.fetch(connection, patient_key, query.order_by(stamp, entry_id).limit(limit))

    def where(self, *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
        """A query for `fetch`."""
        return self._all.where(*conditions)

    def fetch(
        self, connection: Connection, patient_key: int, query: Executable, **parameters: Any
    ) -> list[Stored[E]]:
        width, kind = len(self._fields), self.entry_type
        found = []
        for row in connection.execute(query, {"patient_key": patient_key, **parameters}).all():
            record = Stored(kind(*row[:width]), *row[width:-1])
            if row[-1]:
                self._restore(record, row[-1])
            found.append(record)
        return found

    def _with(
        self, connection: Connection, patient_key: int, column: str, values: Collection[str]
    ) -> list[Stored[E]]:
        wanted, found = list(values), []
        for start in range(0, len(wanted), _VALUES_PER_QUERY):
            some = wanted[start : start + _VALUES_PER_QUERY]
            found += self.fetch(connection, patient_key, self._among[column], values=some)
        return found

    def _restore(self, record: Stored[E], text: str) -> None:
        record.provenance = provenance = self._provenance.validate_json(text)
        record.deleted &= not provenance.returns_if_sent
        if record.corrections:
            # JSON has lost their types, such as a dose's kind.
            typed = self._entry.validate_python(
                self._entry.dump_python(record.said) | {**record.corrections}
            )
            record.note(corrections={name: getattr(typed, name) for name in record.corrections})

    def _stamped(
        self, connection: Connection, key: int, records: Sequence[Stored[E]]
    ) -> list[tuple[Any, ...]]:
        """Gives each record its new version, and its values for the columns in `_written`."""
        for record, stamp in zip(records, next_stamps(connection, key, len(records)), strict=True):
            record.changed_ms = stamp
        return [self._plain_values(record) + self._history(record) for record in records]

    def _history(self, record: Stored[E]) -> tuple[bool, str | None, Instant | None]:
        if record.provenance is NO_PROVENANCE and not record.is_withdrawn:
            return record.deleted, None, None
        record.note(returns_if_sent=record.is_withdrawn and not record.deleted)
        first_time = (record.provenance.first_said or record.said).time
        return (
            record.deleted or record.is_withdrawn,
            self._provenance.dump_json(record.provenance, exclude_defaults=True).decode(),
            None if first_time == record.entry.time else first_time,
        )


meals = EntryTable(
    Meal,
    Column("carbs_g", Double, nullable=False),
    Column("protein_g", Double),
    Column("fat_g", Double),
    Column("description", Text),
)
doses = EntryTable(
    Dose,
    Column("kind", choice(DoseKind), nullable=False),
    Column("units", Double),
    Column("units_per_hour", Double),
    Column("duration_minutes", Double),
    Column("brand", Text),
)
activity = EntryTable(
    ActivityEpoch,
    Column("seconds", Integer, nullable=False),
    Column("steps", Integer),
    Column("counts", Double),
    Column("heart_rate", Double),
    Column("status", choice(IntervalStatus)),
)
sleep = EntryTable(Sleep, Column("end", Time, nullable=False))
events = EntryTable(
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
