"""What insulin and food are doing to a patient, and the settings that say how strongly."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from glycast.domain.entries import DoseKind
from glycast.domain.time import HOUR

SLOW_KINDS = (DoseKind.LONG_ACTING, DoseKind.INTERMEDIATE, DoseKind.PREMIXED)
# No mealtime insulin acts for longer than this.
LONGEST_ACTION_SECONDS = 8 * HOUR + HOUR // 2
# From the most insulin-resistant adult to a small child.
SENSITIVITY_MG_DL_PER_UNIT = (3, 600)
CARB_RATIO_G_PER_UNIT = (1, 150)

# With the constants made from it, each takes about 15 kB.
THERAPIES_IN_MEMORY = 4000

HALF_HOURS = 48
# One value for each half hour of the patient's own day, from midnight.
ByHalfHour: TypeAlias = tuple[float, ...]


class InsulinType(StrEnum):
    """Mealtime insulins, by how fast they act."""

    RAPID = "rapid"
    ULTRA_RAPID = "ultra_rapid"
    INHALED = "inhaled"
    REGULAR = "regular"


class TherapySource(StrEnum):
    SETTINGS = "settings"
    LOOP_PROFILE = "loop_profile"
    LEARNT = "learnt"
    DAILY_DOSE = "daily_dose"
    TYPICAL = "typical"


@dataclass(frozen=True, slots=True)
class InsulinSettings:
    """What a patient has told us. None leaves it to their loop or their history."""

    sensitivity_mg_dl_per_unit: float | None = None
    carb_ratio_g_per_unit: float | None = None
    insulin_type: InsulinType | None = None


@dataclass(frozen=True, slots=True)
class LoopProfile:
    sensitivity_mg_dl_per_unit: ByHalfHour
    carb_ratio_g_per_unit: ByHalfHour
    # None where the profile may not be the one that the pump runs.
    basal_units_per_hour: ByHalfHour | None


@dataclass(frozen=True, slots=True)
class Therapy:
    """How one person answers to insulin and food. The defaults are a typical adult's."""

    sensitivity_mg_dl_per_unit: ByHalfHour = (25.0,) * HALF_HOURS
    sensitivity_source: TherapySource = TherapySource.TYPICAL
    # The ratio by which they dose, and how much more or less than that their food really needs.
    carb_ratio_g_per_unit: ByHalfHour = (10.0,) * HALF_HOURS
    carb_ratio_source: TherapySource = TherapySource.TYPICAL
    carb_strength: float = 1.0
    insulin_type: InsulinType = InsulinType.RAPID
    # A pump's rates count against this. None for pens.
    basal_units_per_hour: ByHalfHour | None = None
    # Whether the pump's rate is known at nearly all times, so that 0 means stopped.
    reports_basal: bool = False
    logs_carbs: bool = True

    # The warning takes insulin to be at least as strong as the path does.
    cautious_sensitivity_mg_dl_per_unit: float = 37.5
    # A bolus up to this size may wait this long for its meal.
    usual_bolus_units: float = 8.0
    meal_wait_minutes: int = 10
    # Eventual glucose is where all that is on board would lead. Logs are never complete, so each
    # person's swings widely on ordinary days, and only what is beyond these limits is believed.
    # The lowest is for all insulin, and for only the insulin whose meal should have shown by now.
    lowest_usual_eventual_mg_dl: tuple[float, float] = (-190.0, -190.0)
    highest_usual_eventual_mg_dl: float = 100_000.0
    # Minutes after midnight at which slow insulin is injected nearly every day.
    long_acting_minutes: tuple[int, ...] = ()


TYPICAL_THERAPY = Therapy()


@dataclass(frozen=True, slots=True)
class OnBoard:
    """What is still to act. Insulin is net of a pump's schedule, and so can be negative."""

    insulin_units: float
    carbs_g: float
