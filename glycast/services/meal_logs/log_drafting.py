"""The jobs that take a log from speech or text to a draft."""

from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from glycast.domain.draft import Draft, Habits
from glycast.domain.errors import InvalidInputError
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import DAY, Instant
from glycast.nlp.foods.locale import Locale
from glycast.nlp.meal.memory import MEALS_REMEMBERED
from glycast.services.meal_logs import second_opinions
from glycast.services.meal_logs.food_tables import food_table
from glycast.services.meal_logs.logs import existing
from glycast.services.meal_logs.recorded import with_questions_on_record
from glycast.services.packets import packet_logs
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.meal_logs import habits, logs, saved_foods
from glycast.storage.meal_logs.logs import LogStatus

if TYPE_CHECKING:
    from glycast.nlp.speech.transcriber import Transcriber

_DOSES_REMEMBERED = 1000


def transcribe(db: Database, settings: Settings, job: Job) -> None:
    with db.read() as connection:
        log = existing(connection, job.patient_key, job.payload["log"])
        audio = logs.audio(connection, log.id)
        language = users.get(connection, job.patient_key).language
    transcriber = _transcriber(settings.speech_model)
    try:
        text = transcriber.transcribe(audio, language)
    except InvalidInputError as unheard:
        with db.write() as connection:
            logs.change(connection, log.id, audio=None, status=LogStatus.FAILED, error=str(unheard))
            jobs.fail(connection, job, str(unheard))
        return
    with db.write() as connection:
        logs.change(connection, log.id, audio=None, text=text)
        jobs.hand_over(connection, job, JobKind.DRAFT)


def draft(db: Database, settings: Settings, job: Job) -> None:
    from glycast.nlp.drafting import draft_log

    table = food_table(settings)
    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        log = existing(connection, patient.key, job.payload["log"])
        known = _habits(connection, patient.key, log.time)

    def parse(text: str, habits: Habits) -> Draft:
        return draft_log(
            text,
            said_at=log.time,
            zone=patient.zone,
            table=table,
            habits=habits,
            locale=Locale(patient.language, patient.country),
            glucose_unit=patient.unit,
        )

    made = packet_logs.draft(db, patient, log, known, parse)
    with db.read() as connection:
        made = with_questions_on_record(connection, patient, made)
    is_for_llm = second_opinions.is_wanted(db, settings, patient, log, made)
    with db.write() as connection:
        logs.change(connection, log.id, draft=made)
        if is_for_llm:
            # The log stays pending, so that nobody confirms a draft that then changes.
            jobs.hand_over(connection, job, JobKind.REFINE)
        else:
            _finish(connection, job)


def refine(db: Database, settings: Settings, job: Job) -> None:
    """On a queue of its own, so that a slow LLM holds back no draft that does not need it."""
    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        log = existing(connection, patient.key, job.payload["log"])
    made = log.draft and second_opinions.refined(db, settings, patient, log, log.draft)
    with db.write() as connection:
        logs.change(connection, log.id, draft=made)
        _finish(connection, job)


def record_failure(connection: Connection, job: Job, error: str) -> None:
    """If only the LLM's step failed, the table's draft stands."""
    outcome = {"status": LogStatus.FAILED, "error": error}
    is_drafted = job.kind is JobKind.REFINE
    logs.change(
        connection, job.payload["log"], **({"status": LogStatus.DRAFT} if is_drafted else outcome)
    )


def _habits(connection: Connection, patient_key: int, said_at: Instant) -> Habits:
    return Habits(
        tuple(habits.confirmed_meals(connection, patient_key, MEALS_REMEMBERED)),
        tuple(habits.recent_doses(connection, patient_key, said_at + DAY, _DOSES_REMEMBERED)),
        tuple(saved_foods.by_id(connection, patient_key).values()),
    )


def _finish(connection: Connection, job: Job) -> None:
    logs.change(connection, job.payload["log"], status=LogStatus.DRAFT)
    jobs.complete(connection, job, {"log": job.payload["log"]})


@cache
def _transcriber(model: str | None) -> "Transcriber":
    from glycast.nlp.speech.transcriber import Transcriber

    return Transcriber(model)
