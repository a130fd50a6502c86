"""Screening for undiagnosed diabetes."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from glycast.analysis.risk.model import shipped_model
from glycast.analysis.risk.similarity import Band
from glycast.api.http.dependencies import Db, OwnPatient, patient_router
from glycast.api.native.activity.activities import ProfileSummary, summary
from glycast.api.native.shared.fields import Change, FromValue, Number
from glycast.domain.risk import Answers, Sex
from glycast.services import risk

router = patient_router("risk")

_NOTICE = (
    "This is a screening estimate from US survey data, not a diagnosis. Only a blood test, such as "
    "HbA1c or fasting glucose, diagnoses diabetes. It does not apply in pregnancy. With thirst, "
    "frequent urination or unexplained weight loss, see a doctor whatever the figure."
)
_SIMILARITY_NOTICE = "A similarity, not a risk: most healthy adults score moderate or high."

MinutesAWeek = Annotated[Number, Field(ge=0, le=7 * 24 * 60)]


class RiskAnswers(Change):
    age: Number = Field(ge=18, le=120, examples=[52])
    sex: Sex
    bmi: Number = Field(ge=12, le=100, examples=[29.5])
    hypertension: bool = Field(description="Ever told so")
    family_history: bool = Field(description="A parent, sibling or child has diabetes")
    relatives_share: Number | None = Field(None, ge=0, le=1, description="The share who do")
    gestational_diabetes: bool | None = Field(None, description="In a past pregnancy")
    waist_cm: Number | None = Field(None, ge=50, le=250)
    systolic_mmhg: Number | None = Field(None, ge=60, le=300)
    diastolic_mmhg: Number | None = Field(None, ge=0, le=200)
    vigorous_min_week: MinutesAWeek | None = Field(None, description="At work and at leisure")
    moderate_min_week: MinutesAWeek | None = Field(None, description="At work and at leisure")
    vigorous_leisure_min_week: MinutesAWeek | None = None
    moderate_leisure_min_week: MinutesAWeek | None = None
    walk_cycle_min_week: MinutesAWeek | None = Field(None, description="To get somewhere")
    sedentary_min_day: Number | None = Field(None, ge=0, le=24 * 60)
    sleep_hours: Number | None = Field(None, ge=0, le=24)
    physically_active: bool | None = Field(None, description="By default, 150 minutes a week")
    diagnosed_diabetes: bool = Field(False, description="If true, the answer is 409")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.systolic_mmhg and (self.diastolic_mmhg or 0) >= self.systolic_mmhg:
            raise ValueError("diastolic_mmhg must be under systolic_mmhg")
        if self.gestational_diabetes and self.sex is Sex.MALE:
            raise ValueError("gestational_diabetes needs sex female; give the sex at birth")
        return self


class Driver(BaseModel):
    name: str
    odds_ratio: float = Field(description="Against the average adult: over 1 raises the chance")


class AdaTest(FromValue):
    score: int
    at_risk: bool = Field(description="From 5 points, at which the ADA advises a blood test")
    points: dict[str, int] = Field(description="A question left open is missing, and scores 0")


class Similarity(BaseModel):
    percent: float
    band: Band
    dimensions: list[str]
    cohort_size: int
    notice: str = _SIMILARITY_NOTICE


class Screening(BaseModel):
    probability: float = Field(description="Of having undiagnosed diabetes now, from 0 to 1")
    average_probability: float = Field(
        description="Among all the adults that the model learnt from"
    )
    drivers: list[Driver] = Field(description="Strongest first. They are associations, not causes")
    ada: AdaTest
    similarity: Similarity | None = Field(description="Null until a reference cohort is loaded")
    profile: ProfileSummary | None = Field(description="Of the last 30 days")
    from_profile: list[str] = Field(description="Open answers that the profile filled in")
    source: str
    notice: str = _NOTICE


@router.post("/risk")
def screen_for_diabetes(given: RiskAnswers, patient: OwnPatient, db: Db) -> Screening:
    """For adults who are not known to have diabetes. The answers are not stored."""
    answers = Answers(**given.model_dump(exclude={"diagnosed_diabetes"}))
    found, model = risk.screen(db, patient, answers, given.diagnosed_diabetes), shipped_model()
    alike = found.similarity
    return Screening(
        probability=round(found.risk.probability, 6),
        average_probability=model.prevalence,
        drivers=[Driver(name=name, odds_ratio=round(odds, 2)) for name, odds in found.risk.drivers],
        ada=AdaTest.model_validate(found.ada),
        similarity=Similarity(**alike._asdict()) if alike else None,
        profile=summary(found.profile) if found.profile.days_with_data else None,
        from_profile=found.from_profile,
        source=model.source,
    )
