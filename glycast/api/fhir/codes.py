"""The profiles and LOINC codes of hl7.fhir.uv.cgm 1.0.0."""

from enum import Enum
from typing import Any, TypeAlias

from glycast.domain.glucose import Unit

Json: TypeAlias = dict[str, Any]

GUIDE = "http://hl7.org/fhir/uv/cgm"
LOINC = "http://loinc.org"
UCUM = "http://unitsofmeasure.org"
OBSERVATION_CATEGORIES = "http://terminology.hl7.org/CodeSystem/observation-category"
IDENTIFIER_TYPES = "http://terminology.hl7.org/CodeSystem/v2-0203"
REPORT_CATEGORIES = "http://terminology.hl7.org/CodeSystem/v2-0074"

# The profiles fix each unit's display text too, in this spelling.
_UNIT_TEXTS = {"mg/dL": "mg/dl", "mmol/L": "mmol/l", "d": "days", "%": "%"}


def profile_url(name: str) -> str:
    return f"{GUIDE}/StructureDefinition/cgm-{name}"


def concept(system: str, code: str, text: str) -> Json:
    return {"coding": [{"system": system, "code": code}], "text": text}


def quantity(value: float, unit: str) -> Json:
    return {"value": value, "unit": _UNIT_TEXTS[unit], "system": UCUM, "code": unit}


class Kind(Enum):
    """An Observation's profile."""

    READING_MASS = ("99504-3", "sensor-reading-mass-per-volume", "Sensor glucose")
    READING_MOLES = ("105272-9", "sensor-reading-moles-per-volume", "Sensor glucose")
    SUMMARY = ("107931-8", "summary", "CGM summary")
    MEAN_MASS = ("97507-8", "summary-mean-glucose-mass-per-volume", "Mean glucose")
    MEAN_MOLES = ("105273-7", "summary-mean-glucose-moles-per-volume", "Mean glucose")
    RANGES = ("106793-3", "summary-times-in-ranges", "Times in ranges")
    GMI = ("97506-0", "summary-gmi", "Glucose management indicator")
    CV = ("104638-2", "summary-coefficient-of-variation", "Coefficient of variation")
    DAYS_OF_WEAR = ("104636-6", "summary-days-of-wear", "Days of wear")
    SENSOR_ACTIVE = ("104637-4", "summary-sensor-active-percentage", "Sensor active")

    def __init__(self, loinc: str, profile: str, text: str) -> None:
        self.loinc = loinc
        self.profile = profile_url(profile)
        self.code = concept(LOINC, loinc, text)


KINDS_BY_LOINC = {kind.loinc: kind for kind in Kind}
READING_UNITS = {Kind.READING_MASS: Unit.MG_DL, Kind.READING_MOLES: Unit.MMOL_L}
SUMMARY_KINDS = [kind for kind in Kind if kind not in READING_UNITS]
RANGE_CODES = {
    "very_low": "104642-4",
    "low": "104641-6",
    "in_range": "97510-2",
    "high": "104640-8",
    "very_high": "104639-0",
}
