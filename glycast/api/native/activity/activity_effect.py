"""What activity does to glucose."""

from typing import Annotated

from fastapi import Depends, Query

from glycast.analysis.activity import cohort
from glycast.analysis.activity.findings import Findings, Options
from glycast.analysis.activity.gradients import Hypothesis, Threshold
from glycast.analysis.activity.windows import Statistic
from glycast.api.http.dependencies import Clinician, Db, ReadablePatient, authenticated_router
from glycast.api.native.activity import activity_effect_schemas as shapes
from glycast.api.native.activity.activities import period_or_default
from glycast.api.native.reports.report_periods import PeriodQuery
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.activity import ActivitySource
from glycast.domain.glucose import Unit
from glycast.services.activity import activity_effect

router = authenticated_router("/v1", "activity")

_USUAL_DAYS = 90
_KNOWN_BY = ("id", "name", "email", "birth_date", "record_number")


async def _options(
    source: Annotated[
        ActivitySource | None, Query(description="By default, the one with the most windows")
    ] = None,
    activity: Annotated[
        Statistic | None, Query(description="Of a window: by default sd for counts, else mean")
    ] = None,
    glucose: Annotated[Statistic, Query(description="Of a window")] = Statistic.MEAN,
    threshold: Annotated[
        Threshold, Query(description="What must be above its mean to be non-standard")
    ] = Threshold.GRADIENT,
) -> Options:
    return Options(source, activity, glucose, threshold)


OptionsQuery = Annotated[Options, Depends(_options)]


@router.get("/patients/{patient_id}/activity-effect")
def get_activity_effect(
    patient: ReadablePatient,
    db: Db,
    asked: PeriodQuery,
    options: OptionsQuery,
    unit: UnitQuery = Unit.MG_DL,
) -> shapes.ActivityEffect:
    """The gradient analysis, and the size of the effect. By default over the last 90 days."""
    period = period_or_default(asked, patient, _USUAL_DAYS)
    period = activity_effect.analysed_part(db, patient, period)
    findings, effect, left_out = activity_effect.of_patient(db, patient, period, options)
    return shapes.ActivityEffect(
        start=period.start,
        end=period.end,
        timezone=patient.timezone,
        unit=unit,
        source=findings.source if findings else None,
        method=shapes.Method.model_validate(findings.method) if findings else None,
        sufficient=bool(findings and findings.sufficient),
        left_out=left_out,
        effect=shapes.shown_effect(effect, unit),
        windows=_windows(findings) if findings else [],
    )


@router.get("/activity-effect")
def get_cohort_effect(
    clinician: Clinician,
    db: Db,
    asked: PeriodQuery,
    options: OptionsQuery,
    patient: Annotated[
        list[str] | None, Query(description="Ids; by default all who share their activity")
    ] = None,
    cursor: Annotated[str, Query(max_length=64, description="The `next` of the page before")] = "",
) -> shapes.CohortEffect:
    """The gradient analysis and its rank tests, over the caller's patients a hundred at a time."""
    found, eligible, next_cursor = activity_effect.of_cohort(
        db,
        clinician,
        patient or (),
        lambda p: period_or_default(asked, p, _USUAL_DAYS),
        options,
        cursor,
    )
    h1, h2 = (
        shapes.cohort_scores(
            cohort.summarise([[row.outcomes[which] for row in rows] for rows in found.values()])
        )
        for which in Hypothesis
    )
    members = [
        shapes.Member.model_validate(
            {name: getattr(p, name) for name in _KNOWN_BY}
            | {"windows": [*map(shapes.window_scores, rows)]}
        )
        for p, rows in found.items()
    ]
    return shapes.CohortEffect(h1=h1, h2=h2, patients=members, eligible=eligible, next=next_cursor)


def _windows(findings: Findings) -> list[shapes.WindowCounts]:
    return [
        shapes.WindowCounts(
            **dict(shapes.window_scores(gradients)),
            kept=int(windows.kept.sum()),
            resting=int((windows.kept & windows.resting).sum()),
            discarded=windows.discarded,
        )
        for windows, gradients in zip(findings.windows, findings.gradients, strict=True)
    ]
