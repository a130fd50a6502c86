"""A forecast, and the model file that makes it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from glycast.domain.errors import ConflictError
from glycast.domain.time import MINUTE, Instant

HORIZON_MINUTES = tuple(range(5, 121, 5))
# Of the path that glucose would take if nothing more were eaten.
PATH_MINUTES = tuple(range(5, 241, 5))
# A forecast is scored against a measured reading this close to its horizon.
TARGET_TOLERANCE_SECONDS = 5 * MINUTE // 2
# The chance of a low that gives just under one false alarm a day in cross-validation.
LOW_WARNING_THRESHOLD = 0.42
INSULIN_WARNING_THRESHOLD = 0.5


class ModelKind(StrEnum):
    GENERAL = "general"
    PERSONAL = "personal"


@dataclass(frozen=True)
class Forecast:
    """`value`, `lower` and `upper` are mg/dL at each of `HORIZON_MINUTES` after `based_on`."""

    based_on: Instant
    value: list[float]
    lower: list[float]
    upper: list[float]
    low_probability: float
    low_warning: bool
    # At each of `PATH_MINUTES`. Forecasts on record do not keep these two.
    if_nothing_eaten: list[float] | None = None
    insulin_warning: bool = False


@dataclass(frozen=True, slots=True)
class RecordedForecast:
    """What one model made of a live reading, or the reason why it made nothing."""

    based_on: Instant
    kind: ModelKind
    version: int | None = None
    forecast: Forecast | None = None
    reason: str | None = None


class NoForecastError(ConflictError):
    """The data allows no forecast. The message says why, and holds no health data."""


@dataclass(frozen=True)
class ModelFile:
    """A verified TFLite file, and all that a phone needs to feed and read it."""

    tflite: bytes
    manifest: dict[str, Any]
    # The newest of the patient's data that shaped it; None for the general model.
    trained_until: Instant | None = None


@dataclass(frozen=True)
class TrainingOutcome:
    """`model` is set only when the candidate passed the gate and its export was verified."""

    model: ModelFile | None
    reason: str
    figures: dict[str, Any]
