"""Everything that happened in a span, in one answer."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field

from glycast.analysis.trace import Times, Values
from glycast.api.http.dependencies import Db, ReadablePatient, patient_router
from glycast.api.native.activity.activities import RecognisedActivity
from glycast.api.native.alerts import alerts
from glycast.api.native.alerts.alerts import Alert
from glycast.api.native.forecasts import forecasts
from glycast.api.native.forecasts.forecasts import RecordedForecast
from glycast.api.native.reports.report_schemas import Span
from glycast.api.native.shared.fields import QueryTime, TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.api.native.shared.series import in_unit, json_answer, moments
from glycast.api.native.timeline import entry_schemas
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.limits import CLOCK_SKEW_SECONDS
from glycast.domain.time import DAY, format_time, now
from glycast.services.timeline import overview

router = patient_router("timeline")

_TIME_FIELDS = ("time", "start", "end")


class TimedValue(BaseModel):
    time: TimeOut
    value: float


class Gap(BaseModel):
    """From one reading to the next."""

    start: TimeOut
    end: TimeOut


class BasalStretch(BaseModel):
    start: TimeOut
    end: TimeOut
    units_per_hour: float


class LastingEvent(entry_schemas.Event):
    end: TimeOut


class Timeline(Span):
    unit: Unit
    thinned: list[str] = Field(description="The series that had too many points to send whole")
    readings: list[TimedValue] = Field(description="Thinned, each stretch's lowest and highest")
    other_sensors: list[TimedValue] = Field(description="Worn meanwhile, and in no figure")
    gaps: list[Gap]
    meals: list[entry_schemas.Meal]
    doses: list[entry_schemas.Dose] = Field(description="Thinned, basal rates are averaged")
    basal: list[BasalStretch] = Field(description="Those rates, for as long as each has held")
    activity: list[entry_schemas.ActivityEpoch] = Field(description="Thinned, epochs are summed")
    activities: list[RecognisedActivity] = Field(description="Thinned, the main one of a stretch")
    sleep: list[entry_schemas.SleepPeriod]
    events: list[entry_schemas.Event]
    lasting: list[LastingEvent] = Field(
        description="Targets, overrides and exercise that reach into the span"
    )
    alerts: list[Alert]
    forecasts: list[RecordedForecast] = Field(
        description=f"At most {overview.MOST_FORECASTS}, spread evenly, with the newest"
    )


@router.get("/timeline", response_model=Timeline)
def get_timeline(
    patient: ReadablePatient,
    db: Db,
    start: Annotated[QueryTime | None, Query(alias="from", description="A day before `to`")] = None,
    end: Annotated[QueryTime | None, Query(alias="to", description="Now, if unset")] = None,
    max_points: Annotated[int, Query(ge=100, le=20_000, description="Of readings")] = 5000,
    unit: UnitQuery = Unit.MG_DL,
) -> Response:
    """Over any span. Thinning never hides a low or a high."""
    if start is None:
        start = (now() if end is None else end) - DAY
    if end is None:
        end = max(now() + CLOCK_SKEW_SECONDS + 1, start)
    if start > end:
        raise InvalidInputError("from: must not be after `to`")
    found = overview.timeline_of(db, patient, start, end, max_points)
    starts, ends, per_hour = found.basal
    basal = zip(moments(starts), moments(ends), per_hour.tolist(), strict=True)
    lasting = _entries(entry_schemas.Event, [(None, one.event) for one in found.lasting], unit)
    for item, one in zip(lasting, found.lasting, strict=True):
        item["end"] = one.end
    return json_answer(
        {
            "from": format_time(start),
            "to": format_time(end),
            "unit": unit,
            "thinned": found.thinned,
            "readings": _values(*found.readings, unit),
            "other_sensors": _values(*found.other_sensors, unit),
            "gaps": _timed([{"start": last, "end": first} for last, first in found.gaps]),
            "meals": _timed(_entries(entry_schemas.Meal, found.meals, unit)),
            "doses": _timed(_entries(entry_schemas.Dose, found.doses, unit)),
            "basal": [{"start": a, "end": b, "units_per_hour": rate} for a, b, rate in basal],
            "activity": _timed(_entries(entry_schemas.ActivityEpoch, found.activity, unit)),
            "activities": _timed([span._asdict() for span in found.activities]),
            "sleep": _timed(_entries(entry_schemas.SleepPeriod, found.sleep, unit)),
            "events": _timed(_entries(entry_schemas.Event, found.events, unit)),
            "lasting": _timed(lasting),
            "alerts": [alerts.shown(alert, patient, unit) for alert in found.alerts],
            "forecasts": [forecasts.shown(forecast, unit) for forecast in found.forecasts],
        }
    )


def _entries(
    shape: type[entry_schemas.EntryShape], found: Sequence[tuple[str | None, Any]], unit: Unit
) -> list[dict[str, Any]]:
    unset = dict.fromkeys(shape.model_fields)
    return [unset | shape.fields_of(entry, unit) | {"id": id_} for id_, entry in found]


def _values(times: Times, mg_dl: Values, unit: Unit) -> list[dict[str, Any]]:
    pairs = zip(moments(times), in_unit(mg_dl, unit), strict=True)
    return [{"time": time, "value": value} for time, value in pairs]


def _timed(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    for name in _TIME_FIELDS:
        if items and name in items[0]:
            for item, moment in zip(items, moments([item[name] for item in items]), strict=True):
                item[name] = moment
    return items
