"""Which model serves a patient."""

import hashlib
import logging
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from glycast.domain.errors import NotFoundError
from glycast.domain.forecast import ModelFile, ModelKind
from glycast.domain.users import Patient
from glycast.models.forecast.forecaster import Forecaster, general_model
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import model_versions
from glycast.storage.forecasts.model_versions import ModelVersion

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServedModel:
    kind: ModelKind
    version: int
    file: ModelFile

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.file.tflite).hexdigest()

    @cached_property
    def forecaster(self) -> Forecaster:
        return Forecaster(self.file)

    @property
    def manifest(self) -> dict[str, Any]:
        identity = {"kind": self.kind, "version": self.version, "sha256": self.sha256}
        return identity | {k: v for k, v in self.file.manifest.items() if k not in identity}


@cache
def general() -> ServedModel:
    file = general_model()
    return ServedModel(ModelKind.GENERAL, file.manifest["version"], file)


def personal(db: Database, patient: Patient) -> ServedModel | None:
    if patient.model_version is None:
        return None
    try:
        return _load_cached(db, patient.key, patient.model_version, patient.model_sha256)
    except NotFoundError:
        log.error("A stored model is damaged; the general one serves patient %s", patient.id)
        return None


def in_service(db: Database, patient: Patient) -> ServedModel:
    return personal(db, patient) or general()


def versions(db: Database, patient: Patient) -> list[ModelVersion]:
    with db.read() as connection:
        return model_versions.of_patient(connection, patient.key)


def put_in_service(db: Database, patient: Patient, version: int | None) -> ServedModel:
    """Roll back, or forward, to a kept version; None is the general model."""
    model = general() if version is None else _load(db, patient.key, version)
    with db.write() as connection:
        users.change(connection, patient.key, model_version=version, model_sha256=model.sha256)
    return model


# The digest is part of the key because a restore can give a version's number to another model.
@lru_cache(maxsize=128)
def _load_cached(db: Database, patient_key: int, version: int, _sha256: str) -> ServedModel:
    return _load(db, patient_key, version)


def _load(db: Database, patient_key: int, version: int) -> ServedModel:
    with db.read() as connection:
        file = model_versions.intact_file(connection, patient_key, version)
    if file is None:
        raise NotFoundError("version: no such personal model is kept intact")
    return ServedModel(ModelKind.PERSONAL, version, file)
