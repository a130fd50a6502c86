"""Reading a CGM data submission bundle."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from glycast.api.fhir.codes import KINDS_BY_LOINC, LOINC, READING_UNITS, Kind
from glycast.api.http.problems import field_error
from glycast.api.native.shared.fields import GlucoseUnit, Name, Number, Time
from glycast.domain.entries import Reading
from glycast.domain.glucose import Unit, checked_mg_dl, looks_mislabelled
from glycast.domain.ingest import Unreadable
from glycast.domain.limits import MAX_BATCH_ITEMS


class NotKept(NamedTuple):
    reason: str


class _Element(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Reference(_Element):
    reference: str = Field(max_length=500, pattern=r"^[^\x00]+$")


class _Coding(_Element):
    system: str | None = None
    code: str | None = None


class _Concept(_Element):
    coding: list[_Coding] = []


class _Resource(_Element):
    model_config = ConfigDict(extra="allow")

    resource_type: Literal["Observation", "DiagnosticReport", "Device", "Patient", "ServiceRequest"]
    id: Name | None = None
    subject: _Reference | None = None
    code: _Concept = _Concept()

    @property
    def kind(self) -> Kind | None:
        found = (KINDS_BY_LOINC.get(c.code or "") for c in self.code.coding if c.system == LOINC)
        return next(filter(None, found), None)


class _Request(_Element):
    method: Literal["POST"]


class _Entry(_Element):
    full_url: str | None = None
    resource: _Resource
    request: _Request = _Request(method="POST")


class _Quantity(_Element):
    value: Number
    code: GlucoseUnit


class _SensorReading(_Element):
    # Not entered-in-error, cancelled or the like.
    status: Literal["final", "amended", "corrected", "preliminary"]
    effective_date_time: Time
    value_quantity: _Quantity
    # One could turn the meaning around, so FHIR forbids passing over it.
    modifier_extension: None = None


class Submission(_Element):
    resource_type: Literal["Bundle"]
    type: Literal["transaction"]
    entry: list[_Entry] = Field(min_length=1, max_length=MAX_BATCH_ITEMS)

    @model_validator(mode="before")
    @classmethod
    def _out_of_parameters(cls, body: Any) -> Any:
        match body:
            case {"resourceType": "Parameters", "parameter": [{"resource": bundle}]}:
                return bundle
        return body

    def subjects(self) -> set[str]:
        return {entry.resource.subject.reference for entry in self.entry if entry.resource.subject}

    def enclosed_patients(self) -> dict[str, str | None]:
        """The id of each Patient in the bundle, by the URL that other entries know it by."""
        return {
            entry.full_url: entry.resource.id
            for entry in self.entry
            if entry.full_url and entry.resource.resource_type == "Patient"
        }

    def items(self) -> list[Reading | Unreadable | NotKept]:
        values: dict[Unit, list[float]] = {unit: [] for unit in Unit}
        items = [_item(entry.resource, values) for entry in self.entry]
        for unit in Unit:
            if looks_mislabelled(values[unit], unit):
                doubt = Unreadable(f"value: the bundle as a whole only makes sense in {unit.other}")
                return [doubt if isinstance(item, Reading) else item for item in items]
        return items


def _item(resource: _Resource, values: dict[Unit, list[float]]) -> Reading | Unreadable | NotKept:
    fields, kind = resource.model_extra or {}, resource.kind
    if resource.resource_type == "Observation" and kind is None:
        return Unreadable("code: is not a LOINC code of the CGM guide")
    if resource.resource_type != "Observation" or kind not in READING_UNITS:
        return NotKept("Not stored: Glycast keeps sensor readings, and makes its own summaries.")
    if resource.subject is None:
        return Unreadable("subject: is required")
    if "valueQuantity" not in fields and "dataAbsentReason" in fields:
        return NotKept("Not stored: the reading has no value.")
    try:
        reading = _SensorReading.model_validate(fields)
        value, unit = reading.value_quantity.value, reading.value_quantity.code
        if unit is not READING_UNITS[kind]:
            raise ValueError(f"valueQuantity.code: LOINC {kind.loinc} is in {READING_UNITS[kind]}")
        values[unit].append(value)
        return Reading(reading.effective_date_time, checked_mg_dl(value, unit))
    except ValidationError as invalid:
        return Unreadable("; ".join(str(field_error(e["loc"], e)) for e in invalid.errors()))
    except ValueError as error:
        return Unreadable(str(error))
