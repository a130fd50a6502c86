"""Whether a candidate is better than the model in service, on days that neither trained on."""

from dataclasses import dataclass

import numpy as np

from glycast.domain.forecast import ModelFile
from glycast.domain.insulin import TYPICAL_THERAPY, Therapy
from glycast.domain.record import Record
from glycast.domain.time import DAY, Instant
from glycast.models.forecast import scores
from glycast.models.forecast.forecaster import fitted_to, warns_of_low
from glycast.models.forecast.inputs import watched_seconds
from glycast.models.forecast.lows import Watch
from glycast.models.forecast.windows import cut_windows, forecast_origins
from glycast.models.tflite.runtime import Runtime

# More days judge better, but they are the newest, which would also have taught the most.
_HELD_OUT_SHARE = 0.1
_HELD_OUT_SECONDS = (DAY, 4 * DAY)


@dataclass(frozen=True)
class Marks:
    quantile_loss: float
    rmse_30: float | None
    rmse_60: float | None
    low_brier: float
    lows: int
    lows_warned: int
    false_alarms: int

    def is_worse_at_lows_than(self, other: "Marks", leeway: float = 0) -> bool:
        return self.low_brier > other.low_brier + leeway or self.lows_warned < other.lows_warned


def held_out_start(record: Record, trained_until: Instant | None) -> Instant | None:
    """None unless a full day of readings, gaps aside, is newer than `trained_until`."""
    times = record.reading_times
    watched = np.cumsum(watched_seconds(times))
    wanted = np.clip(watched[-1] * _HELD_OUT_SHARE, *_HELD_OUT_SECONDS)
    first = max(np.searchsorted(watched, watched[-1] - wanted, side="right") - 1, 0)
    if trained_until is not None:
        first = max(first, np.searchsorted(times, trained_until, side="right"))
    if first == len(times) or watched[-1] - watched[first] < _HELD_OUT_SECONDS[0]:
        return None
    return int(times[first])


class Trial:
    """Marks a model through its file, as it would be served."""

    def __init__(self, record: Record, start: Instant, therapy: Therapy = TYPICAL_THERAPY) -> None:
        origins = forecast_origins(record, start)
        self.windows = cut_windows(record, origins)
        self._watch = Watch(record, origins)
        self.therapy = therapy

    def can_be_marked(self) -> bool:
        return not np.isnan(self.windows.went_low).all()

    def mark(self, model: ModelFile) -> Marks:
        outputs = Runtime(fitted_to(self.therapy, model).tflite).run(self.windows.inputs)
        tally = self._watch.tally(warns_of_low(outputs))
        return Marks(
            quantile_loss=float(np.nanmean(scores.quantile_losses(outputs, self.windows))),
            rmse_30=scores.rmse(30, outputs["value"], self.windows),
            rmse_60=scores.rmse(60, outputs["value"], self.windows),
            low_brier=scores.low_brier_score(outputs, self.windows),
            lows=tally.events,
            lows_warned=len(tally.lead_minutes),
            false_alarms=tally.false_alarms,
        )
