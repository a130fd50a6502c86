"""Everything that happened in a span, thinned to what a chart can show."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from glycast.analysis import thinning
from glycast.analysis.basal import BasalRates
from glycast.analysis.lasting import LOOKBACK_SECONDS, Lasting, lasting
from glycast.analysis.trace import Times, Values, gap_ends
from glycast.domain.alerts import Alert
from glycast.domain.basal import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.entries import ActivityEpoch, Dose, Event, Meal, Sleep
from glycast.domain.forecast import RecordedForecast
from glycast.domain.motion import ActivitySpan
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient
from glycast.services.activity import activities
from glycast.storage.alerts import alerts
from glycast.storage.engine.database import Database
from glycast.storage.forecasts.spread import spread_forecasts
from glycast.storage.timeline import entries, overview, traces

# Each looks two hours ahead, so these cover a day.
MOST_FORECASTS = 12
# Bars need more room than the points of a line.
_POINTS_PER_BAR = 10


@dataclass(frozen=True, slots=True)
class Timeline:
    """Entries come after their ids. An average or a sum has none."""

    readings: tuple[Times, Values]
    other_sensors: tuple[Times, Values]
    gaps: list[tuple[Instant, Instant]]
    meals: list[tuple[str, Meal]]
    doses: Sequence[tuple[str | None, Dose]]
    basal: BasalRates
    activity: Sequence[tuple[str | None, ActivityEpoch]]
    activities: list[ActivitySpan]
    sleep: list[tuple[str, Sleep]]
    events: list[tuple[str, Event]]
    lasting: list[Lasting]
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
        other_times, other_mg_dl = traces.set_aside(connection, *span)
        others_kept = thinning.extremes(other_mg_dl, most_points)
        rates, are_means = _basal_rates(connection, *span, most_bars)
        activity, are_sums = _activity(connection, *span, most_bars)
        sleep = overview.with_ids(connection, entries.sleep, patient.key, start - DAY, end)
        is_thinned = {"readings": len(kept) < len(times), "doses": are_means, "activity": are_sums}
        is_thinned["other_sensors"] = len(others_kept) < len(other_times)
        recognised, is_thinned["activities"] = activities.on_timeline(connection, *span, most_bars)
        doses = [*overview.doses_in_units(connection, *span), *rates]
        events = overview.with_ids(
            connection, entries.events, patient.key, start - LOOKBACK_SECONDS, end
        )
        went_on = lasting([event for _, event in events], min(end, now()))
        return Timeline(
            (times[kept], mg_dl[kept]),
            (other_times[others_kept], other_mg_dl[others_kept]),
            list(zip(times[after_gaps - 1].tolist(), times[after_gaps].tolist(), strict=True)),
            overview.with_ids(connection, entries.meals, *span),
            sorted(doses, key=lambda dose: dose[1].time),
            BasalRates.of_doses([rate for _, rate in rates]).until(min(end, now())),
            activity,
            recognised,
            [(sleep_id, period) for sleep_id, period in sleep if period.end > start],
            [(event_id, event) for event_id, event in events if event.time >= start],
            [one for one in went_on if one.end > start],
            alerts.page(connection, patient.key, (start, ""), end),
            spread_forecasts(connection, *span, MOST_FORECASTS),
            [series for series, was in is_thinned.items() if was],
        )


def _basal_rates(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[Sequence[tuple[str | None, Dose]], bool]:
    """And whether they were thinned."""
    since = (patient_key, start - BASAL_RATE_HOLDS_SECONDS, end)
    rates = BasalRates.of(*overview.basal_rate_arrays(connection, *since))
    # One that was set earlier is shown if it was still running.
    is_shown = (rates.starts >= start) | (rates.ends > start)
    shown = BasalRates(rates.starts[is_shown], rates.ends[is_shown], rates.per_hour[is_shown])
    if len(shown.starts) > most:
        means = thinning.mean_rates(shown.until(min(end, now())), most)
        return [(None, mean) for mean in means], True
    first = int(shown.starts.min(initial=end)) if end > start else end
    return overview.basal_rates(connection, patient_key, first, end), False


def _activity(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[Sequence[tuple[str | None, ActivityEpoch]], bool]:
    """And whether it was thinned."""
    first, count = overview.count_epochs(connection, patient_key, start, end, most + 1)
    if count <= most:
        return overview.with_ids(connection, entries.activity, patient_key, start, end), False
    step = thinning.step_seconds(max(min(end, now()) - first, 0), most)
    sums = overview.summed_epochs(connection, patient_key, start, end, step)
    return [(None, summed) for summed in sums], True
