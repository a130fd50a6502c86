"""The consensus goals for each group of patients."""

from dataclasses import dataclass
from typing import NamedTuple

from glycast.analysis import bands
from glycast.analysis.bands import Band
from glycast.domain.users import DiabetesType, Patient, TargetGroup

CV_GOAL_PERCENT = 36
ENOUGH_WEAR_PERCENT = 70


class Goal(NamedTuple):
    band: Band
    limit_percent: int
    is_minimum: bool = False

    def is_met(self, percent: float) -> bool:
        return percent > self.limit_percent if self.is_minimum else percent < self.limit_percent

    def __str__(self) -> str:
        return f"{'>' if self.is_minimum else '<'}{self.limit_percent}%"


@dataclass(frozen=True, slots=True)
class Targets:
    group: TargetGroup
    # Both run from low to high. The bands share out the scale; a goal may span two of them.
    bands: dict[str, Band]
    goals: dict[str, Goal]

    @property
    def range(self) -> Band:
        return self.bands["in_range"]


_PREGNANCY_RANGE = Band(63, 141)
_RARELY_VERY_LOW = Goal(bands.VERY_LOW, 1)

_TARGETS = {
    TargetGroup.STANDARD: Targets(
        TargetGroup.STANDARD,
        bands.FIVE_RANGES,
        {
            "very_low": _RARELY_VERY_LOW,
            "below_range": Goal(bands.BELOW_RANGE, 4),
            "in_range": Goal(bands.IN_RANGE, 70, is_minimum=True),
            "above_range": Goal(bands.ABOVE_RANGE, 25),
            "very_high": Goal(bands.VERY_HIGH, 5),
        },
    ),
    TargetGroup.OLDER: Targets(
        TargetGroup.OLDER,
        bands.FIVE_RANGES,
        {
            # Implied by the next, and kept so that triage tells severe lows from mild ones.
            "very_low": _RARELY_VERY_LOW,
            "below_range": Goal(bands.BELOW_RANGE, 1),
            "in_range": Goal(bands.IN_RANGE, 50, is_minimum=True),
            "very_high": Goal(bands.VERY_HIGH, 10),
        },
    ),
    TargetGroup.PREGNANCY: Targets(
        TargetGroup.PREGNANCY,
        {
            "very_low": bands.VERY_LOW,
            "low": Band(54, 63),
            "in_range": _PREGNANCY_RANGE,
            "high": Band(141, None),
        },
        {
            "very_low": _RARELY_VERY_LOW,
            "below_range": Goal(Band(None, 63), 4),
            "in_range": Goal(_PREGNANCY_RANGE, 70, is_minimum=True),
            "above_range": Goal(Band(141, None), 25),
        },
    ),
}


def targets_for(patient: Patient, group: TargetGroup | None = None) -> Targets:
    is_pregnant = patient.diabetes_type is DiabetesType.GESTATIONAL
    usual = TargetGroup.PREGNANCY if is_pregnant else TargetGroup.STANDARD
    return _TARGETS[group or patient.targets or usual]
