"""A pump's rates: the one at a moment, those that were told of, and those of its schedule."""

from sqlalchemy import Connection, bindparam

from glycast.domain.basal import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.dose_checks import DAILY_KINDS
from glycast.domain.entries import Dose, DoseKind
from glycast.domain.ingest import SCHEDULE
from glycast.domain.time import Instant
from glycast.storage.engine.schema import select_fields
from glycast.storage.timeline.entries import doses

_column = doses.table.c
_is_rate = _column.kind == DoseKind.BASAL_RATE
_counted = select_fields(doses.table, Dose).where(
    _column.patient_key == bindparam("patient_key"), doses.counted, _column.time < bindparam("end")
)
_in_span = _counted.where(_column.time >= bindparam("start"))
_last = _in_span.where(_is_rate).order_by(_column.time.desc(), _column.id.desc()).limit(1)
# As an expression, so that the database goes by time and not through the index of senders.
_is_only_scheduled = (_column.sender + "" == SCHEDULE) & _column.provenance.is_(None)
_is_only_scheduled &= ~_column.has_copies
_told = _counted.where(
    _column.time >= bindparam("earlier"),
    _column.kind.in_(DAILY_KINDS) | (_is_rate & (_column.time >= bindparam("start"))),
    ~_is_only_scheduled,
).order_by(_column.time, _column.id)
_scheduled = _in_span.add_columns(_column.id).where(_is_only_scheduled)


def last_before(connection: Connection, patient_key: int, time: Instant) -> list[Dose]:
    """The one that may still hold then, if there is one."""
    span = {"patient_key": patient_key, "start": time - BASAL_RATE_HOLDS_SECONDS, "end": time}
    return [Dose(*row) for row in connection.execute(_last, span)]


def told(
    connection: Connection, patient_key: int, start: Instant, end: Instant, lookback_seconds: int
) -> list[Dose]:
    """The rates of a span but for the schedule's own, with the slow injections of a longer one."""
    span = {"patient_key": patient_key, "earlier": start - lookback_seconds, "start": start}
    return [Dose(*row) for row in connection.execute(_told, span | {"end": end}).all()]


def scheduled(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> dict[str, Dose]:
    """By id, the schedule's rates that nobody has corrected or confirmed."""
    span = {"patient_key": patient_key, "start": start, "end": end}
    return {row[-1]: Dose(*row[:-1]) for row in connection.execute(_scheduled, span).all()}
