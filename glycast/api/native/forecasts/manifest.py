"""The shape of a forecaster's manifest, for generated clients."""

from pydantic import BaseModel, Field

from glycast.api.native.forecasts.forecasts import ModelName
from glycast.domain.entries import DoseKind


class Manifest(ModelName, extra="allow"):
    """The other fields say how to build the inputs and read the outputs, with a worked example."""

    sha256: str = Field(description="Of the file that is downloaded now, and its ETag")


class StalenessRule(BaseModel):
    rule: str
    stale_after_seconds: int


class EnoughDataRule(BaseModel):
    rule: str
    recent_seconds: int
    fewest_readings: int
    shortest_span_seconds: int


class InputGrid(BaseModel):
    rule: str
    slots: int
    slot_seconds: int
    history_seconds: int
    measured_within_seconds: int
    bolus_share_by_kind: dict[str, float]
    basal_holds_seconds: int


class TensorSpec(BaseModel):
    shape: list[int]
    type: str
    unit: str
    rule: str


class WarningRule(BaseModel):
    rule: str
    output: str
    threshold: float


class PathLimits(BaseModel):
    rule: str
    newest_dose_seconds: int
    most_units: float
    most_carbs_g: float


class ExampleReading(BaseModel):
    time: str
    value: float


class ExampleMeal(BaseModel):
    time: str
    carbs_g: float


class ExampleDose(BaseModel):
    time: str
    kind: DoseKind
    units: float | None = None
    units_per_hour: float | None = None
    duration_minutes: float | None = None


class WorkedExample(BaseModel):
    at: str
    timezone: str
    readings: list[ExampleReading]
    meals: list[ExampleMeal]
    doses: list[ExampleDose]
    inputs: dict[str, list[list[float]]]
    outputs: dict[str, list[list[float]]]
    tolerance: float


class ForecasterManifest(Manifest, extra="ignore"):
    """All that a phone needs to build the inputs and read the outputs, with a worked example."""

    general_version: int | None = Field(None, description="What a personal model was tuned from")
    contract: int
    signature: str
    notice: str
    lookback_seconds: int
    staleness: StalenessRule
    enough_data: EnoughDataRule
    grid: InputGrid
    inputs: dict[str, TensorSpec]
    outputs: dict[str, TensorSpec]
    horizon_minutes: list[int]
    low_warning: WarningRule
    path_minutes: list[int] | None = Field(None, description="Absent from a file made by 0.1.0")
    path_limits: PathLimits | None = None
    insulin_warning: WarningRule | None = None
    example: WorkedExample
