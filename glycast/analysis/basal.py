"""The insulin that a pump's basal rates deliver."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glycast.analysis.trace import Times, Values
from glycast.domain.basal import longest_seconds
from glycast.domain.entries import Dose
from glycast.domain.time import END_OF_TIME, HOUR, Instant


class BasalRates(NamedTuple):
    """Oldest first, and none overlapping the next."""

    starts: Times
    ends: Times
    per_hour: Values

    @classmethod
    def of(cls, times: Times, per_hour: Values, duration_minutes: Values) -> "BasalRates":
        """Of rates as they were set. A duration is NaN where none was given."""
        durations, which = np.unique(duration_minutes, return_inverse=True)
        longest = [longest_seconds(None if np.isnan(one) else one) for one in durations.tolist()]
        ends = times + np.array(longest, np.int64)[which]
        return cls(times, np.minimum(ends, np.append(times[1:], END_OF_TIME)), per_hour)

    @classmethod
    def of_doses(cls, rates: Sequence[Dose]) -> "BasalRates":
        columns = [(rate.time, rate.units_per_hour, rate.duration_minutes) for rate in rates]
        times, per_hour, minutes = np.array(columns, np.float64).reshape(-1, 3).T
        return cls.of(times.astype(np.int64), per_hour, minutes)

    def until(self, end: Instant) -> "BasalRates":
        """What has not yet been delivered is left out."""
        begun = self.starts < end
        return BasalRates(self.starts[begun], self.ends[begun].clip(max=end), self.per_hour[begun])

    def units_between(self, edges: Times) -> Values:
        """From each edge to the next."""
        return self._integral(edges, self.per_hour / HOUR)

    def seconds_between(self, edges: Times) -> Values:
        """How long any rate held, from each edge to the next."""
        return self._integral(edges, np.ones(len(self.starts)))

    def _integral(self, edges: Times, heights: Values) -> Values:
        if not len(self.starts):
            return np.zeros(len(edges) - 1)
        held = self.ends - self.starts
        before = np.append(0, (heights * held).cumsum())
        current = np.maximum(np.searchsorted(self.starts, edges, "right") - 1, 0)
        into = np.clip(edges - self.starts[current], 0, held[current])
        between: Values = np.diff(before[current] + heights[current] * into)
        return between
