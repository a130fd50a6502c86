"""What Nightscout clients have stored, but for sensor readings, which are in `readings`."""

from collections.abc import Collection as Values
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Index,
    Table,
    Text,
    bindparam,
    update,
)

from glycast.domain.nightscout import Collection
from glycast.storage.engine.schema import choice, metadata, select_fields, user_column
from glycast.storage.timeline.change_sequence import next_stamps
from glycast.storage.timeline.plain_rows import insert_rows

_VALUES_PER_QUERY = 10_000

documents = Table(
    "nightscout_documents",
    metadata,
    user_column(primary_key=True),
    Column("collection", choice(Collection), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("time_ms", BigInteger, nullable=False),
    Column("document", Text, nullable=False),
    Column("content_key", Text, nullable=False),
    Column("own_key", Text),
    Column("identifier", Text),
    Column("alias", Text),
    Column("echo_of", Text),
    Column("deleted", Boolean, nullable=False),
    Column("changed_ms", BigInteger, nullable=False),
)
for _name in ("time_ms", "changed_ms"):
    Index(None, documents.c.patient_key, documents.c.collection, documents.c[_name])
for _name in ("own_key", "identifier", "alias", "echo_of"):
    _filled = documents.c[_name].is_not(None)
    _columns = (documents.c.patient_key, documents.c.collection, documents.c[_name])
    Index(None, *_columns, sqlite_where=_filled, postgresql_where=_filled)


@dataclass(slots=True)
class StoredDocument:
    id: str
    time_ms: int
    document: str
    # Digests of what it says, and of the id that its app gave it.
    content_key: str
    own_key: str | None
    # Other names by which clients know it.
    identifier: str | None = None
    alias: str | None = None
    # The document that is listed in its place.
    echo_of: str | None = None
    deleted: bool = False
    changed_ms: int = 0


_select_documents = select_fields(documents, StoredDocument)
_FIELDS = StoredDocument.__slots__
_values = attrgetter(*_FIELDS)


def among(
    connection: Connection, patient_key: int, collection: Collection, **columns: Values[Any]
) -> list[StoredDocument]:
    """Those that have one of the values in one of the columns, deleted or not."""
    own = _select_documents.filter_by(patient_key=patient_key, collection=collection)
    found: dict[str, StoredDocument] = {}
    for name, values in columns.items():
        wanted = list(values)
        for start in range(0, len(wanted), _VALUES_PER_QUERY):
            query = own.where(documents.c[name].in_(wanted[start : start + _VALUES_PER_QUERY]))
            found |= {row.id: StoredDocument(*row) for row in connection.execute(query)}
    return list(found.values())


def named(
    connection: Connection, patient_key: int, collection: Collection, name: str
) -> StoredDocument | None:
    found = among(connection, patient_key, collection, id=[name], identifier=[name], alias=[name])
    return min(found, key=lambda stored: stored.deleted, default=None)


def save(
    connection: Connection,
    patient_key: int,
    collection: Collection,
    changed: Sequence[StoredDocument],
    new_ids: Values[str],
    as_history: bool,
) -> None:
    """History is stamped with its own time: AAPS takes the last profile to come for the newest."""
    if not changed:
        return
    stamps = next_stamps(connection, patient_key, len(changed))
    for stored, stamp in zip(changed, stamps, strict=True):
        stored.changed_ms = min(stored.time_ms, stamp) if as_history else stamp
    shared = {"patient_key": patient_key, "collection": collection.value}
    if new := [_values(stored) for stored in changed if stored.id in new_ids]:
        insert_rows(connection, documents, shared, _FIELDS, new)
    if edited := [stored for stored in changed if stored.id not in new_ids]:
        statement = update(documents).filter_by(**shared, id=bindparam("row"))
        rows = [dict(zip(("row", *_FIELDS[1:]), _values(one), strict=True)) for one in edited]
        connection.execute(statement, rows)
