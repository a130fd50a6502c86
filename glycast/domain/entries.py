"""What a patient's timeline is made of."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from glycast.domain.basal import longest_seconds
from glycast.domain.time import Instant


class Reading(NamedTuple):
    time: Instant
    mg_dl: float


@dataclass(frozen=True, slots=True)
class Meal:
    time: Instant
    carbs_g: float
    protein_g: float | None = None
    fat_g: float | None = None
    description: str | None = None


class DoseKind(StrEnum):
    BOLUS = "bolus"
    LONG_ACTING = "long_acting"
    INTERMEDIATE = "intermediate"
    PREMIXED = "premixed"
    UNKNOWN = "unknown"
    BASAL_RATE = "basal_rate"


@dataclass(frozen=True, slots=True)
class Dose:
    """An amount in `units`, or for `BASAL_RATE` a pump's `units_per_hour`.

    A rate holds until its duration ends, the next rate, or `BASAL_RATE_HOLDS_SECONDS`.
    """

    time: Instant
    kind: DoseKind
    units: float | None = None
    units_per_hour: float | None = None
    duration_minutes: float | None = None
    brand: str | None = None

    @property
    def holds_until(self) -> Instant:
        """When a rate ends at the latest, should no other follow it."""
        return self.time + longest_seconds(self.duration_minutes)


class IntervalStatus(StrEnum):
    """How an actigraph's software scored an epoch."""

    ACTIVE = "active"
    REST = "rest"
    SLEEP = "sleep"
    EXCLUDED = "excluded"


@dataclass(frozen=True, slots=True)
class ActivityEpoch:
    time: Instant
    seconds: int
    steps: int | None = None
    counts: float | None = None
    heart_rate: float | None = None
    status: IntervalStatus | None = None


@dataclass(frozen=True, slots=True)
class Sleep:
    time: Instant
    end: Instant


class EventKind(StrEnum):
    METER_GLUCOSE = "meter_glucose"
    KETONES = "ketones"
    NOTE = "note"
    SENSOR_CHANGE = "sensor_change"
    SITE_CHANGE = "site_change"
    INSULIN_CHANGE = "insulin_change"
    PUMP_BATTERY_CHANGE = "pump_battery_change"
    TEMPORARY_TARGET = "temporary_target"
    OVERRIDE = "override"
    EXERCISE = "exercise"


@dataclass(frozen=True, slots=True)
class Event:
    """On the timeline, but outside CGM statistics and the model."""

    time: Instant
    kind: EventKind
    mg_dl: float | None = None
    ketones_mmol_l: float | None = None
    text: str | None = None
    # For a target, an override or exercise. None holds until the next of its kind, and 0 only
    # ends the one that was running.
    duration_minutes: float | None = None
    target_low_mg_dl: float | None = None
    target_high_mg_dl: float | None = None


Entry: TypeAlias = Meal | Dose | ActivityEpoch | Sleep | Event

# Each type of entry, by the name that its table, its routes and its counts share.
ENTRY_TYPES: dict[str, type[Any]] = {
    "meals": Meal,
    "doses": Dose,
    "activity": ActivityEpoch,
    "sleep": Sleep,
    "events": Event,
}
