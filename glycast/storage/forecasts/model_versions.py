"""A patient's newest personal models, and the one in service."""

import hashlib
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    func,
    select,
)

from glycast.domain.forecast import ModelFile
from glycast.domain.time import Instant, now
from glycast.storage.engine.schema import Time, metadata, select_fields, user_column

# Besides the one in service.
VERSIONS_KEPT = 3

model_versions = Table(
    "model_versions",
    metadata,
    user_column(primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("sha256", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("trained_until", Time),
    Column("figures", JSON, nullable=False),
    Column("manifest", JSON, nullable=False),
    Column("tflite", LargeBinary, nullable=False),
)


@dataclass(frozen=True, slots=True)
class ModelVersion:
    version: int
    sha256: str
    created_at: Instant
    trained_until: Instant | None
    figures: dict[str, Any]


def insert(
    connection: Connection, patient_key: int, model: ModelFile, figures: dict[str, Any]
) -> tuple[int, str]:
    """Gives the new version and its digest."""
    newest = select(func.max(model_versions.c.version)).filter_by(patient_key=patient_key)
    version: int = (connection.scalar(newest) or 0) + 1
    sha256 = hashlib.sha256(model.tflite).hexdigest()
    values = {
        "patient_key": patient_key,
        "version": version,
        "sha256": sha256,
        "created_at": now(),
        "figures": figures,
    }
    connection.execute(model_versions.insert(), values | vars(model))
    return version, sha256


def prune(connection: Connection, patient_key: int, in_service: int | None) -> None:
    """The newest is always kept, so no version's number is given twice."""
    version = model_versions.c.version
    newest = select(version).filter_by(patient_key=patient_key).order_by(version.desc())
    kept = [*connection.scalars(newest.limit(VERSIONS_KEPT)), in_service or 0]
    own = delete(model_versions).filter_by(patient_key=patient_key)
    connection.execute(own.where(version.not_in(kept)))


def intact_file(connection: Connection, patient_key: int, version: int) -> ModelFile | None:
    """None if there is no such version, or its bytes are no longer those that were verified."""
    query = select_fields(model_versions, ModelFile).add_columns(model_versions.c.sha256)
    row = connection.execute(query.filter_by(patient_key=patient_key, version=version)).first()
    if row is None or hashlib.sha256(row.tflite).hexdigest() != row.sha256:
        return None
    return ModelFile(*row[:-1])


def of_patient(connection: Connection, patient_key: int) -> list[ModelVersion]:
    query = select_fields(model_versions, ModelVersion).filter_by(patient_key=patient_key)
    return [ModelVersion(*row) for row in connection.execute(query.order_by("version"))]
