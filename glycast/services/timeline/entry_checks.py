"""What to ask a person about an entry, whichever way they enter it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection

from glycast.analysis.likeness import Likeness
from glycast.domain import dose_checks
from glycast.domain.entries import Dose, DoseKind, Entry
from glycast.domain.ids import new_id
from glycast.domain.ingest import Source
from glycast.domain.stored_entries import Stored
from glycast.domain.time import DAY, now
from glycast.domain.users import Patient
from glycast.formats.insulin_kinds import kind_named
from glycast.services.timeline import link_wording
from glycast.services.timeline.ingest import linking
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs import habits
from glycast.storage.timeline.entries import table_of

# Two months of injections, or several days of a loop.
_DOSES_REMEMBERED = 300
# A batch with more doses than this is a program's history, and only its newest are checked.
_MOST_CHECKED = 10


class QuestionCode(StrEnum):
    SAME_AS = "same_as"
    ZERO = "zero"
    WRONG_KIND = "wrong_kind"
    UNUSUAL_SIZE = "unusual_size"
    SECOND_LONG_ACTING = "second_long_acting"


@dataclass(frozen=True, slots=True)
class EntryQuestion:
    code: QuestionCode
    text: str
    # For `SAME_AS`, the entry that this may be a copy of.
    other_id: str | None = None


def before_saving(
    db: Database, patient: Patient, entry: Entry, entry_id: str | None
) -> list[EntryQuestion]:
    with db.read() as connection:
        ids = [entry_id] if entry_id else []
        stored = table_of(type(entry)).stored_with_ids(connection, patient.key, ids)
        if not stored:
            return questions_about(connection, patient, entry, Source.API)
        if not (isinstance(entry, Dose) and _is_given(entry)):
            return []
        past = habits.recent_doses(connection, patient.key, entry.time + DAY, _DOSES_REMEMBERED)
    return list(_about_dose(patient, entry, [dose for dose in past if dose != stored[0].entry]))


def questions_about(
    connection: Connection,
    patient: Patient,
    entry: Entry,
    source: Source,
    is_separate: bool = False,
) -> list[EntryQuestion]:
    """For an entry that is not stored yet."""
    questions = [] if is_separate else list(_about_copies(connection, patient, entry, source))
    if isinstance(entry, Dose) and entry.units is not None:
        past = habits.recent_doses(connection, patient.key, entry.time + DAY, _DOSES_REMEMBERED)
        questions += _about_dose(patient, entry, past)
    return questions


def after_saving(
    db: Database, patient: Patient, entries: Mapping[int, Entry]
) -> Iterator[tuple[int, EntryQuestion]]:
    """For the doses among these that are on the timeline, each with its key."""
    doses = [(d.time, n, d) for n, d in entries.items() if isinstance(d, Dose) and _is_given(d)]
    if not doses:
        return
    newest = sorted(doses, key=lambda found: found[:2])[-_MOST_CHECKED:]
    with db.read() as connection:
        end = min(newest[-1][0], now()) + DAY
        past = habits.recent_doses(connection, patient.key, end, _DOSES_REMEMBERED)
    for _, key, dose in newest:
        # The dose itself must not pass for a habit.
        itself = next((n for n, other in enumerate(past) if _is_itself(other, dose)), None)
        others = past if itself is None else past[:itself] + past[itself + 1 :]
        yield from ((key, question) for question in _about_dose(patient, dose, others))


def _is_given(dose: Dose) -> bool:
    return dose.kind is not DoseKind.BASAL_RATE


def _is_itself(stored: Dose, sent: Dose) -> bool:
    return abs(stored.time - sent.time) < 60 and stored.kind is sent.kind


def _about_copies(
    connection: Connection, patient: Patient, entry: Entry, source: Source
) -> Iterator[EntryQuestion]:
    ledger = Ledger(connection, patient, type(entry))
    match = linking.best_match(ledger, Stored(entry, new_id(), source, ""))
    if match is None or match.likeness is Likeness.SAME:
        return
    # Saying a dose after entering one is no reason to hold up a draft. It is pointed out after.
    if source is Source.LOG and any(r.is_by_person for r in ledger.event_of(match.record)):
        return
    text = (
        f"{link_wording.told(patient, match.record)}. The same {link_wording.noun(match.record)}?"
    )
    yield EntryQuestion(QuestionCode.SAME_AS, text, match.record.id)


def _about_dose(patient: Patient, dose: Dose, past: Sequence[Dose]) -> Iterator[EntryQuestion]:
    if not dose.units:
        yield EntryQuestion(QuestionCode.ZERO, "0 units is no insulin. Is that right?")
        return
    if text := dose_checks.wrong_kind(dose, kind_named(dose.brand or ""), past):
        yield EntryQuestion(QuestionCode.WRONG_KIND, text)
    elif text := dose_checks.unusual_size(dose.kind, dose.units, past):
        yield EntryQuestion(QuestionCode.UNUSUAL_SIZE, text)
    if other := dose_checks.earlier_long_acting(dose, past):
        when = link_wording.clock(patient, other.time)
        text = f"{other.units:g} U of long-acting insulin is logged at {when} already."
        yield EntryQuestion(QuestionCode.SECOND_LONG_ACTING, f"{text} Was this a second dose?")
