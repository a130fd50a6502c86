"""How glucose moved after meals."""

from pydantic import BaseModel, Field

from glycast.analysis import meal_responses
from glycast.analysis.meal_responses import Slot
from glycast.api.http.dependencies import Db, ReadablePatient, patient_router
from glycast.api.native.reports.report_periods import PeriodQuery
from glycast.api.native.reports.report_schemas import OfPeriod, period_fields
from glycast.api.native.shared.fields import TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.api.native.shared.series import in_unit
from glycast.domain.glucose import Unit
from glycast.services.reports import reports

router = patient_router("reports")

_GLUCOSE_FIELDS = ("baseline", "peak", "rise", "after_2h", "lowest", "curve")


class MealResponse(BaseModel):
    """Glucose that was not measured is null. Entries within 20 minutes are one meal."""

    id: str
    time: TimeOut
    slot: Slot
    carbs_g: float
    description: str | None
    bolus_units: float | None = Field(description="Within 30 minutes of the meal")
    overlapped: bool = Field(description="Whether another meal is within two hours")
    baseline: float | None
    peak: float | None = Field(description="Within three hours")
    rise: float | None
    minutes_to_peak: int | None
    after_2h: float | None
    lowest: float | None
    curve: list[float | None] = Field(description="At each of `minutes`")


class UsualResponse(BaseModel):
    """Medians, and quartiles of the change from baseline, over meals that are not overlapped."""

    slot: Slot
    meals: int
    carbs_g: float
    rise: float
    p25: list[float | None]
    p50: list[float | None]
    p75: list[float | None]


class MealResponses(OfPeriod):
    minutes: list[int]
    meals: list[MealResponse]
    slots: list[UsualResponse]


@router.get("/meal-responses")
def list_meal_responses(
    period: PeriodQuery, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> MealResponses:
    """Oldest first, over at most 366 days."""
    asked = period.of(patient)
    responses = reports.meal_responses(db, patient, asked)
    return MealResponses(
        **period_fields(asked, unit),
        minutes=meal_responses.MINUTES.tolist(),
        meals=[_shown(response, unit) for response in responses],
        slots=[_usual(usual, unit) for usual in meal_responses.usual_responses(responses)],
    )


def _shown(response: meal_responses.MealResponse, unit: Unit) -> MealResponse:
    fields = {name: getattr(response, name) for name in MealResponse.model_fields}
    return MealResponse(**fields | {name: in_unit(fields[name], unit) for name in _GLUCOSE_FIELDS})


def _usual(usual: meal_responses.UsualResponse, unit: Unit) -> UsualResponse:
    p25, p50, p75 = in_unit(usual.quartiles, unit)
    return UsualResponse(
        slot=usual.slot,
        meals=usual.meals,
        carbs_g=round(usual.carbs_g, 1),
        rise=unit.from_mg_dl(usual.rise),
        p25=p25,
        p50=p50,
        p75=p75,
    )
