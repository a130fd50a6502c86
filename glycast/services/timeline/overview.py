"""Everything that happened in a span, thinned to what a chart can show."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection

from glycast.analysis import thinning
from glycast.analysis.trace import Times, Values, gap_ends
from glycast.domain.alerts import Alert
from glycast.domain.entries import DoseKind, Event, Meal, Sleep
from glycast.domain.motion import ActivitySpan
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient
from glycast.services.activity import activities
from glycast.storage.alerts import alerts
from glycast.storage.engine.database import Database
from glycast.storage.forecasts.forecasts import RecordedForecast
from glycast.storage.timeline import entries, overview, traces

# Each looks two hours ahead, so these cover a day.
MOST_FORECASTS = 12
# Bars need more room than the points of a line.
_POINTS_PER_BAR = 10
_BASAL_RATE = DoseKind.BASAL_RATE.value


@dataclass(frozen=True, slots=True)
class Timeline:
    reading_times: Times
    reading_mg_dl: Values
    gaps: list[tuple[Instant, Instant]]
    meals: list[tuple[str, Meal]]
    # These come in thousands, so they stay rows: the id, then the fields of a `Dose` or an
    # `ActivityEpoch`. An average or a sum has no id.
    doses: Sequence[Sequence[Any]]
    activity: Sequence[Sequence[Any]]
    activities: list[ActivitySpan]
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
        sleep = overview.with_ids(connection, entries.sleep, patient.key, start - DAY, end)
        is_thinned = {"readings": len(kept) < len(times), "doses": are_means, "activity": are_sums}
        recognised, is_thinned["activities"] = activities.on_timeline(connection, *span, most_bars)
        return Timeline(
            times[kept],
            mg_dl[kept],
            list(zip(times[after_gaps - 1].tolist(), times[after_gaps].tolist(), strict=True)),
            overview.with_ids(connection, entries.meals, *span),
            sorted([*overview.doses_in_units(connection, *span), *rates], key=itemgetter(1)),
            activity,
            recognised,
            [(sleep_id, period) for sleep_id, period in sleep if period.end > start],
            overview.with_ids(connection, entries.events, *span),
            alerts.page(connection, patient.key, (start, ""), end),
            overview.spread_forecasts(connection, *span, MOST_FORECASTS),
            [series for series, was in is_thinned.items() if was],
        )


def _basal_rates(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[Sequence[Sequence[Any]], bool]:
    rates = overview.basal_rates(connection, patient_key, start, end, most + 1)
    if len(rates) <= most:
        return [_rate_row(*rate) for rate in rates], False
    arrays = overview.basal_rate_arrays(connection, patient_key, rates[0][0], end)
    means = thinning.mean_rates(*arrays, min(end, now()), most)
    return [_rate_row(*mean) for mean in means], True


def _rate_row(
    time: Instant, per_hour: float, minutes: float | None, rate_id: str | None = None
) -> Sequence[Any]:
    return rate_id, time, _BASAL_RATE, None, per_hour, minutes, None


def _activity(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[Sequence[Sequence[Any]], bool]:
    epochs = overview.epochs(connection, patient_key, start, end, most + 1)
    if len(epochs) <= most:
        return epochs, False
    step = thinning.step_seconds(max(min(end, now()) - epochs[0][1], 0), most)
    return overview.summed_epochs(connection, patient_key, start, end, step), True
