"""How well each model has forecast this patient."""

from datetime import date

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.native.shared.paging import SpanQuery, UnitQuery
from glycast.domain.accuracy import DailyErrors
from glycast.domain.forecast import ModelKind
from glycast.domain.glucose import Unit
from glycast.domain.time import format_time
from glycast.services.forecasts import accuracy

router = patient_router("forecasts")


class DayScore(BaseModel):
    day: date = Field(description="In UTC, as models change at 00:00 UTC")
    model: ModelKind
    version: int | None = Field(description="The one that made most of the day's forecasts")
    minutes: int = Field(description="How far ahead the forecast looked")
    forecasts: int = Field(description="How many had a reading to be compared with")
    mae: float
    mse: float = Field(description="In the square of `unit`")


class Accuracy(BaseModel):
    unit: Unit
    days: list[DayScore]


def _shown(scores: DailyErrors, unit: Unit) -> DayScore:
    errors = scores.errors
    return DayScore(
        day=date.fromisoformat(format_time(scores.day)[:10]),
        model=scores.kind,
        version=scores.version,
        minutes=errors.minutes,
        forecasts=errors.forecasts,
        mae=unit.from_mg_dl(errors.mae_mg_dl),
        mse=round(errors.mse_mg_dl_squared / unit.mg_dl_each**2, 3),
    )


@router.get("/accuracy")
def get_accuracy(
    span: SpanQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Accuracy:
    """Daily errors of the forecasts on record, today's so far included. Kept for good."""
    days = accuracy.daily(db, patient, span.start, span.end)
    return Accuracy(unit=unit, days=[_shown(scores, unit) for scores in days])
