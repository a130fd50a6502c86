"""A patient's models: training, versions, and the file that phones run."""

from typing import Annotated, Any

from fastapi import Header, Query, Response
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    Db,
    IdempotencyKey,
    OwnPatient,
    ReadablePatient,
    patient_router,
)
from glycast.api.native.forecasts.forecasts import ModelName
from glycast.api.native.forecasts.manifest import ForecasterManifest
from glycast.api.native.jobs.jobs import Job, Queued
from glycast.api.native.shared.fields import Change, FromValue, TimeOut
from glycast.domain.errors import InvalidInputError
from glycast.domain.forecast import ModelKind
from glycast.services.forecasts import models, training

router = patient_router("models")

_FILE_TYPE = "application/octet-stream"
FILE_ANSWER: dict[int | str, dict[str, Any]] = {
    200: {"content": {_FILE_TYPE: {"schema": {"type": "string", "format": "binary"}}}},
    304: {"description": "The file named by If-None-Match is still the one in service"},
}


class ModelChoice(Change):
    kind: ModelKind = ModelKind.PERSONAL
    version: int | None = Field(None, ge=1, lt=2**31, description="Of a personal model")


class PersonalModel(FromValue):
    version: int
    sha256: str = Field(description="As it was trained. Later insulin settings change the file")
    created_at: TimeOut
    trained_until: TimeOut | None
    figures: dict[str, Any] = Field(description="The errors that won it promotion")


class ModelList(BaseModel):
    in_service: ModelName
    models: list[PersonalModel]


class TrainingList(BaseModel):
    trainings: list[Job]


def model_file(model: models.ServedModel, if_none_match: str) -> Response:
    headers = {"ETag": f'"{model.sha256}"', "Cache-Control": "private, no-cache"}
    if model.sha256 in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(model.file.tflite, media_type=_FILE_TYPE, headers=headers)


@router.post("/trainings", status_code=202)
def start_training(patient: OwnPatient, db: Db, idempotency_key: IdempotencyKey = None) -> Queued:
    """Tonight's training, now. The job's result has `promoted` and the errors that decided it."""
    return Queued(job=training.request(db, patient, idempotency_key))


@router.get("/trainings")
def list_trainings(
    patient: ReadablePatient, db: Db, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> TrainingList:
    """Those of the last 30 days, nightly or asked for, newest first."""
    return TrainingList.model_validate({"trainings": training.history(db, patient, limit)})


@router.get("/model", response_model_exclude_none=True)
def get_manifest(patient: ReadablePatient, db: Db) -> ForecasterManifest:
    """Describes the file that is downloaded now, which holds the patient's insulin settings."""
    return ForecasterManifest(**models.in_service(db, patient).manifest)


@router.put("/model", response_model_exclude_none=True)
def choose_model(choice: ModelChoice, patient: OwnPatient, db: Db) -> ForecasterManifest:
    """Roll back to a kept version, or to the general model."""
    is_personal = choice.kind is ModelKind.PERSONAL
    if is_personal and choice.version is None:
        raise InvalidInputError("version: is required for a personal model")
    model = models.put_in_service(db, patient, choice.version if is_personal else None)
    return ForecasterManifest(**model.manifest)


@router.get("/model.tflite", response_class=Response, responses=FILE_ANSWER)
def download_model(
    patient: ReadablePatient, db: Db, if_none_match: Annotated[str, Header()] = ""
) -> Response:
    """The ETag is the manifest's `sha256`."""
    return model_file(models.in_service(db, patient), if_none_match)


@router.get("/models")
def list_models(patient: ReadablePatient, db: Db) -> ModelList:
    """The personal models that are kept: the newest three, and the one in service."""
    serving = models.as_stored(db, patient)
    name = ModelName(kind=serving.kind, version=serving.version)
    return ModelList.model_validate({"in_service": name, "models": models.versions(db, patient)})
