"""Whether someone is far more active just now than they usually are."""

import numpy as np

from glycast.analysis.trace import Values
from glycast.domain.activity import Epochs
from glycast.domain.time import DAY, MINUTE, Instant

RECENT_SECONDS = 20 * MINUTE
# Watches hand their counts over late, so the window may have ended this long ago.
LONGEST_DELAY_SECONDS = 20 * MINUTE
HISTORY_SECONDS = 7 * DAY
_FEWEST_PAST_WINDOWS = 3 * 24
# The method's own threshold, the mean, is passed by two windows in five: too many to alert on.
_USUAL_QUANTILE = 0.9


def is_unusually_active(epochs: Epochs, now: Instant) -> bool:
    """The newest 20 minutes against each earlier 20. Only the past sets the threshold."""
    starts, seconds = epochs.spans
    usable = ~(np.isnan(epochs.amounts) | epochs.discarded) & (starts < now)
    starts, ends, rates = starts[usable], (starts + seconds)[usable], epochs.amounts / seconds
    if not usable.any() or (latest := min(ends.max(), now)) < now - LONGEST_DELAY_SECONDS:
        return False
    edges = np.arange(latest - HISTORY_SECONDS, latest + 1, RECENT_SECONDS)
    times = np.concatenate([starts, ends])
    order = times.argsort()

    def totals(per_second: Values) -> Values:
        running = np.concatenate([per_second, -per_second])[order].cumsum()
        so_far = np.append(0, (running[:-1] * np.diff(times[order])).cumsum())
        return np.asarray(np.diff(np.interp(edges, times[order], so_far)))

    amounts, covered = totals(rates[usable]).round(6), totals(np.ones(len(starts)))
    is_known = covered >= RECENT_SECONDS / 2
    *past, recent = amounts[is_known] / covered[is_known] if is_known[-1] else [0]
    if len(past) < _FEWEST_PAST_WINDOWS:
        return False
    return bool(recent > 1.01 * max(np.quantile(past, _USUAL_QUANTILE), np.mean(past)))
