"""Meals, doses, activity, sleep and events as JSON."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, Field, StrictInt

from glycast.api.native.shared.fields import GlucoseUnit, Name, Number, Text, Time
from glycast.domain import entries
from glycast.domain.entries import DoseKind, EventKind, IntervalStatus
from glycast.domain.glucose import Unit, checked_mg_dl

ClientId = Annotated[Name, BeforeValidator(lambda id_: str(id_) if type(id_) is int else id_)]
# Health apps give whole counts as 12.0.
Count = Annotated[
    StrictInt, BeforeValidator(lambda n: int(n) if type(n) is float and n.is_integer() else n)
]


class EntryShape(BaseModel):
    """Fields map to those of `entry_type` by name, unless a shape says otherwise."""

    entry_type: ClassVar[Any]

    id: ClientId | None = Field(None, description="The client's own; made from the values if unset")

    def to_entry(self) -> Any:
        return self.entry_type(*(getattr(self, name) for name in self.entry_type.__slots__))

    @classmethod
    def fields_of(cls, entry: Any, unit: Unit) -> dict[str, Any]:
        return {name: getattr(entry, name) for name in entry.__slots__}


class Meal(EntryShape):
    entry_type = entries.Meal

    time: Time
    carbs_g: Number = Field(examples=[45])
    protein_g: Number | None = None
    fat_g: Number | None = None
    description: Text | None = None


class Dose(EntryShape):
    """`units`, or for a pump's `basal_rate`, `units_per_hour`."""

    entry_type = entries.Dose

    time: Time
    kind: DoseKind
    units: Number | None = Field(None, examples=[4])
    units_per_hour: Number | None = None
    duration_minutes: Number | None = None
    brand: Name | None = None


class ActivityEpoch(EntryShape):
    entry_type = entries.ActivityEpoch

    time: Time
    seconds: Count = Field(examples=[300])
    steps: Count | None = None
    counts: Number | None = None
    heart_rate: Number | None = None
    status: IntervalStatus | None = None


class SleepPeriod(EntryShape):
    entry_type = entries.Sleep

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

    time: Time
    kind: EventKind
    value: Number | None = None
    unit: GlucoseUnit | None = None
    text: Text | None = None

    def to_entry(self) -> entries.Event:
        if self.value is None:
            return entries.Event(self.time, self.kind, text=self.text)
        if self.kind is EventKind.KETONES:
            if self.unit is Unit.MG_DL:
                raise ValueError("unit: ketones are in mmol/L")
            return entries.Event(self.time, self.kind, ketones_mmol_l=self.value, text=self.text)
        if self.kind is not EventKind.METER_GLUCOSE:
            raise ValueError(f"value: a {self.kind} has none")
        if self.unit is None:
            raise ValueError("unit: is required with a glucose value")
        mg_dl = checked_mg_dl(self.value, self.unit)
        return entries.Event(self.time, self.kind, mg_dl=mg_dl, text=self.text)

    @classmethod
    def fields_of(cls, entry: entries.Event, unit: Unit) -> dict[str, Any]:
        fields = {"time": entry.time, "kind": entry.kind, "text": entry.text}
        if entry.mg_dl is not None:
            return fields | {"value": unit.from_mg_dl(entry.mg_dl), "unit": unit}
        if entry.ketones_mmol_l is not None:
            return fields | {"value": entry.ketones_mmol_l, "unit": Unit.MMOL_L}
        return fields
