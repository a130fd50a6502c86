"""Meals, doses, activity, sleep and events as JSON."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, Field, StrictInt

from glycast.api.native.shared.fields import GlucoseUnit, Name, Number, Text, Time
from glycast.domain import entries
from glycast.domain.entries import ENTRY_TYPES, DoseKind, EventKind, IntervalStatus
from glycast.domain.glucose import Unit, checked_mg_dl

ClientId = Annotated[Name, BeforeValidator(lambda id_: str(id_) if type(id_) is int else id_)]
# Health apps give whole counts as 12.0.
Count = Annotated[
    StrictInt, BeforeValidator(lambda n: int(n) if type(n) is float and n.is_integer() else n)
]

_PLAIN_EVENT_FIELDS = ("time", "kind", "text", "duration_minutes")
_GLUCOSE_EVENT_FIELDS = {
    "value": "mg_dl",
    "target_low": "target_low_mg_dl",
    "target_high": "target_high_mg_dl",
}


class EntryShape(BaseModel):
    """Fields map to those of `entry_type` by name, unless a shape says otherwise."""

    entry_type: ClassVar[Any]
    # The name of the list in a batch or a page.
    list_key: ClassVar[str]

    id: ClientId | None = Field(None, description="The client's own; made from the values if unset")

    def to_entry(self) -> Any:
        return self.entry_type(*(getattr(self, name) for name in self.entry_type.__slots__))

    @classmethod
    def fields_of(cls, entry: Any, unit: Unit) -> dict[str, Any]:
        return {name: getattr(entry, name) for name in entry.__slots__}

    @classmethod
    def corrected(cls, entry: Any, given: dict[str, Any]) -> Any:
        # In the unit that is given, so that a value that is not given stays as it is.
        fields = cls.fields_of(entry, given.get("unit") or Unit.MG_DL)
        is_unchanged = all(fields.get(name) == value for name, value in given.items())
        return entry if is_unchanged else cls.model_construct(**fields | given).to_entry()


class Meal(EntryShape):
    entry_type = entries.Meal
    list_key = "meals"

    time: Time
    carbs_g: Number = Field(examples=[45])
    protein_g: Number | None = None
    fat_g: Number | None = None
    description: Text | None = None


class Dose(EntryShape):
    """`units`, or for a pump's `basal_rate`, `units_per_hour`."""

    entry_type = entries.Dose
    list_key = "doses"

    time: Time
    kind: DoseKind
    units: Number | None = Field(None, examples=[4])
    units_per_hour: Number | None = None
    duration_minutes: Number | None = None
    brand: Name | None = None


class ActivityEpoch(EntryShape):
    entry_type = entries.ActivityEpoch
    list_key = "epochs"

    time: Time
    seconds: Count = Field(examples=[300])
    steps: Count | None = None
    counts: Number | None = None
    heart_rate: Number | None = None
    status: IntervalStatus | None = None


class SleepPeriod(EntryShape):
    entry_type = entries.Sleep
    list_key = "periods"

    start: Time
    end: Time

    def to_entry(self) -> entries.Sleep:
        return entries.Sleep(self.start, self.end)

    @classmethod
    def fields_of(cls, entry: entries.Sleep, unit: Unit) -> dict[str, Any]:
        return {"start": entry.time, "end": entry.end}


class Event(EntryShape):
    """`value` is a meter's glucose in `unit`, or blood ketones in mmol/L."""

    entry_type = entries.Event
    list_key = "events"

    time: Time
    kind: EventKind
    value: Number | None = None
    unit: GlucoseUnit | None = None
    text: Text | None = None
    duration_minutes: Number | None = Field(
        None, description="Of a target, override or exercise. 0 ends the one that was running"
    )
    target_low: Number | None = Field(None, description="Of a target or override, in `unit`")
    target_high: Number | None = None

    def to_entry(self) -> entries.Event:
        is_ketones = self.kind is EventKind.KETONES
        if is_ketones and self.value is not None and self.unit is Unit.MG_DL:
            raise ValueError("unit: ketones are in mmol/L")
        if self.value is not None and not (is_ketones or self.kind is EventKind.METER_GLUCOSE):
            raise ValueError(f"value: a {self.kind} has none")
        return entries.Event(
            self.time,
            self.kind,
            None if is_ketones else self._mg_dl(self.value),
            self.value if is_ketones else None,
            self.text,
            self.duration_minutes,
            self._mg_dl(self.target_low),
            self._mg_dl(self.target_high),
        )

    def _mg_dl(self, glucose: float | None) -> float | None:
        if glucose is None:
            return None
        if self.unit is None:
            raise ValueError("unit: is required with a glucose value")
        return checked_mg_dl(glucose, self.unit)

    @classmethod
    def fields_of(cls, entry: entries.Event, unit: Unit) -> dict[str, Any]:
        fields = {name: getattr(entry, name) for name in _PLAIN_EVENT_FIELDS}
        if entry.ketones_mmol_l is not None:
            return fields | {"value": entry.ketones_mmol_l, "unit": Unit.MMOL_L}
        for name, attribute in _GLUCOSE_EVENT_FIELDS.items():
            if (mg_dl := getattr(entry, attribute)) is not None:
                fields |= {name: unit.from_mg_dl(mg_dl), "unit": unit}
        return fields


_SHAPE_OF = {shape.entry_type: shape for shape in EntryShape.__subclasses__()}
SHAPES = {name: _SHAPE_OF[kind] for name, kind in ENTRY_TYPES.items()}
