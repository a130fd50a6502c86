"""The recogniser that a patient has taught."""

import hashlib

from sqlalchemy import JSON, Column, Connection, LargeBinary, Table, Text, delete, select

from glycast.domain.forecast import ModelFile
from glycast.storage.engine.schema import metadata, user_column

motion_models = Table(
    "motion_models",
    metadata,
    user_column(primary_key=True),
    Column("sha256", Text, nullable=False),
    Column("manifest", JSON, nullable=False),
    Column("tflite", LargeBinary, nullable=False),
)


def replace(connection: Connection, patient_key: int, model: ModelFile | None) -> None:
    connection.execute(delete(motion_models).filter_by(patient_key=patient_key))
    if model:
        identity = {"patient_key": patient_key, "sha256": hashlib.sha256(model.tflite).hexdigest()}
        values = identity | {"manifest": model.manifest, "tflite": model.tflite}
        connection.execute(motion_models.insert(), values)


def intact_file(connection: Connection, patient_key: int) -> ModelFile | None:
    """None if there is none, or its bytes are no longer those that were verified."""
    row = connection.execute(select(motion_models).filter_by(patient_key=patient_key)).first()
    if row is None or hashlib.sha256(row.tflite).hexdigest() != row.sha256:
        return None
    return ModelFile(row.tflite, row.manifest)
