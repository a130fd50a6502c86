"""Long stretches of readings as arrays."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Connection, Text, and_, bindparam, cast, func, select

from glycast.domain.entries import Reading
from glycast.domain.time import Instant
from glycast.storage.readings import readings

# Time and hundredths of a mg/dL travel as one number, and all the numbers as one text:
# making a Python row of each reading would take most of a report's time.
_VALUE_BITS = 16
_packed = readings.c.time * 2**_VALUE_BITS + cast(func.round(readings.c.mg_dl * 100), BigInteger)
_counted = and_(
    readings.c.patient_key == bindparam("patient_key"),
    readings.c.time >= bindparam("start"),
    readings.c.time < bindparam("end"),
    ~readings.c.deleted,
)
_between = select(func.aggregate_strings(cast(_packed, Text), " ")).where(_counted)
_count = select(func.count()).where(_counted)
_newest_first = (
    select(readings.c.time, readings.c.mg_dl)
    .where(_counted)
    .order_by(readings.c.time.desc())
    .limit(bindparam("limit"))
)


def between(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Times and mg/dL, oldest first."""
    text = connection.scalar(_between, {"patient_key": patient_key, "start": start, "end": end})
    packed = np.sort(np.fromstring(text or "", np.int64, sep=" "), kind="stable")
    return packed >> _VALUE_BITS, (packed & (2**_VALUE_BITS - 1)) / 100


def count(connection: Connection, patient_key: int, start: Instant, end: Instant) -> int:
    span = {"patient_key": patient_key, "start": start, "end": end}
    return connection.execute(_count, span).scalar_one()


def newest_first(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> list[Reading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(Reading._make, connection.execute(_newest_first, span)))
