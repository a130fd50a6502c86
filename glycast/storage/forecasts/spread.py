"""A few recorded forecasts, evenly spread over a span, for a timeline."""

from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import BigInteger, Connection, Select, bindparam, func, select

from glycast.domain.forecast import RecordedForecast
from glycast.domain.time import Instant
from glycast.storage.forecasts.forecasts import forecasts, packed_days, recorded_from

_made = (forecasts.c.patient_key == bindparam("patient_key")) & forecasts.c.points.is_not(None)
_based_on = forecasts.c.based_on
_in_span = _made & (_based_on >= bindparam("start")) & (_based_on < bindparam("end"))
_oldest_and_newest = select(
    select(func.min(_based_on)).where(_in_span).scalar_subquery(),
    select(func.max(_based_on)).where(_in_span).scalar_subquery(),
)


def spread_forecasts(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> list[RecordedForecast]:
    """The newest in each of `most` stretches: the personal model's, where it made one."""
    span = {"patient_key": patient_key, "start": start, "end": end}
    times = [t for t in connection.execute(_oldest_and_newest, span).one() if t is not None]
    days = []
    for day in packed_days(connection, patient_key, start, end):
        if len(made := np.flatnonzero(day.was_made & (day.times >= start) & (day.times < end))):
            days.append((day, made))
            times += day.times[made[[0, -1]]].tolist()
    if not times:
        return []
    first, last = min(times), max(times)
    step = (last - first) // most + 1
    span |= {"start": first, "end": last + 1, "step": step}
    found = list(map(recorded_from, connection.execute(_newest_rows(most), span)))
    packed = {
        stretch: (day, index)
        for day, made in days
        for stretch, index in zip(((last - day.times[made]) // step).tolist(), made, strict=True)
    }
    found += [day[int(index)] for day, index in packed.values()]
    # The personal model's comes second, and so takes the place of the general one's.
    found.sort(key=lambda one: (one.based_on, one.kind))
    return list({(last - one.based_on) // step: one for one in found}.values())


@cache
def _newest_rows(steps: int) -> Select[*tuple[Any, ...]]:
    """One look into the index for each step, where grouping would read every forecast."""
    end, step = (bindparam(name, type_=BigInteger) for name in ("end", "step"))
    newest = select(func.max(_based_on)).where(_made).correlate(None)
    # Counted back from the end, so that no step reaches past it.
    times = [newest.where(_based_on < end - step * n).scalar_subquery() for n in range(steps)]
    return select(forecasts).where(_made, _based_on.in_(times), _based_on >= bindparam("start"))
