"""A period's glucose, with every figure that reports show of it."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np

from glycast.analysis.episodes import Episode, EpisodeKind, high_episodes, low_episodes
from glycast.analysis.figures import Figures
from glycast.analysis.metrics import Metrics, metrics_of, wear_percent
from glycast.analysis.periods import USUAL_DAYS, Period
from glycast.analysis.targets import ENOUGH_WEAR_PERCENT, STANDARD, Targets
from glycast.analysis.trace import GAP_SECONDS, Trace, Values
from glycast.domain.glucose import Unit
from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY, MINUTE, Instant


@dataclass(frozen=True)
class Report:
    period: Period
    # Time that has not yet come is not time without a sensor.
    now: Instant
    trace: Trace
    targets: Targets = STANDARD

    @cached_property
    def metrics(self) -> Metrics | None:
        return metrics_of(self.trace, self.targets.range)

    @cached_property
    def episodes(self) -> dict[EpisodeKind, list[Episode]]:
        target = self.targets.range
        return low_episodes(self.trace, target) | high_episodes(self.trace, target)

    def figures(self, unit: Unit) -> Figures:
        return Figures(self.metrics, self.targets, self.period.elapsed_seconds(self.now), unit)

    @property
    def wear(self) -> float:
        return wear_percent(self.metrics, self.period.elapsed_seconds(self.now))

    @property
    def is_sufficient(self) -> bool:
        # Fourteen days by either clock, for callers who count in UTC across a clock change.
        length = max(
            self.period.clock_length, timedelta(seconds=self.period.end - self.period.start)
        )
        return length >= timedelta(days=USUAL_DAYS) and self.wear >= ENOUGH_WEAR_PERCENT

    @property
    def days_with_data(self) -> int:
        return len(np.unique(clock_seconds(self.trace.times, self.period.zone) // DAY))

    def per_week(self, count: int) -> float | None:
        """Of measured time, so that a sensor left off does not lower a rate."""
        return round(count * 7 * DAY / self.metrics.measured_seconds, 2) if self.metrics else None

    def within(self, period: Period) -> "Report":
        return Report(period, self.now, self.trace.between(period.start, period.end), self.targets)

    def days(self) -> list["Report"]:
        return [self.within(day) for day in self.period.days()]

    def lines(self) -> list[tuple[Values, Values]]:
        """A day's minutes on the clock and mg/dL, broken at gaps and where the clock goes back."""
        if not len(self.trace):
            return []
        seconds = clock_seconds(self.trace.times, self.period.zone) % DAY
        steps = np.diff(self.trace.times)
        breaks = np.flatnonzero((steps > GAP_SECONDS) | (np.diff(seconds) != steps)) + 1
        minutes, mg_dl = np.split(seconds / MINUTE, breaks), np.split(self.trace.mg_dl, breaks)
        return list(zip(minutes, mg_dl, strict=True))
