"""The caller's patients, most urgent first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from glycast.access import access
from glycast.analysis.targets import Targets, targets_for
from glycast.analysis.triage import Assessment, Flag, Weeks, assess
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import Patient, User
from glycast.services.clinic import triage_cache
from glycast.storage.clinic import notes, reviews
from glycast.storage.clinic.reviews import Review
from glycast.storage.engine.database import Database

REVIEW_HOLDS_SECONDS = 7 * DAY


@dataclass(frozen=True, slots=True)
class Case:
    patient: Patient
    targets: Targets
    weeks: Weeks
    assessment: Assessment
    review: Review | None
    notes: int


@dataclass(frozen=True, slots=True)
class Filter:
    # Any of them.
    flags: Sequence[Flag] = ()
    flagged: bool | None = None
    reviewed: bool | None = None
    words: str = ""

    def passes(self, case: Case) -> bool:
        return (
            (not self.flags or any(flag in self.flags for flag in case.assessment.flags))
            and self.flagged in (None, bool(case.assessment.reasons))
            and self.reviewed in (None, case.review is not None)
            and (not self.words or self._names(case.patient))
        )

    def _names(self, patient: Patient) -> bool:
        who = f"{patient.name or ''} {patient.email}".casefold()
        return all(word in who for word in self.words.casefold().split())


@dataclass(frozen=True, slots=True)
class Triage:
    at: Instant
    cases: list[Case]
    # Of all the caller's patients, whatever the filter.
    counts: Counter[Flag]


def triage(db: Database, caller: User, wanted: Filter, unit: Unit) -> Triage:
    patients, at = access.readable_patients(db, caller), now()
    with db.read() as connection:
        figures = triage_cache.of_patients(connection, patients, at)
        colleagues = access.colleague_keys(connection, caller)
        reviewed = reviews.newest_by_patient(connection, colleagues, at - REVIEW_HOLDS_SECONDS)
        note_counts = notes.count_by_patient(connection, colleagues)
    cases = []
    for patient, both in zip(patients, figures, strict=True):
        targets = targets_for(patient)
        assessment = assess(both, targets, unit, at)
        review = _standing(reviewed.get(patient.key), both, assessment)
        cases.append(
            Case(patient, targets, both, assessment, review, note_counts.get(patient.key, 0))
        )
    cases.sort(key=lambda case: (case.assessment.order, case.patient.email))
    counts = Counter(flag for case in cases for flag in case.assessment.flags)
    return Triage(at, list(filter(wanted.passes, cases)), counts)


def mark_reviewed(db: Database, clinician: User, patient: Patient) -> Review:
    at = now()
    with db.read() as connection:
        [both] = triage_cache.of_patients(connection, [patient], at)
    flags = [flag.value for flag in assess(both, targets_for(patient), patient.unit, at).flags]
    review = Review(at, clinician.name or clinician.email, flags, both.latest.last_very_low)
    with db.write() as connection:
        reviews.store(connection, patient.key, clinician.key, review)
    return review


def mark_unreviewed(db: Database, clinician: User, patient: Patient) -> None:
    with db.write() as connection:
        reviews.remove(connection, patient.key, access.colleague_keys(connection, clinician))


def _standing(review: Review | None, both: Weeks, assessment: Assessment) -> Review | None:
    """A review covers only what was there to be seen."""
    if review is None or not set(assessment.flags) <= set(review.flags):
        return None
    very_low, seen = both.latest.last_very_low, review.last_very_low
    return None if very_low is not None and (seen is None or very_low > seen) else review
