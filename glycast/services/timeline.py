"""Everything that happened in a span, thinned to what a chart can show."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from glycast.analysis import thinning
from glycast.analysis.trace import Times, Values, gap_ends
from glycast.domain.alerts import Alert
from glycast.domain.entries import BASAL_RATE_HOLDS_SECONDS, Dose, Event, Meal, Sleep
from glycast.domain.time import DAY, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.storage import alerts, entries, timeline, traces
from glycast.storage.database import Database
from glycast.storage.forecasts import RecordedForecast

MOST_FORECASTS = 24
# Bars need more room than the points of a line.
_POINTS_PER_BAR = 5


@dataclass(frozen=True, slots=True)
class Timeline:
    reading_times: Times
    reading_mg_dl: Values
    gaps: list[tuple[Instant, Instant]]
    meals: list[tuple[str, Meal]]
    doses: list[tuple[str, Dose]]
    # Time, units an hour, minutes and id; an average has no id.
    basal_rates: Sequence[Sequence[Any]]
    # The id, then the fields of an `ActivityEpoch`; a sum has no id.
    activity: Sequence[Sequence[Any]]
    sleep: list[tuple[str, Sleep]]
    events: list[tuple[str, Event]]
    alerts: list[Alert]
    forecasts: list[RecordedForecast]
    thinned: list[str]


def timeline_of(
    db: Database, patient: Patient, start: Instant, end: Instant, most_points: int
) -> Timeline:
    span, most_bars = (patient.key, start, end), most_points // _POINTS_PER_BAR
    with db.read() as connection:
        times, mg_dl = traces.between(connection, *span)
        kept, after_gaps = thinning.extremes(mg_dl, most_points), gap_ends(times)
        rates, are_means = _basal_rates(connection, *span, most_bars)
        activity, are_sums = _activity(connection, *span, most_bars)
        sleep = timeline.with_ids(connection, entries.sleep, patient.key, start - DAY, end)
        is_thinned = {"readings": len(kept) < len(times), "doses": are_means, "activity": are_sums}
        return Timeline(
            times[kept],
            mg_dl[kept],
            list(zip(times[after_gaps - 1].tolist(), times[after_gaps].tolist(), strict=True)),
            timeline.with_ids(connection, entries.meals, *span),
            timeline.doses_in_units(connection, *span),
            rates,
            activity,
            [(sleep_id, period) for sleep_id, period in sleep if period.end > start],
            timeline.with_ids(connection, entries.events, *span),
            alerts.page(connection, patient.key, (start, ""), end),
            timeline.spread_forecasts(connection, *span, MOST_FORECASTS),
            [series for series, was in is_thinned.items() if was],
        )


def _basal_rates(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[Sequence[Sequence[Any]], bool]:
    """With the rate that is running when the span begins."""
    rates = timeline.basal_rates(connection, patient_key, start - BASAL_RATE_HOLDS_SECONDS, end)
    first = bisect_right(rates, start, key=lambda rate: rate[0])
    if first:
        time, _, minutes, _ = rates[first - 1]
        first -= minutes is None or time + minutes * MINUTE >= start
    rates = rates[first:]
    if len(rates) <= most:
        return rates, False
    until = max(min(end, now()), rates[-1][0])
    means = thinning.mean_rates([rate[:3] for rate in rates], until, most)
    return [(*mean, None) for mean in means], True


def _activity(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[Sequence[Sequence[Any]], bool]:
    epochs = timeline.epochs(connection, patient_key, start, end, most + 1)
    if len(epochs) <= most:
        return epochs, False
    step = thinning.step_seconds(max(min(end, now()) - epochs[0].time, 0), most)
    sums = timeline.summed_epochs(connection, patient_key, start, end, step)
    return [(None, *row[1:]) for row in sums], True
