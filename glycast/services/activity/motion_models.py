"""Which recogniser serves a patient, and teaching them their own."""

from dataclasses import replace

from sqlalchemy import Connection

from glycast.domain.forecast import ModelKind, TrainingOutcome
from glycast.domain.jobs import Job, JobKind
from glycast.domain.users import Patient
from glycast.models.motion.examples import Labelled
from glycast.models.motion.recogniser import GENERAL_MODEL_FOLDER, general_model
from glycast.services.forecasts.models import ServedModel
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.activity import motion, motion_models
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs


def in_service(connection: Connection, patient_key: int) -> ServedModel:
    personal = motion_models.intact_file(connection, patient_key)
    file = personal or general_model()
    kind = ModelKind.PERSONAL if personal else ModelKind.GENERAL
    return ServedModel(kind, file.manifest["version"], file)


def serving(db: Database, patient: Patient) -> ServedModel:
    with db.read() as connection:
        return in_service(connection, patient.key)


def return_to_general(db: Database, patient: Patient) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        motion_models.replace(connection, patient.key, None)


def request_teaching(db: Database, patient: Patient, idempotency_key: str | None) -> str:
    with db.write() as connection:
        users.lock(connection, patient.key)
        check_queue_has_room(connection, patient, JobKind.TEACH)
        return jobs.enqueue(
            connection, JobKind.TEACH, patient.key, once_key=idempotency_key or None
        )


def teach(db: Database, _settings: Settings, job: Job) -> None:
    with db.read() as connection:
        to_beat = in_service(connection, job.patient_key)
    outcome = _personalise(db, job.patient_key, to_beat)
    with db.write() as connection:
        users.lock(connection, job.patient_key)
        if in_service(connection, job.patient_key).sha256 != to_beat.sha256:
            reason = "The model in service was changed during training."
            outcome = TrainingOutcome(None, reason, outcome.figures)
        if model := outcome.model:
            version = to_beat.version + 1 if to_beat.kind is ModelKind.PERSONAL else 1
            manifest = {"version": version, **model.manifest, "figures": outcome.figures}
            motion_models.replace(connection, job.patient_key, replace(model, manifest=manifest))
        result = {"promoted": model is not None, "reason": outcome.reason}
        jobs.complete(connection, job, result | outcome.figures)


def _personalise(db: Database, patient_key: int, to_beat: ServedModel) -> TrainingOutcome:
    with db.read() as connection:
        # Those that still wait count too, so that a phone may ask straight after its last upload.
        labelled = {
            (stretch.start, stretch.end): Labelled(stretch.start, stretch.label, found[1])
            for table in (motion.uploads, motion.recordings)
            for stretch in motion.stretches(connection, table, patient_key)
            if stretch.label and (found := motion.load(connection, table, patient_key, stretch.id))
        }
    if not labelled:
        return TrainingOutcome(None, "There is no labelled motion to learn from.", {})

    # Only a training worker may pay for torch.
    from glycast.models.motion.memory import read_memory
    from glycast.models.motion.personal import personalise

    memory = read_memory(GENERAL_MODEL_FOLDER)
    return personalise([*labelled.values()], to_beat.file, general_model(), memory)
