"""The caller's patients, most urgent first."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from glycast.access import access
from glycast.analysis.figures import Figures
from glycast.analysis.serious_events import are_all_seen, as_seen
from glycast.analysis.triage import Assessment, Flag, Weeks, assess
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, now
from glycast.domain.users import Patient, User
from glycast.services.clinic import triage_cache
from glycast.services.reports import targets
from glycast.storage.accounts import users
from glycast.storage.clinic import notes, reviews, tags
from glycast.storage.clinic.reviews import Review
from glycast.storage.engine.database import Database

REVIEW_HOLDS_SECONDS = 7 * DAY
MOST_TAGS = 20


@dataclass(frozen=True, slots=True)
class Case:
    patient: Patient
    weeks: Weeks
    assessment: Assessment
    review: Review | None
    notes: int
    tags: Sequence[str]

    @property
    def figures(self) -> Figures:
        return self.assessment.latest


class Sort(StrEnum):
    URGENCY = "urgency"
    NAME = "name"
    IN_RANGE = "in_range"
    CHANGE = "in_target_change"
    BELOW_RANGE = "below_range"
    MEAN = "mean"
    WEAR = "wear"
    LAST_READING = "last_reading"


# Any other is the name of a figure.
_SORT_KEYS: dict[Sort, Callable[[Case], Any]] = {
    Sort.URGENCY: lambda case: case.assessment.order,
    Sort.NAME: lambda case: (case.patient.name or case.patient.email).casefold(),
    Sort.CHANGE: lambda case: case.assessment.in_target_change,
    Sort.LAST_READING: lambda case: case.weeks.last_reading,
}


@dataclass(frozen=True, slots=True)
class Filter:
    # Any of them.
    flags: Sequence[Flag] = ()
    # All of them.
    tags: Sequence[str] = ()
    flagged: bool | None = None
    reviewed: bool | None = None
    words: str = ""
    sort: Sort = Sort.URGENCY
    descending: bool = False

    def passes(self, case: Case) -> bool:
        return (
            (not self.flags or any(flag in self.flags for flag in case.assessment.flags))
            and (not self.tags or all(_as_tag(tag) in case.tags for tag in self.tags))
            and self.flagged in (None, bool(case.assessment.reasons))
            and self.reviewed in (None, case.review is not None)
            and (not self.words or self._names(case.patient))
        )

    def in_order(self, cases: Sequence[Case]) -> list[Case]:
        """Those who have no such value come last, either way."""
        key = _SORT_KEYS.get(self.sort, self._figure)
        known = [case for case in cases if key(case) is not None]
        known.sort(key=key, reverse=self.descending)
        return known + [case for case in cases if key(case) is None]

    def _figure(self, case: Case) -> Any:
        return case.figures.exact(self.sort)

    def _names(self, patient: Patient) -> bool:
        known_by = (patient.name, patient.email, patient.birth_date, patient.record_number)
        who = " ".join(filter(None, known_by)).casefold()
        return all(word in who for word in self.words.casefold().split())


@dataclass(frozen=True, slots=True)
class Triage:
    cases: list[Case]
    # Of all the caller's patients, whatever the filter.
    counts: Counter[Flag]
    tag_counts: Counter[str]


def triage(db: Database, caller: User, wanted: Filter, unit: Unit) -> Triage:
    patients, at = access.readable_patients(db, caller), now()
    patients.sort(key=lambda patient: patient.email)
    with db.read() as connection:
        all_targets = targets.of_patients(connection, patients)
        all_weeks = triage_cache.of_patients(connection, patients, all_targets, at)
        audiences = access.audiences(connection, caller)
        reviewed = reviews.newest_by_patient(connection, audiences, at - REVIEW_HOLDS_SECONDS)
        note_counts = notes.count_by_patient(connection, audiences)
        tagged = tags.by_patient(connection, audiences)
    cases = []
    for patient, own_targets, weeks in zip(patients, all_targets, all_weeks, strict=True):
        assessment = assess(weeks, own_targets, patient.zone, unit, at)
        review = _standing(reviewed.get(patient.key), weeks, assessment)
        noted, its_tags = note_counts.get(patient.key, 0), tagged.get(patient.key, ())
        cases.append(Case(patient, weeks, assessment, review, noted, its_tags))
    return Triage(
        wanted.in_order(list(filter(wanted.passes, cases))),
        Counter(reason.flag for case in cases for reason in case.assessment.reasons),
        Counter(tag for case in cases for tag in case.tags),
    )


def mark_reviewed(db: Database, clinician: User, patient: Patient) -> Review:
    at = now()
    with db.read() as connection:
        chosen = targets.of_patient(connection, patient)
        [weeks] = triage_cache.of_patients(connection, [patient], [chosen], at)
    flags = [flag.value for flag in assess(weeks, chosen, patient.zone, patient.unit, at).flags]
    review = Review(at, clinician.name or clinician.email, flags, as_seen(weeks.serious_events))
    with db.write() as connection:
        reviews.store(connection, patient.key, clinician.key, review)
    return review


def mark_unreviewed(db: Database, clinician: User, patient: Patient) -> None:
    with db.write() as connection:
        reviews.remove(connection, patient.key, access.audiences(connection, clinician))


def add_tag(db: Database, clinician: User, patient: Patient, text: str) -> None:
    if not (tag := _as_tag(text)):
        raise InvalidInputError("tag: must not be empty")
    with db.write() as connection:
        users.lock(connection, patient.key)
        has = tags.by_patient(connection, access.audiences(connection, clinician), patient.key)
        if len({tag, *has.get(patient.key, ())}) > MOST_TAGS:
            raise InvalidInputError(f"tag: a patient can have at most {MOST_TAGS}")
        tags.add(connection, patient.key, clinician.key, tag)


def remove_tag(db: Database, clinician: User, patient: Patient, text: str) -> None:
    with db.write() as connection:
        tags.remove(connection, patient.key, access.audiences(connection, clinician), _as_tag(text))


def _as_tag(text: str) -> str:
    """So that two colleagues' "Pump start" and "pump  start" are one group."""
    return " ".join(text.lower().split())


def _standing(review: Review | None, weeks: Weeks, assessment: Assessment) -> Review | None:
    """A review covers only what was there to be seen."""
    if review is None or not set(assessment.flags) <= set(review.flags):
        return None
    return review if are_all_seen(weeks.serious_events, review.seen) else None
