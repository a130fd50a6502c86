"""Forecasts, now and on record."""

from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.http.threads import glance
from glycast.api.native.shared.fields import QueryTime, TimeOut
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.api.native.shared.series import json_answer
from glycast.domain import forecast as domain
from glycast.domain.forecast import HORIZON_MINUTES, ModelKind
from glycast.domain.glucose import Unit
from glycast.domain.time import format_time
from glycast.services.forecasts import forecasts
from glycast.storage.forecasts import forecasts as stored

router = patient_router("forecasts")


class Point(TypedDict):
    """`lower` and `upper` bound the central 80%."""

    minutes: int
    value: float
    lower: float
    upper: float


class ModelName(BaseModel):
    kind: ModelKind
    version: int | None


class Forecast(BaseModel):
    based_on: TimeOut = Field(description="The reading that `minutes` count from")
    model: ModelName
    unit: Unit
    points: list[Point]
    low_probability: float = Field(description="Of a fall under 70 mg/dL within 30 minutes")
    low_warning: bool = Field(description="Whether the default alert rule fires, snoozes aside")


class RecordedForecast(BaseModel):
    based_on: TimeOut
    model: ModelName
    points: list[Point] | None = None
    low_probability: float | None = None
    low_warning: bool | None = None
    reason: str | None = Field(description="Why no forecast could be made")


class ForecastPage(BaseModel):
    unit: Unit
    forecasts: list[RecordedForecast]
    next: str | None


def _outputs(forecast: domain.Forecast, unit: Unit) -> dict[str, Any]:
    series = (map(unit.from_mg_dl, s) for s in (forecast.value, forecast.lower, forecast.upper))
    return {
        "points": [
            Point(minutes=minutes, value=value, lower=lower, upper=upper)
            for minutes, value, lower, upper in zip(HORIZON_MINUTES, *series, strict=True)
        ],
        "low_probability": round(forecast.low_probability, 5),
        "low_warning": forecast.low_warning,
    }


def shown(recorded: stored.RecordedForecast, unit: Unit) -> RecordedForecast:
    return RecordedForecast(
        based_on=recorded.based_on,
        model=ModelName(kind=recorded.kind, version=recorded.version),
        reason=recorded.reason,
        **(_outputs(recorded.forecast, unit) if recorded.forecast else {}),
    )


@router.get("/forecast", response_model=Forecast)
async def get_forecast(
    patient: GlucoseReadablePatient,
    db: Db,
    at: Annotated[QueryTime | None, Query(description="Only data up to then is used")] = None,
    model: ModelKind = ModelKind.PERSONAL,
    unit: UnitQuery = Unit.MG_DL,
) -> Response:
    """The general model answers until a personal one is promoted. 409 with too little data."""
    used, forecast = await glance(db, forecasts.forecast_at, db, patient, at, model)
    name = {"kind": used.kind, "version": used.version}
    about = {"based_on": format_time(forecast.based_on), "model": name, "unit": unit}
    return json_answer(about | _outputs(forecast, unit))


@router.get("/forecasts")
def list_forecasts(
    page: PageQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> ForecastPage:
    """Both models' forecasts for each live reading of the last 30 days, oldest first."""
    fetched = forecasts.recorded(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda recorded: (recorded.based_on, recorded.kind))
    return ForecastPage(unit=unit, forecasts=[shown(one, unit) for one in found], next=cursor)
