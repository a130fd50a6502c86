"""How much is arriving, and whether its forecasts keep up."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.forecasts.forecasts import forecasts
from glycast.storage.timeline.readings import readings


class UploadCounts(NamedTuple):
    patients: int
    readings: int
    forecasts_made: int
    forecasts_refused: int


def since(connection: Connection, start: Instant) -> UploadCounts:
    """Patient by patient, so that the keys find the rows and history's length does not matter."""
    own_readings = (readings.c.patient_key == users.c.key) & (readings.c.time >= start)
    own_forecasts = (forecasts.c.patient_key == users.c.key) & (forecasts.c.based_on >= start)
    per_patient = select(
        select(func.count()).where(own_readings).scalar_subquery(),
        select(func.count(forecasts.c.points)).where(own_forecasts).scalar_subquery(),
        select(func.count(forecasts.c.reason)).where(own_forecasts).scalar_subquery(),
    ).select_from(users)
    rows = connection.execute(per_patient).all()
    totals = (sum(row[column] for row in rows) for column in range(3))
    return UploadCounts(sum(row[0] > 0 for row in rows), *totals)
