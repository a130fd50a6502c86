"""Which model serves a patient."""

import hashlib
import logging
import random
import threading
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.errors import NotFoundError
from glycast.domain.forecast import ModelFile, ModelKind
from glycast.domain.insulin import Therapy
from glycast.domain.users import Patient
from glycast.models.forecast.forecaster import Forecaster, fitted_to, general_model
from glycast.models.forecast.manifest import describe
from glycast.models.forecast.sense import check_sense
from glycast.services.forecasts import therapies
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import model_versions
from glycast.storage.forecasts.model_versions import ModelVersion
from glycast.storage.forecasts.therapies import Subject

log = logging.getLogger(__name__)

# About 175 kB each.
_MODELS_IN_MEMORY = 1000


@dataclass(frozen=True)
class ServedModel:
    """A file as phones download it."""

    kind: ModelKind
    version: int
    file: ModelFile

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.file.tflite).hexdigest()

    @property
    def manifest(self) -> dict[str, Any]:
        identity = {"kind": self.kind, "version": self.version, "sha256": self.sha256}
        return identity | {k: v for k, v in self.file.manifest.items() if k not in identity}


class LoadedModel(NamedTuple):
    kind: ModelKind
    version: int
    forecaster: Forecaster


# By patient, with the digest, because a restore can give a version's number to another model.
_loaded: dict[int, tuple[tuple[int, str | None], LoadedModel]] = {}
_loading = threading.Lock()


@cache
def general() -> LoadedModel:
    file = general_model()
    return LoadedModel(ModelKind.GENERAL, file.manifest["version"], Forecaster(file))


def personal(connection: Connection, subject: Subject) -> LoadedModel | None:
    if subject.model_version is None:
        return None
    identity = subject.model_version, subject.model_sha256
    if (found := _loaded.get(subject.key)) and found[0] == identity:
        return found[1]
    if not (file := _intact_file(connection, subject.key, subject.model_version)):
        return None
    model = LoadedModel(ModelKind.PERSONAL, subject.model_version, Forecaster(file))
    with _loading:
        # Patients come round in turn, so the least recently used is the next to be needed.
        if not found and len(_loaded) >= _MODELS_IN_MEMORY:
            del _loaded[random.choice(list(_loaded))]
        _loaded[subject.key] = identity, model
    return model


def as_stored(db: Database, patient: Patient) -> ServedModel:
    """The model in service, before it is fitted to the patient's present therapy."""
    if version := patient.model_version:
        with db.read() as connection:
            if file := _intact_file(connection, patient.key, version):
                return ServedModel(ModelKind.PERSONAL, version, file)
    return ServedModel(ModelKind.GENERAL, general().version, general_model())


def in_service(db: Database, patient: Patient) -> ServedModel:
    stored, (subject, therapy) = as_stored(db, patient), therapies.in_service(db, patient)
    # An upgrade alone changes no file on a phone. The first night after it does.
    if "if_nothing_eaten" not in stored.file.manifest["outputs"] and not subject.is_nightly:
        return stored
    tflite, description = _fitted(stored.file.tflite, therapy)
    return replace(stored, file=ModelFile(tflite, stored.file.manifest | description))


def versions(db: Database, patient: Patient) -> list[ModelVersion]:
    with db.read() as connection:
        return model_versions.of_patient(connection, patient.key)


def put_in_service(db: Database, patient: Patient, version: int | None) -> ServedModel:
    """Roll back, or forward, to a kept version; None is the general model."""
    with db.write() as connection:
        users.lock(connection, patient.key)
        file = version and model_versions.intact_file(connection, patient.key, version)
        if version and not file:
            raise NotFoundError("version: no such personal model is kept intact")
        sha256 = hashlib.sha256(file.tflite).hexdigest() if file else None
        users.change(connection, patient.key, model_version=version, model_sha256=sha256)
    return in_service(db, replace(patient, model_version=version, model_sha256=sha256))


def _intact_file(connection: Connection, patient_key: int, version: int) -> ModelFile | None:
    file = model_versions.intact_file(connection, patient_key, version)
    if file is None:
        log.error("A stored model is damaged; the general one serves patient key %d", patient_key)
    return file


# A phone asks for the manifest and then for the file.
@lru_cache(maxsize=32)
def _fitted(stored_tflite: bytes, therapy: Therapy) -> tuple[bytes, dict[str, Any]]:
    tflite = fitted_to(therapy, ModelFile(stored_tflite, {})).tflite
    check_sense(tflite)
    return tflite, describe(tflite)
