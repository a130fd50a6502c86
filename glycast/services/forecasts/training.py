"""One patient's training: asked for, run, and put into service."""

from dataclasses import replace

from glycast.domain.forecast import TrainingOutcome
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import DAY, END_OF_TIME, now
from glycast.domain.users import Patient
from glycast.models.forecast.physiology.therapy import history_end
from glycast.services.forecasts import models
from glycast.services.forecasts.therapies import estimated, subject_of
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.services.timeline.records import load_record
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import model_versions, therapies
from glycast.storage.jobs import jobs
from glycast.storage.timeline import readings


def request(db: Database, patient: Patient, idempotency_key: str | None) -> str:
    once_key = idempotency_key and f"request:{idempotency_key}"
    with db.write() as connection:
        users.lock(connection, patient.key)
        check_queue_has_room(connection, patient, JobKind.TRAIN)
        users.change(connection, patient.key, new_data_since=None)
        return jobs.enqueue(connection, JobKind.TRAIN, patient.key, once_key=once_key)


def history(db: Database, patient: Patient, limit: int) -> list[Job]:
    with db.read() as connection:
        return jobs.find(connection, limit, patient_key=patient.key, kind=JobKind.TRAIN)


def train(db: Database, _settings: Settings, job: Job) -> None:
    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
    outcome = _personalise(db, patient)
    with db.write() as connection:
        version, in_service = None, users.lock(connection, patient.key).model_version
        if in_service != patient.model_version:
            # The gate compared the candidate with a model that is no longer the one to beat.
            reason = "The model in service was changed during training."
            outcome = TrainingOutcome(None, reason, outcome.figures)
        if outcome.model:
            version, sha256 = model_versions.insert(
                connection, patient.key, outcome.model, outcome.figures
            )
            users.change(connection, patient.key, model_version=version, model_sha256=sha256)
        model_versions.prune(connection, patient.key, version or in_service)
        result = {"promoted": version is not None, "version": version, "reason": outcome.reason}
        jobs.complete(connection, job, result | outcome.figures)


def _personalise(db: Database, patient: Patient) -> TrainingOutcome:
    with db.read() as connection:
        newest = readings.newest(connection, patient.key, END_OF_TIME)
    if newest is None:
        return TrainingOutcome(None, "There are no readings to train on.", {})

    # Only a training worker may pay for torch.
    from glycast.models.forecast.personal import TRAINING_DAYS, personalise

    with db.read() as connection:
        start = newest.time - TRAINING_DAYS * DAY
        subject, end = subject_of(connection, patient.key), history_end(newest.time)
        record = load_record(connection, patient, start, newest.time + 1)
        therapy = estimated(connection, patient.key, record, end, now())
    # It holds whether or not a new model is promoted.
    with db.write() as connection:
        users.lock(connection, patient.key)
        therapies.keep(connection, subject, therapy, end, is_nightly=True)
    rival = models.as_stored(db, patient)
    outcome = personalise(record, rival.file, therapy)
    named = {"in_service_model": {"kind": rival.kind, "version": rival.version}}
    return replace(outcome, figures=outcome.figures | named)
