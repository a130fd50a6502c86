"""The American Diabetes Association's risk test."""

from typing import NamedTuple

from glycast.domain.risk import Answers, Sex

AT_RISK_FROM = 5
_ACTIVE_MIN_WEEK = 150


class AdaTest(NamedTuple):
    # By question. One that was not answered scores nothing and is left out.
    points: dict[str, int]

    @property
    def score(self) -> int:
        return sum(self.points.values())

    @property
    def at_risk(self) -> bool:
        return self.score >= AT_RISK_FROM


def ada_test(answers: Answers) -> AdaTest:
    active = is_active(answers)
    points = {
        "age": sum(answers.age >= age for age in (40, 50, 60)),
        "sex": answers.sex is Sex.MALE,
        "gestational_diabetes": answers.gestational_diabetes,
        "family_history": answers.family_history,
        "hypertension": answers.hypertension,
        "inactivity": None if active is None else not active,
        "bmi": sum(answers.bmi >= bmi for bmi in (25, 30, 40)),
    }
    return AdaTest({name: int(value) for name, value in points.items() if value is not None})


def is_active(answers: Answers) -> bool | None:
    """A vigorous minute counts twice."""
    if answers.physically_active is not None:
        return answers.physically_active
    vigorous, moderate = (
        max((minutes for minutes in pair if minutes is not None), default=None)
        for pair in (
            (answers.vigorous_min_week, answers.vigorous_leisure_min_week),
            (answers.moderate_min_week, answers.moderate_leisure_min_week),
        )
    )
    if (
        2 * (vigorous or 0) + (moderate or 0) + (answers.walk_cycle_min_week or 0)
        >= _ACTIVE_MIN_WEEK
    ):
        return True
    # No running, say, does not show that someone takes no other exercise.
    return None if moderate is None else False
