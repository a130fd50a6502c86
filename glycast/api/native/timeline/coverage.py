"""Gaps in the readings."""

from dataclasses import replace

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.native.reports.report_periods import PeriodQuery
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.domain.time import now
from glycast.services.reports import reports

router = patient_router("readings")


class ReadingGap(FromValue):
    start: TimeOut = Field(description="When a reading was due")
    end: TimeOut = Field(description="When one came, or the end of the period")
    missed: int


class ReadingCoverage(BaseModel):
    start: TimeOut = Field(serialization_alias="from")
    end: TimeOut = Field(serialization_alias="to", description="Never later than now")
    received: int
    expected: int
    percent: float = Field(description="The share of the time that has its readings")
    gaps: list[ReadingGap]


@router.get("/coverage")
def get_coverage(asked: PeriodQuery, patient: GlucoseReadablePatient, db: Db) -> ReadingCoverage:
    """The share of expected readings that arrived, and each gap, oldest first."""
    period = asked.of(patient)
    end = period.start + period.elapsed_seconds(now())
    found = reports.coverage(db, patient, replace(period, end=end))
    return ReadingCoverage(
        start=period.start,
        end=end,
        received=found.received,
        expected=found.expected,
        percent=found.percent,
        gaps=[ReadingGap.model_validate(gap) for gap in found.gaps],
    )
