"""Confirming a draft: the only way from a log to the timeline and the model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from glycast.domain.draft import MAX_LOG_CHARACTERS, Draft, Topic
from glycast.domain.entries import Dose, Event, EventKind, Meal
from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.ingest import E, Sent, Source
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.nlp.meal.memory import meal_digest
from glycast.services.meal_logs.logs import existing, get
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
        _put_on_timeline(connection, patient, log, final)
        logs.change(
            connection,
            log.id,
            status=LogStatus.CONFIRMED,
            confirmed=final,
            confirmation_number=logs.next_confirmation_number(connection, patient.key),
            meal_digest=meal_digest(final.food_words),
        )
    return replace(log, status=LogStatus.CONFIRMED, confirmed=final)


def _put_on_timeline(connection: Connection, patient: Patient, log: Log, draft: Draft) -> None:
    def store(field: str, kind: type[E], entries: Sequence[E]) -> None:
        sent = [Sent(entry, f"{log.id}-{index}") for index, entry in enumerate(entries)]
        for rejection in store_entries(connection, patient, kind, sent, Source.LOG).rejected:
            raise InvalidInputError(f"{field}.{rejection.reason}")

    store("doses", Dose, [Dose(d.time, d.kind, d.units, brand=d.brand) for d in draft.doses])
    if meal := draft.meal:
        foods = ", ".join(item.said for item in meal.items)[:MAX_LOG_CHARACTERS] or None
        if meal.carbs_g is None:
            # Zero carbs would mislead the forecast, and silence would lose the meal.
            note = Event(meal.time, EventKind.NOTE, text=f"Carbs not known: {foods}")
            store("meal", Event, [note])
        else:
            store("meal", Meal, [Meal(meal.time, meal.carbs_g, meal.protein_g, meal.fat_g, foods)])
