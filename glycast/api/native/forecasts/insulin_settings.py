"""How strongly insulin and food act on a patient: what they have set, and what is in use."""

from statistics import fmean

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Db, OwnPatient, ReadablePatient, patient_router
from glycast.api.native.shared.fields import Change, GlucoseUnit, Number
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain import insulin
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.insulin import InsulinType, TherapySource
from glycast.services.forecasts import therapies

router = patient_router("forecasts")

_SENSITIVITY = "The fall in glucose from one unit of insulin, in `unit`"
_CARB_RATIO = "The grams of carbs that one unit covers"


class InsulinSettingsChange(Change):
    """What is null or left out is taken from a loop's profile, or else from the history."""

    unit: GlucoseUnit
    sensitivity: Number | None = Field(None, description=_SENSITIVITY)
    carb_ratio: Number | None = Field(
        None,
        ge=insulin.CARB_RATIO_G_PER_UNIT[0],
        le=insulin.CARB_RATIO_G_PER_UNIT[1],
        description=_CARB_RATIO,
    )
    insulin_type: InsulinType | None = None


class InsulinInUse(BaseModel):
    """Means over the day. They shape a forecast, and are not fit for choosing a dose."""

    sensitivity: float
    sensitivity_source: TherapySource
    carb_ratio: float
    carb_ratio_source: TherapySource
    insulin_type: InsulinType


class InsulinSettings(BaseModel):
    unit: Unit
    sensitivity: float | None = Field(description=_SENSITIVITY)
    carb_ratio: float | None = Field(description=_CARB_RATIO)
    insulin_type: InsulinType | None
    in_use: InsulinInUse


@router.get("/insulin-settings")
def get_insulin_settings(
    patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> InsulinSettings:
    """What the patient has set, and what their forecasts use."""
    told, (_, therapy) = therapies.settings_of(db, patient), therapies.in_service(db, patient)
    sensitivity = told.sensitivity_mg_dl_per_unit
    return InsulinSettings(
        unit=unit,
        sensitivity=sensitivity and unit.from_mg_dl(sensitivity),
        carb_ratio=told.carb_ratio_g_per_unit,
        insulin_type=told.insulin_type,
        in_use=InsulinInUse(
            sensitivity=unit.from_mg_dl(fmean(therapy.sensitivity_mg_dl_per_unit)),
            sensitivity_source=therapy.sensitivity_source,
            carb_ratio=round(fmean(therapy.carb_ratio_g_per_unit) / therapy.carb_strength, 1),
            carb_ratio_source=therapy.carb_ratio_source,
            insulin_type=therapy.insulin_type,
        ),
    )


@router.put("/insulin-settings")
def set_insulin_settings(
    change: InsulinSettingsChange, patient: OwnPatient, db: Db
) -> InsulinSettings:
    """Replace them all. The forecast, the warning and the phone's file follow at once."""
    unit, (least, most) = change.unit, insulin.SENSITIVITY_MG_DL_PER_UNIT
    sensitivity = None if change.sensitivity is None else unit.to_mg_dl(change.sensitivity)
    if sensitivity is not None and not least <= sensitivity <= most:
        bounds = f"{unit.from_mg_dl(least):g} and {unit.from_mg_dl(most):g} {unit}"
        raise InvalidInputError(f"sensitivity: must be between {bounds} for each unit")
    settings = insulin.InsulinSettings(sensitivity, change.carb_ratio, change.insulin_type)
    therapies.change_settings(db, patient, settings)
    return get_insulin_settings(patient, db, unit)
