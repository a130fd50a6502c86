"""Fewer points for a long chart, with every extreme and every total kept."""

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.basal import BasalRates
from glycast.analysis.trace import Values
from glycast.domain.entries import Dose, DoseKind
from glycast.domain.time import HOUR, MINUTE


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


def mean_rates(rates: BasalRates, most: int) -> list[Dose]:
    """A pump's rates as longer steps that deliver the same insulin."""
    if not len(rates.starts):
        return []
    first, last = int(rates.starts[0]), int(rates.ends[-1])
    step = step_seconds(last - first, most)
    edges = np.arange(first, last + step, step)
    steps = (edges[:-1], rates.units_between(edges), rates.seconds_between(edges))
    return [
        Dose(
            time,
            DoseKind.BASAL_RATE,
            units_per_hour=round(units * HOUR / seconds, 3),
            duration_minutes=round(seconds / MINUTE, 2),
        )
        for time, units, seconds in zip(*(column.tolist() for column in steps), strict=True)
        if seconds >= 1
    ]
