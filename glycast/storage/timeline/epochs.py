"""Long stretches of activity epochs as arrays."""

import numpy as np
from sqlalchemy import BigInteger, Connection, bindparam, case, cast, func, select

from glycast.domain.activity import ActivitySource, Epochs, Spans
from glycast.domain.entries import IntervalStatus
from glycast.domain.time import HOUR, Instant
from glycast.storage.timeline import entries
from glycast.storage.timeline.traces import as_one_text, whole_numbers_in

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


_between = select(
    as_one_text((_table.time * 2**_SECONDS_BITS + _table.seconds) * 4 + _state),
    as_one_text(func.coalesce(cast(_table.counts * _HUNDREDTHS + 0.4, BigInteger), -1)),
    as_one_text(func.coalesce(_table.steps * _HUNDREDTHS, -1)),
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
    packed, *series = map(whole_numbers_in, texts.one())
    found = []
    for source, amounts in zip((ActivitySource.COUNTS, ActivitySource.STEPS), series, strict=True):
        if (is_given := amounts >= 0).any():
            kept = is_given | (packed % 4 == _DISCARDED)
            when, state = np.divmod(packed[kept], 4)
            spans = Spans(*np.divmod(when, 2**_SECONDS_BITS))
            values = np.where(is_given, amounts / _HUNDREDTHS, np.nan)[kept]
            found.append(Epochs(source, spans, values, state == _RESTING, state == _DISCARDED))
    return found
