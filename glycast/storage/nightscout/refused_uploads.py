"""Documents that were answered with 200 but are not served, kept for the patient to see why."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import Column, Connection, Index, Table, Text, select, tuple_

from glycast.domain.nightscout import Collection, Refusal
from glycast.domain.time import Instant, now
from glycast.storage.engine.schema import Time, choice, metadata, upsert, user_column

refused_uploads = Table(
    "refused_uploads",
    metadata,
    user_column(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("received_at", Time, nullable=False),
    Column("collection", choice(Collection), nullable=False),
    Column("reason", Text, nullable=False),
    Column("document", Text, nullable=False),
    Index(None, "patient_key", "received_at", "id"),
)


def keep(connection: Connection, patient_key: int, refusals: Sequence[Refusal]) -> None:
    if not refusals:
        return
    shared = {"patient_key": patient_key, "received_at": now()}
    rows = [
        shared | one._asdict() | {"id": hashlib.sha256(one.document.encode()).hexdigest()[:24]}
        for one in refusals
    ]
    connection.execute(upsert(connection, refused_uploads).on_conflict_do_nothing(), rows)


def page(
    connection: Connection, patient_key: int, first: tuple[Instant, str], end: Instant, limit: int
) -> list[tuple[Instant, str, Refusal]]:
    columns = refused_uploads.c
    order = (columns.received_at, columns.id)
    query = select(*order, *(columns[name] for name in Refusal._fields))
    query = query.filter_by(patient_key=patient_key).where(tuple_(*order) >= first, order[0] < end)
    rows = connection.execute(query.order_by(*order).limit(limit))
    return [(time, id_, Refusal(*rest)) for time, id_, *rest in rows]
