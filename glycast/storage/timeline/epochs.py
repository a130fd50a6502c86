"""Long stretches of activity epochs as arrays."""

import numpy as np
from sqlalchemy import Connection, bindparam, case, func, select

from glycast.domain.activity import LONGEST_EPOCH_SECONDS, ActivitySource, Epochs, Spans
from glycast.domain.entries import IntervalStatus
from glycast.domain.time import Instant
from glycast.storage.timeline import entries
from glycast.storage.timeline.traces import as_one_text, rounded, whole_numbers_in

_HUNDREDTHS = 100
_RESTING, _DISCARDED = 1, 2

_table = entries.activity.table.c
_state = case(
    (_table.status == IntervalStatus.REST, _RESTING),
    (_table.status.in_([IntervalStatus.SLEEP, IntervalStatus.EXCLUDED]), _DISCARDED),
    else_=0,
)
_between = select(
    as_one_text(_table.time),
    as_one_text(_table.seconds),
    as_one_text(_state),
    as_one_text(func.coalesce(rounded(_table.counts * _HUNDREDTHS), -1)),
    as_one_text(func.coalesce(_table.steps * _HUNDREDTHS, -1)),
).where(
    _table.patient_key == bindparam("patient_key"),
    _table.time >= bindparam("start"),
    _table.time < bindparam("end"),
    entries.activity.counted,
)


def between(connection: Connection, patient_key: int, start: Instant, end: Instant) -> list[Epochs]:
    """The counts and the steps, of which either is left out if there are none."""
    texts = connection.execute(_between, {"patient_key": patient_key, "start": start, "end": end})
    times, seconds, states, *series = map(whole_numbers_in, texts.one())
    is_too_long, found = seconds > LONGEST_EPOCH_SECONDS, []
    for source, amounts in zip((ActivitySource.COUNTS, ActivitySource.STEPS), series, strict=True):
        if (is_given := amounts >= 0).any():
            kept = (is_given | (states == _DISCARDED)) & ~is_too_long
            found.append(
                Epochs(
                    source,
                    Spans(times[kept], seconds[kept]),
                    np.where(is_given, amounts / _HUNDREDTHS, np.nan)[kept],
                    resting=states[kept] == _RESTING,
                    discarded=states[kept] == _DISCARDED,
                    too_long=int((is_given & is_too_long).sum()),
                )
            )
    return found
