"""Forecasts, now and on record."""

from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from glycast.access import access
from glycast.api.http.dependencies import Caller, Db, GlucoseReadablePatient, patient_router
from glycast.api.native.shared.fields import QueryTime, TimeOut
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.domain import forecast as domain
from glycast.domain.errors import ForbiddenError
from glycast.domain.forecast import HORIZON_MINUTES, PATH_MINUTES, ModelKind
from glycast.domain.glucose import Unit
from glycast.domain.insulin import TherapySource
from glycast.domain.sharing import Scope
from glycast.services.forecasts import forecasts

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


class PathPoint(TypedDict):
    minutes: int
    value: float


class Amounts(BaseModel):
    insulin_units: float = Field(
        description="Fast insulin. A pump's rate counts against its schedule, so it can be negative"
    )
    carbs_g: float


class OnBoard(Amounts):
    """What is still to act: a loop's own figures while it is running, and otherwise ours."""

    reported_by: str | None = Field(description="The loop. Carbs that it does not give are ours")
    reported_at: TimeOut | None
    own_estimate: Amounts = Field(description="Glycast's, from which the forecast was made")


class Forecast(BaseModel):
    """The fields from `on_board` on are null or empty for a caller who may see glucose only."""

    based_on: TimeOut = Field(description="The reading that `minutes` count from")
    model: ModelName
    unit: Unit
    points: list[Point]
    low_probability: float = Field(description="Of a fall under 70 mg/dL within 30 minutes")
    low_warning: bool = Field(description="Whether the default alert rule fires, snoozes aside")
    if_nothing_eaten: list[PathPoint] | None = Field(
        description="To 240 minutes, from physiology, if no more is eaten or injected"
    )
    insulin_warning: bool = Field(
        description="Whether far more insulin is acting than the logged food covers, snoozes aside"
    )
    on_board: OnBoard | None = None
    explanation: str | None = Field(None, description="What moves the forecast, as a sentence")
    insulin_seen: str | None = Field(None, description="What lies behind `insulin_warning`")
    no_path_reason: str | None = Field(None, description="Why `if_nothing_eaten` is null")
    notes: list[str] = Field([], description="Of long-acting insulin that is doubled or missing")
    logs_carbs: bool | None = Field(None, description="False if the path lacks most meals")
    sensitivity_source: TherapySource | None = Field(
        None, description="`typical` means that nothing is known of this patient's yet"
    )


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


def shown(recorded: domain.RecordedForecast, unit: Unit) -> RecordedForecast:
    return RecordedForecast(
        based_on=recorded.based_on,
        model=ModelName(kind=recorded.kind, version=recorded.version),
        reason=recorded.reason,
        **(_outputs(recorded.forecast, unit) if recorded.forecast else {}),
    )


def _path(forecast: domain.Forecast, unit: Unit) -> list[PathPoint] | None:
    if forecast.if_nothing_eaten is None:
        return None
    pairs = zip(PATH_MINUTES, map(unit.from_mg_dl, forecast.if_nothing_eaten), strict=True)
    return [PathPoint(minutes=minutes, value=value) for minutes, value in pairs]


def _on_board(treatments: forecasts.Treatments) -> OnBoard:
    own, loop = Amounts(**asdict(treatments.on_board)), treatments.loop
    return OnBoard(
        insulin_units=own.insulin_units
        if not loop or loop.insulin_units is None
        else loop.insulin_units,
        carbs_g=own.carbs_g if not loop or loop.carbs_g is None else loop.carbs_g,
        reported_by=loop.app if loop else None,
        reported_at=loop.time if loop else None,
        own_estimate=own,
    )


@router.get("/forecast")
def get_forecast(
    patient: GlucoseReadablePatient,
    caller: Caller,
    db: Db,
    at: Annotated[QueryTime | None, Query(description="Only data up to then is used")] = None,
    model: ModelKind = ModelKind.PERSONAL,
    unit: UnitQuery = Unit.MG_DL,
) -> Forecast:
    """The general model answers until a personal one is promoted. 409 with too little data."""
    used, forecast, treatments = forecasts.forecast_at(db, patient, at, model)
    of_treatments: dict[str, Any] = {}
    with suppress(ForbiddenError):
        access.check(db, caller, patient.id, Scope.ALL)
        of_treatments = vars(treatments) | {"on_board": _on_board(treatments)}
    return Forecast(
        based_on=forecast.based_on,
        model=ModelName(kind=used.kind, version=used.version),
        unit=unit,
        if_nothing_eaten=_path(forecast, unit),
        insulin_warning=forecast.insulin_warning,
        **_outputs(forecast, unit),
        **of_treatments,
    )


@router.get("/forecasts")
def list_forecasts(
    page: PageQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> ForecastPage:
    """Both models' forecasts for each live reading of the last 30 days, oldest first."""
    fetched = forecasts.recorded(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda recorded: (recorded.based_on, recorded.kind))
    return ForecastPage(unit=unit, forecasts=[shown(one, unit) for one in found], next=cursor)
