"""What is known of someone who is screened for diabetes."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

DIABETES_HBA1C_PERCENT, DIABETES_FASTING_MG_DL = 6.5, 126


class Sex(StrEnum):
    MALE = "male"
    FEMALE = "female"


@dataclass(frozen=True, slots=True)
class Answers:
    """None is not answered. Only a survey leaves the first five open."""

    age: float
    sex: Sex
    bmi: float
    hypertension: bool | None
    family_history: bool | None
    # Of parents, siblings and children, the share with diabetes, from 0 to 1.
    relatives_share: float | None = None
    gestational_diabetes: bool | None = None
    waist_cm: float | None = None
    systolic_mmhg: float | None = None
    diastolic_mmhg: float | None = None
    # At work and at leisure together.
    vigorous_min_week: float | None = None
    moderate_min_week: float | None = None
    vigorous_leisure_min_week: float | None = None
    moderate_leisure_min_week: float | None = None
    # To get from place to place.
    walk_cycle_min_week: float | None = None
    sedentary_min_day: float | None = None
    sleep_hours: float | None = None
    physically_active: bool | None = None


class Respondent(NamedTuple):
    """An adult in a health survey."""

    cycle: str
    answers: Answers
    diagnosed: bool
    hba1c_percent: float
    fasting_mg_dl: float | None

    @property
    def tests_positive(self) -> bool:
        by_glucose = (self.fasting_mg_dl or 0) >= DIABETES_FASTING_MG_DL
        return by_glucose or self.hba1c_percent >= DIABETES_HBA1C_PERCENT


# Active Sense's 17. From `walking` on they are minutes a day.
DIMENSIONS = (
    *("age", "gender", "relatives_share", "blood_pressure", "bmi"),
    *("walking", "sitting", "standing", "jogging", "cycling", "falling"),
    *("urination", "lying", "itching", "drinking", "eating", "stairs"),
)
# By dimension; one that is not known is left out.
Traits = dict[str, float]
