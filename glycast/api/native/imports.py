"""Importing a vendor's file, moving it to another zone, and undoing it."""

from typing import Annotated

from fastapi import Form, UploadFile
from pydantic import BaseModel, BeforeValidator, Field

from glycast.api.http.dependencies import Db, IdempotencyKey, OwnPatient, patient_router
from glycast.api.native.shared.fields import Change, FromValue, GlucoseUnit, Name, TimeOut
from glycast.formats.vendors.options import DateOrder, ImportOptions
from glycast.services.imports import imports
from glycast.storage.imports.imports import ImportStatus, Summary

router = patient_router("imports")

# A form sends the fields that were left empty too.
_Optional = BeforeValidator(lambda value: value or None)
_AnyCase = BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value)


class ImportForm(Change):
    file: UploadFile = Field(description="A vendor's export, or a ZIP of them; at most 1 GiB")
    date_order: Annotated[DateOrder | None, _Optional, _AnyCase] = Field(
        None, description="For a file whose dates do not settle it"
    )
    unit: Annotated[GlucoseUnit | None, _Optional] = Field(
        None, description="For a file that does not settle it"
    )
    timezone: Annotated[Name | None, _Optional] = Field(
        None, description="Of the device's clock; the patient's by default"
    )


class ImportMove(Change):
    timezone: Name = Field(description="The zone that the device's clock really kept")


class ImportReceipt(BaseModel):
    id: str
    job: str


class Import(FromValue):
    id: str
    job: str = Field(validation_alias="job_id")
    status: ImportStatus
    file_name: str
    created_at: TimeOut
    summary: Summary | None
    error: str | None


class Imports(BaseModel):
    imports: list[Import]


@router.post("/imports", status_code=202)
def add_import(
    form: Annotated[ImportForm, Form(media_type="multipart/form-data")],
    patient: OwnPatient,
    db: Db,
    idempotency_key: IdempotencyKey = None,
) -> ImportReceipt:
    """The format is found from the content. The job's `result` is the import's summary.

    If the file leaves its date order or unit in doubt, the job fails and stores nothing, and its
    `error` begins with the field to set.
    """
    options, name = ImportOptions(form.date_order, form.unit, form.timezone), form.file.filename
    added = imports.submit(db, patient, form.file.file, name or "", options, idempotency_key)
    return ImportReceipt(id=added.id, job=added.job_id)


@router.get("/imports")
def list_imports(patient: OwnPatient, db: Db) -> Imports:
    """The newest 500, newest first."""
    return Imports(imports=[Import.model_validate(each) for each in imports.recent(db, patient)])


@router.get("/imports/{import_id}")
def get_import(import_id: str, patient: OwnPatient, db: Db) -> Import:
    return Import.model_validate(imports.get(db, patient, import_id))


@router.patch("/imports/{import_id}", status_code=202)
def move_import(import_id: str, change: ImportMove, patient: OwnPatient, db: Db) -> ImportReceipt:
    """Read the import's local times in another zone. The job's `result` is its new summary.

    Corrections and deletions stay with their entries. Another import's copies of the same rows
    move too.
    """
    moving = imports.move(db, patient, import_id, change.timezone)
    return ImportReceipt(id=moving.id, job=moving.job_id)


@router.delete("/imports/{import_id}", status_code=202)
def undo_import(import_id: str, patient: OwnPatient, db: Db) -> ImportReceipt:
    """Remove what the import added. What another import or route also sent stays."""
    undoing = imports.undo(db, patient, import_id)
    return ImportReceipt(id=undoing.id, job=undoing.job_id)
