"""Fewer points for a long chart, with every extreme and every total kept."""

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.trace import Times, Values
from glycast.domain.time import MINUTE, Instant

# Time, units an hour and minutes.
RateRow = tuple[Instant, float, float | None]


def extremes(mg_dl: Values, most: int) -> NDArray[np.intp]:
    """Indices of the first and last reading, and of the lowest and highest in each stretch.

    The stretches hold equally many readings, so an empty year takes none of the points.
    """
    if len(mg_dl) <= most:
        return np.arange(len(mg_dl))
    width = -(-len(mg_dl) // (most // 2 - 1))
    stretches = np.pad(mg_dl, (0, -len(mg_dl) % width), "edge").reshape(-1, width)
    starts = np.arange(len(stretches)) * width
    lowest, highest = starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)
    return np.unique(np.concatenate([lowest, highest, [0, len(mg_dl) - 1]]))


def step_seconds(span_seconds: int, most: int) -> int:
    """The shortest whole number of five minutes that cuts the span into at most `most`."""
    return (span_seconds // ((most - 1) * 5 * MINUTE) + 1) * 5 * MINUTE


def mean_rates(
    times: Times, per_hour: Values, longest_seconds: Times, end: Instant, most: int
) -> list[RateRow]:
    """A pump's rates as longer steps that deliver the same insulin."""
    held = np.minimum(longest_seconds, np.diff(times, append=max(end, times[-1])))
    step = step_seconds(int(times[-1] + held[-1] - times[0]), most)
    edges = np.arange(times[0], times[-1] + held[-1] + step, step)
    running = _within_steps(edges, times, held, np.ones(len(times)))
    delivered = _within_steps(edges, times, held, per_hour)
    runs = running >= 1
    means = edges[:-1][runs], (delivered[runs] / running[runs]).round(3)
    columns = (column.tolist() for column in (*means, (running[runs] / MINUTE).round(2)))
    return list(zip(*columns, strict=True))


def _within_steps(edges: Times, times: Times, held: Times, rates: Values) -> Values:
    """The integral of the rates between each edge and the next."""
    before = np.append(0, (rates * held).cumsum())
    current = np.searchsorted(times, edges, "right") - 1
    total = before[current] + rates[current] * np.minimum(edges - times[current], held[current])
    within: Values = np.diff(total)
    return within
