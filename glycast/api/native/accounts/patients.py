"""Patients and their settings."""

from datetime import date

from pydantic import Field

from glycast.api.http.dependencies import (
    Db,
    GlucoseReadablePatient,
    OwnPatient,
    authenticated_router,
)
from glycast.api.native.shared.fields import Change, FromValue, GlucoseUnit, Name
from glycast.domain.glucose import Unit
from glycast.domain.users import DiabetesType, TargetGroup
from glycast.services.accounts import users

router = authenticated_router("/v1/patients", "patients")


class Profile(FromValue):
    id: str
    email: str
    name: str | None
    timezone: str
    unit: Unit = Field(description="For display; answers are in mg/dL unless a request says not")
    diabetes_type: DiabetesType | None
    targets: TargetGroup | None = Field(description="Whose consensus targets reports use")
    country: str | None = Field(description="ISO 3166 alpha-2; guessed from the zone until set")
    language: str = Field(description="ISO 639-1; guessed from the country until set")
    birth_date: date | None
    record_number: str | None = Field(description="The patient's number at their clinic")


class ProfileChange(Change):
    name: Name | None = None
    timezone: Name = Field("UTC", examples=["Europe/London"])
    unit: GlucoseUnit = Unit.MG_DL
    diabetes_type: DiabetesType | None = None
    targets: TargetGroup | None = None
    country: Name | None = Field(None, examples=["GB"])
    language: Name | None = Field(None, examples=["en"])
    birth_date: date | None = None
    record_number: Name | None = None


@router.get("/{patient_id}")
async def get_patient(patient: GlucoseReadablePatient) -> Profile:
    return Profile.model_validate(patient)


@router.patch("/{patient_id}")
def change_patient(change: ProfileChange, patient: OwnPatient, db: Db) -> Profile:
    """Change the fields that are given."""
    return Profile.model_validate(users.change(db, patient, change.given()))
