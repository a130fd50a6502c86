"""Raw motion: an upload until it is recognised, and for good only what the patient has labelled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Double,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    select,
)

from glycast.domain.motion import Activity, Motion
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, upsert, user_column


def _samples_table(name: str) -> Table:
    return Table(
        name,
        metadata,
        user_column(primary_key=True),
        Column("id", Text, primary_key=True),
        Column("start", Time, nullable=False),
        Column("end", Time, nullable=False),
        Column("label", choice(Activity)),
        Column("hz", Double, nullable=False),
        Column("columns", Integer, nullable=False),
        # Little-endian 32-bit floats, row after row.
        Column("samples", LargeBinary, nullable=False),
    )


uploads, recordings = _samples_table("motion_uploads"), _samples_table("motion_recordings")

# Which way was up, in the phone's axes, when the latest upload ended.
uprights = Table(
    "motion_uprights",
    metadata,
    user_column(primary_key=True),
    Column("time", Time, nullable=False),
    Column("direction", JSON, nullable=False),
)


@dataclass(frozen=True, slots=True)
class Stretch:
    id: str
    start: Instant
    end: Instant
    label: Activity | None


def insert(
    connection: Connection, table: Table, patient_key: int, stretch: Stretch, motion: Motion
) -> None:
    values = {name: getattr(stretch, name) for name in Stretch.__slots__} | {
        "patient_key": patient_key,
        "hz": motion.hz,
        "columns": motion.samples.shape[1],
        "samples": motion.samples.astype("<f4").tobytes(),
    }
    connection.execute(table.insert(), values)


def stretches(connection: Connection, table: Table, patient_key: int) -> list[Stretch]:
    query = select_fields(table, Stretch).filter_by(patient_key=patient_key).order_by("start")
    return [Stretch(*row) for row in connection.execute(query)]


def load(
    connection: Connection, table: Table, patient_key: int, stretch_id: str
) -> tuple[Stretch, Motion] | None:
    query = select_fields(table, Stretch).add_columns(
        table.c.hz, table.c["columns"], table.c.samples
    )
    row = connection.execute(query.filter_by(patient_key=patient_key, id=stretch_id)).first()
    if row is None:
        return None
    *fields, hz, columns, samples = row
    return Stretch(*fields), Motion(hz, np.frombuffer(samples, "<f4").reshape(-1, columns))


def remove(connection: Connection, table: Table, patient_key: int, stretch_id: str) -> None:
    connection.execute(delete(table).filter_by(patient_key=patient_key, id=stretch_id))


def upright_at(
    connection: Connection, patient_key: int, earliest: Instant, latest: Instant
) -> NDArray[np.float32]:
    """Zeros unless the latest upload ended in that span."""
    query = select(uprights.c.direction).filter_by(patient_key=patient_key)
    found = connection.scalar(query.where(uprights.c.time.between(earliest, latest)))
    return np.array(found or [0, 0, 0], np.float32)


def set_upright(
    connection: Connection, patient_key: int, time: Instant, direction: NDArray[np.float32]
) -> None:
    values = {"time": time, "direction": direction.tolist()}
    statement = upsert(connection, uprights).values(patient_key=patient_key, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["patient_key"], set_=values))
