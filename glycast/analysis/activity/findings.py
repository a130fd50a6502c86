"""One person's activity set against their glucose, from whichever source says most."""

from collections.abc import Sequence
from dataclasses import dataclass

from glycast.analysis.activity import gradients
from glycast.analysis.activity.gradients import Gradients, Method, Threshold
from glycast.analysis.activity.windows import Glucose, Statistic, Windows, cut_windows, is_sampled
from glycast.analysis.periods import Period
from glycast.domain.activity import ActivitySource, Epochs, Spans


@dataclass(frozen=True, slots=True)
class Options:
    # None is the source with the most windows.
    source: ActivitySource | None = None
    # None is the published standard deviation for counts. Steps come too seldom to have one.
    activity: Statistic | None = None
    glucose: Statistic = Statistic.MEAN
    threshold: Threshold = Threshold.GRADIENT


@dataclass(frozen=True, slots=True)
class Findings:
    source: ActivitySource
    method: Method
    # Both hold one for each length of window, shortest first.
    windows: list[Windows]
    gradients: list[Gradients]

    @property
    def sufficient(self) -> bool:
        """Where no activity stands out, as with workouts alone, every score is an accident."""
        has_days = self.windows[0].longest_run_of_days >= gradients.FEWEST_CONSECUTIVE_DAYS
        return has_days and self.gradients[0].non_standard > 0


def findings_of(
    period: Period, sources: Sequence[Epochs], glucose: Glucose, sleep: Spans, options: Options
) -> Findings | None:
    """None if no window has both activity and glucose."""
    candidates = [
        (epochs, windows)
        for epochs in sources
        if options.source in (None, epochs.source) and len(epochs.amounts) and period.day_count
        if (windows := cut_windows(period, epochs, glucose, sleep))[0].kept.any()
    ]
    if not candidates:
        return None
    epochs, windows = max(candidates, key=lambda candidate: int(candidate[1][0].kept.sum()))
    statistic = options.activity or (Statistic.SD if is_sampled(epochs) else Statistic.MEAN)
    method = Method(statistic, options.glucose, options.threshold)
    return Findings(epochs.source, method, windows, [gradients.analyse(w, method) for w in windows])
