"""Long stretches of activity epochs as arrays."""

from typing import Any

import numpy as np
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Text,
    bindparam,
    case,
    cast,
    func,
    select,
)

from glycast.domain.activity import ActivitySource, Epochs, Spans
from glycast.domain.entries import IntervalStatus
from glycast.domain.time import HOUR, Instant
from glycast.storage import entries

# A longer epoch, such as a day's total, says nothing of when the activity was.
_LONGEST_SECONDS = HOUR
_SECONDS_BITS = 12
_HUNDREDTHS = 100
_RESTING, _DISCARDED = 1, 2

_table = entries.activity.table.c
_state = case(
    (_table.status == IntervalStatus.REST, _RESTING),
    (_table.status.in_([IntervalStatus.SLEEP, IntervalStatus.EXCLUDED]), _DISCARDED),
    else_=0,
)


def _as_text(whole_numbers: ColumnElement[Any]) -> ColumnElement[str]:
    """As in `traces`: 90 days of 15 seconds are half a million rows. Nulls are left out."""
    return func.aggregate_strings(cast(whole_numbers, Text), " ")


_between = select(
    _as_text((_table.time * 2**_SECONDS_BITS + _table.seconds) * 4 + _state),
    _as_text(func.coalesce(cast(_table.counts * _HUNDREDTHS + 0.4, BigInteger), -1)),
    _as_text(func.coalesce(_table.steps * _HUNDREDTHS, -1)),
).where(
    _table.patient_key == bindparam("patient_key"),
    _table.time >= bindparam("start"),
    _table.time < bindparam("end"),
    _table.seconds <= _LONGEST_SECONDS,
    ~_table.deleted & _table.merged_into.is_(None),
)


def between(connection: Connection, patient_key: int, start: Instant, end: Instant) -> list[Epochs]:
    """The counts and the steps, of which either is left out if there are none."""
    texts = connection.execute(_between, {"patient_key": patient_key, "start": start, "end": end})
    packed, *series = (np.fromstring(text or "", np.int64, sep=" ") for text in texts.one())
    found = []
    for source, amounts in zip((ActivitySource.COUNTS, ActivitySource.STEPS), series, strict=True):
        if (is_given := amounts >= 0).any():
            kept = is_given | (packed % 4 == _DISCARDED)
            when, state = np.divmod(packed[kept], 4)
            spans = Spans(*np.divmod(when, 2**_SECONDS_BITS))
            values = np.where(is_given, amounts / _HUNDREDTHS, np.nan)[kept]
            found.append(Epochs(source, spans, values, state == _RESTING, state == _DISCARDED))
    return found
