"""Screening one person for undiagnosed diabetes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from glycast.analysis.activity.profile import PROFILE_DAYS, Profile
from glycast.analysis.periods import period_of
from glycast.analysis.risk.ada import AdaTest, ada_test
from glycast.analysis.risk.measured import measured_answers, measured_minutes
from glycast.analysis.risk.model import Risk, shipped_model
from glycast.analysis.risk.similarity import Similarity, similarity, traits_of
from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.motion import Activity
from glycast.domain.risk import Answers, Respondent, Traits
from glycast.domain.time import DAY, END_OF_TIME, now
from glycast.domain.users import DiabetesType, Patient
from glycast.services.activity import activities, motion_models
from glycast.storage import risk_cohort
from glycast.storage.engine.database import Database
from glycast.storage.timeline import entries

MOST_IN_THE_COHORT = 20_000
_WITHOUT_DIABETES = (DiabetesType.NONE, DiabetesType.PREDIABETES)
_INSULIN_LOOKBACK_SECONDS = 90 * DAY
_NOT_OFFERED = "This is the chance of undiagnosed diabetes, so it is not offered to someone who"


@dataclass(frozen=True, slots=True)
class Screening:
    risk: Risk
    ada: AdaTest
    # None until ops load a reference cohort.
    similarity: Similarity | None
    profile: Profile
    # The answers that were left open and taken from the profile.
    from_profile: list[str]


def screen(db: Database, patient: Patient, answers: Answers, diagnosed: bool) -> Screening:
    """Nothing is stored."""
    _check_not_diagnosed(db, patient, diagnosed)
    profile = activities.profile(db, patient, period_of(patient.zone, now(), days=PROFILE_DAYS))
    with db.read() as connection:
        cohort = risk_cohort.patients(connection)
        trained = motion_models.in_service(connection, patient.key).manifest["trained_classes"]
    minutes = measured_minutes(profile, [*map(Activity, trained), Activity.FALLING])
    measured = measured_answers(answers, minutes)
    filled = replace(answers, **measured)
    alike = similarity(traits_of(answers, minutes), cohort)
    return Screening(shipped_model().assess(filled), ada_test(filled), alike, profile, [*measured])


def load_cohort(db: Database, people: Sequence[Traits | Respondent]) -> int:
    """Replaces the one before. Of a survey, those with a diagnosis are taken."""
    patients = [
        traits_of(person.answers) if isinstance(person, Respondent) else person
        for person in people
        if not isinstance(person, Respondent) or person.diagnosed
    ]
    if not 2 <= len(patients) <= MOST_IN_THE_COHORT:
        raise InvalidInputError(
            f"a cohort needs 2 to {MOST_IN_THE_COHORT:,} patients, and this has {len(patients):,}"
        )
    with db.write() as connection:
        risk_cohort.replace(connection, patients)
    return len(patients)


def _check_not_diagnosed(db: Database, patient: Patient, diagnosed: bool) -> None:
    if diagnosed or patient.diabetes_type not in (None, *_WITHOUT_DIABETES):
        raise ConflictError(f"{_NOT_OFFERED} is known to have diabetes.")
    if patient.diabetes_type is None:
        with db.read() as connection:
            since = (now() - _INSULIN_LOOKBACK_SECONDS, "")
            if entries.doses.page(connection, patient.key, since, END_OF_TIME, 1):
                raise ConflictError(
                    f"{_NOT_OFFERED} takes insulin. If you do not have diabetes, "
                    "choose “No diabetes” as the type of diabetes in your profile."
                )
