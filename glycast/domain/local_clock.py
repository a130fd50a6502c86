"""Many instants at once as a patient's own clock showed them."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.domain.time import DAY


def clock_seconds(times: NDArray[np.int64], zone: ZoneInfo) -> NDArray[np.int64]:
    """`// DAY` numbers the local day, and `% DAY` is the time of it."""
    if len(times) == 1:
        return np.asarray(times + _offsets(times, zone))
    # Asking the zone is slow, so it is asked twice a day unless the clocks changed.
    utc_days, day_of = np.unique(times // DAY, return_inverse=True)
    at_start = _offsets(utc_days * DAY, zone)
    offsets = at_start[day_of]
    on_change_day = (at_start != _offsets((utc_days + 1) * DAY, zone))[day_of]
    offsets[on_change_day] = _offsets(times[on_change_day], zone)
    return np.asarray(times + offsets)


def _offsets(times: NDArray[np.int64], zone: ZoneInfo) -> NDArray[np.int64]:
    found = [datetime.fromtimestamp(instant, zone).utcoffset() for instant in times.tolist()]
    return np.array(found, "timedelta64[s]").astype(np.int64)
