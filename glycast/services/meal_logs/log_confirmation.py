"""Confirming a draft: the only way from a log to the timeline and the model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from glycast.domain.draft import Draft, DraftEvent, Topic
from glycast.domain.entries import Dose, Event, EventKind, Meal
from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.ingest import E, Sent, Source
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.nlp.meal.memory import meal_digest
from glycast.services.meal_logs.logs import existing, get
from glycast.services.meal_logs.recorded import dose_of, foods_of, meal_of
from glycast.services.timeline.ingest.entries import store_entries
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs import logs
from glycast.storage.meal_logs.logs import Log, LogStatus


def confirm(
    db: Database, patient: Patient, log_id: str, corrected: Callable[[Draft, Instant], Draft]
) -> Log:
    """`corrected` applies the patient's corrections to a draft and the time it was said."""
    log = get(db, patient, log_id)
    if log.draft is None or log.shown is None:
        raise ConflictError(f"The log is {log.status}, so there is no draft to confirm.")
    # Outside the transaction, as it may have to load the food table. A shown draft never changes.
    draft = corrected(log.draft, log.time)
    final = replace(draft, questions=())
    with db.write() as connection:
        users.lock(connection, patient.key)
        log = existing(connection, patient.key, log_id)
        if log.confirmed:
            if final != log.confirmed and corrected(log.confirmed, log.time) != log.confirmed:
                raise ConflictError("The log is already confirmed; correct its meal or dose.")
            return log
        if any(question.about is Topic.DOSE for question in draft.questions):
            raise ConflictError("A question about a dose is open; give `doses` to settle it.")
        final = replace(final, notes=tuple(_put_on_timeline(connection, patient, log, final)))
        logs.change(
            connection,
            log.id,
            status=LogStatus.CONFIRMED,
            confirmed=final,
            confirmation_number=logs.next_confirmation_number(connection, patient.key),
            meal_digest=meal_digest(final.food_words),
        )
    return replace(log, status=LogStatus.CONFIRMED, confirmed=final)


def _put_on_timeline(connection: Connection, patient: Patient, log: Log, draft: Draft) -> list[str]:
    """Gives a note for each entry that is, or may be, one that was recorded already."""
    notes: list[str] = []

    def store(field: str, kind: type[E], sent: Sequence[Sent[E]], first: int = 0) -> None:
        sent = [replace(one, id=f"{log.id}-{index}") for index, one in enumerate(sent, first)]
        result = store_entries(connection, patient, kind, sent, Source.LOG)
        for rejection in result.rejected:
            raise InvalidInputError(f"{field}.{rejection.reason}")
        notes.extend(link.text for link in result.links)

    doses = [Sent(dose_of(d), same_as=d.same_as, is_separate=d.separate) for d in draft.doses]
    store("doses", Dose, doses)
    # The first id is kept for the note that stands in for a meal with no carbs.
    store("events", Event, [Sent(_entry_of(event)) for event in draft.events], first=1)
    if (meal := draft.meal) and (entry := meal_of(meal)):
        store("meal", Meal, [Sent(entry, same_as=meal.same_as, is_separate=meal.separate)])
    elif meal:
        # Zero carbs would mislead the forecast, and silence would lose the meal.
        text = f"Carbs not known: {foods_of(meal)}"
        store("meal", Event, [Sent(Event(meal.time, EventKind.NOTE, text=text))])
    return notes


def _entry_of(event: DraftEvent) -> Event:
    if event.kind is EventKind.METER_GLUCOSE and event.unit and event.value is not None:
        return Event(event.time, event.kind, mg_dl=event.unit.to_mg_dl(event.value))
    ketones_mmol_l = event.value if event.kind is EventKind.KETONES else None
    return Event(event.time, event.kind, ketones_mmol_l=ketones_mmol_l, text=event.text)
