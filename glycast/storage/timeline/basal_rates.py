"""The pump's rate at a moment, without reading the day of rates that led up to it."""

from sqlalchemy import Connection, bindparam

from glycast.domain.entries import BASAL_RATE_HOLDS_SECONDS, Dose, DoseKind
from glycast.domain.time import Instant
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import select_fields
from glycast.storage.timeline.entries import doses

_column = doses.table.c
_last = Prepared(
    select_fields(doses.table, Dose)
    .where(_column.patient_key == bindparam("patient_key"), _column.kind == DoseKind.BASAL_RATE)
    .where(doses.counted)
    .where(_column.time >= bindparam("start"), _column.time < bindparam("end"))
    .order_by(_column.time.desc(), _column.id.desc())
    .limit(1)
)


def last_before(connection: Connection, patient_key: int, time: Instant) -> list[Dose]:
    """The one that may still hold then, if there is one."""
    span = {"start": time - BASAL_RATE_HOLDS_SECONDS, "end": time}
    return [Dose(*row) for row in _last.run(connection, patient_key=patient_key, **span)]
