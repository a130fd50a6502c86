"""Long stretches of readings as arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Connection, Text, bindparam, cast, func, select

from glycast.domain.time import Instant
from glycast.storage.engine.prepared import Prepared
from glycast.storage.timeline.readings import readings

Arrays: TypeAlias = tuple[NDArray[np.int64], NDArray[np.float64]]


def rounded(number: ColumnElement[Any]) -> ColumnElement[int]:
    return cast(func.round(number), BigInteger)


def as_one_text(whole_numbers: ColumnElement[Any]) -> ColumnElement[str]:
    """Making a Python row of each would take most of a report's time. Nulls are left out."""
    return func.string_agg(cast(whole_numbers, Text), " ")


def whole_numbers_in(text: str | None) -> NDArray[np.int64]:
    return np.fromstring(text or "", np.int64, sep=" ")


# Time and hundredths of a mg/dL travel as one number.
_VALUE_BITS = 16
_packed = select(
    as_one_text(readings.c.time * 2**_VALUE_BITS + rounded(readings.c.mg_dl * 100))
).where(
    readings.c.patient_key == bindparam("patient_key"),
    readings.c.time >= bindparam("start"),
    readings.c.time < bindparam("end"),
)
_followed = Prepared(_packed.where(readings.c.followed))
_set_aside = Prepared(_packed.where(~readings.c.followed, ~readings.c.deleted))


def between(connection: Connection, patient_key: int, start: Instant, end: Instant) -> Arrays:
    """The times and mg/dL of the sensor that is followed, oldest first."""
    return _unpacked(_followed.run(connection, patient_key=patient_key, start=start, end=end)[0][0])


def set_aside(connection: Connection, patient_key: int, start: Instant, end: Instant) -> Arrays:
    """Likewise, for the readings that other sensors gave meanwhile."""
    [(text,)] = _set_aside.run(connection, patient_key=patient_key, start=start, end=end)
    return _unpacked(text)


def _unpacked(text: str | None) -> Arrays:
    packed = np.sort(whole_numbers_in(text), kind="stable")
    return packed >> _VALUE_BITS, (packed & (2**_VALUE_BITS - 1)) / 100
