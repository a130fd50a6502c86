"""Activity and glucose, cleaned and joined in windows of the patient's own day."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.periods import Period
from glycast.analysis.trace import Times, Values
from glycast.domain.activity import ActivitySource, Epochs, Spans
from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY, HOUR, MINUTE

WINDOW_MINUTES = (20, 40, 60)
_FIRST_LABEL_SECONDS = 6 * HOUR
# A 20-minute window holds too few longer epochs for them to have a standard deviation.
_LONGEST_SAMPLED_EPOCH_SECONDS = 5 * MINUTE
_LONGEST_CADENCE_SECONDS = 15 * MINUTE
# Half the expected samples, less a little for sensors that stamp a reading early.
_LEAST_COVERAGE = 0.49


class Statistic(StrEnum):
    MEAN = "mean"
    SD = "sd"


class Glucose(NamedTuple):
    """Oldest first."""

    times: Times
    mg_dl: Values


@dataclass(frozen=True)
class Windows:
    """Each array has a row for each day and a column for each window. NaN is a dropped window."""

    minutes: int
    # The activity a minute, and the standard deviation of its epochs.
    activity: dict[Statistic, Values]
    glucose: dict[Statistic, Values]
    resting: NDArray[np.bool_]
    # How many had both streams, but were dropped as sleep or as excluded.
    discarded: int
    grid: "Grid"

    @property
    def kept(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.activity[Statistic.MEAN] + self.glucose[Statistic.MEAN])

    @property
    def longest_run_of_days(self) -> int:
        empty_days = np.flatnonzero(np.pad(~self.kept.any(axis=1), 1, constant_values=True))
        return int(np.diff(empty_days).max()) - 1


class Grid:
    """Windows from local midnight. Each is labelled with its end, which belongs to it."""

    def __init__(self, period: Period, minutes: int) -> None:
        self.zone, self.width = period.zone, minutes * MINUTE
        self.origin = int(clock_seconds(np.array([period.start]), period.zone)[0]) // DAY * DAY
        self.shape = (period.day_count, DAY // self.width)

    def window_of(self, clock: Times) -> Times:
        return -((self.origin - clock) // self.width)

    def totals(self, windows: Times, weights: NDArray[np.generic] | None = None) -> Values:
        """By day and window, of the windows labelled 06:00 to 23:59."""
        size = self.shape[0] * self.shape[1]
        sums = np.bincount(np.clip(windows, -1, size) + 1, weights, size + 2)[1:-1]
        return sums.reshape(self.shape)[:, -(-_FIRST_LABEL_SECONDS // self.width) :].astype(float)

    def overlaps(self, spans: Spans) -> tuple[Times, Times, Times]:
        """For each piece of a span that lies in one window: the span, the window, the seconds."""
        firsts = self.window_of(spans.starts + 1)
        counts = self.window_of(spans.starts + spans.seconds) - firsts + 1
        span = np.repeat(np.arange(len(counts)), counts)
        windows = firsts[span] + np.arange(len(span)) - (np.cumsum(counts) - counts)[span]
        ends, starts = self.origin + windows * self.width, spans.starts[span]
        ends_within = np.minimum(starts + spans.seconds[span], ends)
        return span, windows, ends_within - np.maximum(starts, ends - self.width)

    def moments(self, windows: Times, values: Values, seconds: Times) -> tuple[Values, Values]:
        """Mean and standard deviation (n - 1); NaN where under half the window is covered."""
        count = self.totals(windows)
        count[self.totals(windows, seconds) < _LEAST_COVERAGE * self.width] = np.nan
        mean = self.totals(windows, values) / count
        spread = np.maximum(self.totals(windows, values**2) - count * mean**2, 0)
        return mean, np.sqrt(spread / np.where(count > 1, count - 1, np.nan))


def is_sampled(epochs: Epochs) -> bool:
    """Whether these are the method's own kind: counts in short epochs."""
    is_short = epochs.spans.seconds <= _LONGEST_SAMPLED_EPOCH_SECONDS
    return epochs.source is ActivitySource.COUNTS and 2 * int(is_short.sum()) > len(is_short)


def cut_windows(period: Period, epochs: Epochs, glucose: Glucose, sleep: Spans) -> list[Windows]:
    """One for each of `WINDOW_MINUTES`."""
    spans, sleep = _on_the_clock(epochs.spans, period.zone), _on_the_clock(sleep, period.zone)
    reading_clock, cadences = clock_seconds(glucose.times, period.zone), _cadences(glucose.times)
    all_windows = []
    for minutes in WINDOW_MINUTES:
        grid = Grid(period, minutes)
        rate, deviation, resting, unusable = _activity(grid, epochs, spans)
        unusable |= grid.totals(grid.overlaps(sleep)[1]) > 0
        level, swing = grid.moments(grid.window_of(reading_clock), glucose.mg_dl, cadences)
        discarded = int((unusable & ~np.isnan(rate + level)).sum())
        rate[unusable] = deviation[unusable] = np.nan
        activity = {Statistic.MEAN: rate, Statistic.SD: deviation}
        readings = {Statistic.MEAN: level, Statistic.SD: swing}
        all_windows.append(Windows(minutes, activity, readings, resting, discarded, grid))
    return all_windows


def _activity(
    grid: Grid, epochs: Epochs, spans: Spans
) -> tuple[Values, Values, NDArray[np.bool_], NDArray[np.bool_]]:
    epoch: Times | slice
    if is_sampled(epochs):
        epoch, windows, seconds = slice(None), grid.window_of(spans.starts), spans.seconds
    else:
        # A 15-minute count of steps is shared among the windows that it lasts through.
        epoch, windows, seconds = grid.overlaps(spans)
    unusable = grid.totals(windows[epochs.discarded[epoch]]) > 0
    resting = grid.totals(windows[~epochs.resting[epoch]]) == 0
    rates = (epochs.amounts * MINUTE / spans.seconds)[epoch]
    known = ~np.isnan(rates)
    windows, seconds, rates = windows[known], seconds[known], rates[known]
    mean, deviation = grid.moments(windows, rates, seconds)
    weighted = grid.totals(windows, rates * seconds) / np.maximum(grid.totals(windows, seconds), 1)
    # In counts an epoch, as published. Rates keep it comparable when the epoch's length changes.
    usual_minutes = np.median(spans.seconds) / MINUTE if len(spans.seconds) else 1
    return np.where(np.isnan(mean), np.nan, weighted), deviation * usual_minutes, resting, unusable


def _on_the_clock(spans: Spans, zone: ZoneInfo) -> Spans:
    return Spans(clock_seconds(spans.starts, zone), spans.seconds)


def _cadences(times: Times) -> Times:
    """The sensor's interval around each reading, which may change with the sensor."""
    if len(times) < 2:
        return np.zeros_like(times)
    gaps = np.pad(np.diff(times), (4, 5), mode="reflect")
    usual = np.median(np.lib.stride_tricks.sliding_window_view(gaps, 9), axis=1)
    return np.asarray(np.minimum(usual, _LONGEST_CADENCE_SECONDS), np.int64)
