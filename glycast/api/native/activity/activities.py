"""What a patient did all day."""

from dataclasses import replace
from datetime import date

from pydantic import BaseModel, Field

from glycast.analysis.activity.profile import PROFILE_DAYS, Profile
from glycast.analysis.periods import Period
from glycast.api.http.dependencies import Db, OwnPatient, ReadablePatient, patient_router
from glycast.api.native.reports.report_periods import AskedPeriod, PeriodQuery
from glycast.api.native.reports.report_schemas import Span
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.api.native.shared.paging import PageQuery, SpanQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.motion import Activity
from glycast.domain.time import END_OF_TIME
from glycast.domain.users import Patient
from glycast.services.activity import activities

router = patient_router("activity")


class RecognisedActivity(FromValue):
    start: TimeOut
    end: TimeOut
    label: Activity


class ActivityPage(BaseModel):
    activities: list[RecognisedActivity]
    next: str | None


class ProfileSummary(BaseModel):
    days_with_data: int
    coverage: float = Field(description="Percent of the period that was recognised as an activity")
    minutes_a_day: dict[Activity, float] = Field(description="Over the days with data")


class ActivityDay(BaseModel):
    date: date
    minutes: dict[Activity, float]


class ActivityProfile(Span, ProfileSummary):
    days: list[ActivityDay]


def period_or_default(asked: AskedPeriod, patient: Patient, default_days: int) -> Period:
    return replace(asked, days=asked.days or default_days).of(patient)


def summary(profile: Profile) -> ProfileSummary:
    return ProfileSummary(
        days_with_data=profile.days_with_data,
        coverage=round(profile.coverage, 2),
        minutes_a_day=_rounded(profile.minutes_a_day),
    )


@router.get("/activities")
def list_activities(patient: ReadablePatient, db: Db, page: PageQuery) -> ActivityPage:
    """Oldest first, and cut at `from` and `to`."""
    found = activities.page(db, patient, page.first[0], page.end, page.fetch_limit)
    spans, cursor = page.cut(found, lambda span: (span.start, ""))
    return ActivityPage.model_validate({"activities": spans, "next": cursor})


@router.delete("/activities", status_code=204)
def delete_activities(patient: OwnPatient, db: Db, span: SpanQuery) -> None:
    if END_OF_TIME in (-span.start, span.end):
        raise InvalidInputError("from: this and `to` are both required")
    activities.forget(db, patient, span.start, span.end)


@router.get("/activity-profile")
def get_activity_profile(patient: ReadablePatient, db: Db, asked: PeriodQuery) -> ActivityProfile:
    """Minutes of each activity, by default over the last 30 days."""
    period = period_or_default(asked, patient, PROFILE_DAYS)
    profile = activities.profile(db, patient, period)
    days = [
        ActivityDay(date=day, minutes=_rounded(minutes)) for day, minutes in profile.days.items()
    ]
    return ActivityProfile(start=period.start, end=period.end, days=days, **dict(summary(profile)))


def _rounded(minutes: dict[Activity, float]) -> dict[Activity, float]:
    return {label: round(minutes[label], 2) for label in Activity if label in minutes}
