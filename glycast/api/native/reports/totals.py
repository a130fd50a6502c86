"""Each day's carbs and insulin."""

from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from glycast.analysis import totals
from glycast.api.http.dependencies import Db, ReadablePatient, patient_router
from glycast.api.native.reports.report_periods import PeriodQuery
from glycast.api.native.reports.report_schemas import Span
from glycast.domain.time import HOUR
from glycast.services.reports import reports

router = patient_router("reports")


class Amounts(BaseModel):
    """Null where nothing at all was logged."""

    carbs_g: float | None
    bolus_units: float | None
    basal_units: float | None = Field(description="A pump's, long-acting and intermediate")
    other_units: float | None = Field(description="Premixed, or of unknown kind")
    insulin_units: float | None = Field(description="All three")


class DayAmounts(Amounts):
    basal_unknown_hours: float = Field(
        description="How long a pump's rate was not known, if for over a tenth of the day"
    )


class DayTotals(DayAmounts):
    date: date
    text: dict[str, str]


class AverageDay(Amounts):
    """Each is the mean of the whole days on which it was logged."""

    days: dict[str, int] = Field(description="How many days each is the mean of")
    text: dict[str, str]


class Total(DayAmounts):
    text: dict[str, str]


class Totals(Span):
    days: list[DayTotals]
    total: Total = Field(description="Of the whole period")
    average: AverageDay


@router.get("/report/totals")
def get_totals(period: PeriodQuery, patient: ReadablePatient, db: Db) -> Totals:
    """Carbs and insulin for each of the patient's days; at most 366."""
    asked = period.of(patient)
    days = reports.day_totals(db, patient, reports.listable(asked))
    (means, day_counts), whole = totals.average_of(days), totals.sum_of(asked, days)
    return Totals(
        start=asked.start,
        end=asked.end,
        days=[
            DayTotals(**amount_fields(day), date=day.day.first_day, text=day.amounts.texts())
            for day in days
        ],
        total=Total(**amount_fields(whole), text=whole.amounts.texts()),
        average=AverageDay(**means.numbers(), days=day_counts, text=means.texts()),
    )


def amount_fields(day: totals.DayTotals) -> dict[str, Any]:
    """Those of `DayAmounts`."""
    unknown_hours = round(day.unknown_basal_seconds / HOUR, 1)
    return {**day.amounts.numbers(), "basal_unknown_hours": unknown_hours}
