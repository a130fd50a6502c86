"""The numbers that the risk model makes of someone's answers."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.risk import Answers, Sex

# Risk rises ever more slowly with age, and no further from here.
_AGE_AT_PLATEAU = 75


class Term(NamedTuple):
    name: str
    # Answers that say much the same are shown as one driver.
    driver: str
    field: str
    of_answer: Callable[[float], float] = float


# Age comes first: it also changes what the others weigh.
TERMS = (
    Term("years_under_75_squared", "age", "age", lambda age: max(_AGE_AT_PLATEAU - age, 0) ** 2),
    Term("male", "sex", "sex", lambda sex: float(str(sex) == Sex.MALE)),
    Term("log_bmi", "body_size", "bmi", math.log),
    Term("log_waist", "body_size", "waist_cm", math.log),
    Term("hypertension", "blood_pressure", "hypertension"),
    Term("systolic", "blood_pressure", "systolic_mmhg"),
    Term("diastolic", "blood_pressure", "diastolic_mmhg"),
    Term("family_history", "family_history", "family_history"),
    Term("gestational_diabetes", "gestational_diabetes", "gestational_diabetes"),
    Term("log_vigorous_leisure", "exercise", "vigorous_leisure_min_week", math.log1p),
    Term("log_moderate_leisure", "exercise", "moderate_leisure_min_week", math.log1p),
    Term("log_vigorous", "exercise", "vigorous_min_week", math.log1p),
    Term("log_moderate", "exercise", "moderate_min_week", math.log1p),
    Term("hours_under_7", "sleep", "sleep_hours", lambda hours: max(7 - hours, 0)),
)


def terms_of(people: Sequence[Answers]) -> NDArray[np.float64]:
    """A row for each person; NaN where they gave no answer."""
    return np.array([[_value(term, answers) for term in TERMS] for answers in people])


def _value(term: Term, answers: Answers) -> float:
    answer = getattr(answers, term.field)
    return math.nan if answer is None else term.of_answer(answer)
