"""Long stretches of readings as arrays."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Connection, Text, and_, bindparam, cast, func, select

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


def between(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Times and mg/dL, oldest first."""
    text = connection.scalar(_between, {"patient_key": patient_key, "start": start, "end": end})
    packed = np.sort(np.fromstring(text or "", np.int64, sep=" "), kind="stable")
    return packed >> _VALUE_BITS, (packed & (2**_VALUE_BITS - 1)) / 100
