"""The range and goals that a patient's glucose is held to: a consensus group's, or their own."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from glycast.analysis import bands
from glycast.analysis.bands import Band
from glycast.domain.targets import TargetChoice, TargetValues
from glycast.domain.users import DiabetesType, Patient, TargetGroup

CV_GOAL_PERCENT = 36
ENOUGH_WEAR_PERCENT = 70
_VERY_LOW_GOAL_PERCENT = 1


class Goal(NamedTuple):
    band: Band
    limit_percent: int
    is_minimum: bool = False

    def is_met(self, percent: float) -> bool:
        return percent > self.limit_percent if self.is_minimum else percent < self.limit_percent

    def __str__(self) -> str:
        return f"{'>' if self.is_minimum else '<'}{self.limit_percent}%"


@dataclass(frozen=True)
class Targets:
    group: TargetGroup
    values: TargetValues

    @cached_property
    def range(self) -> Band:
        return Band(self.values.low_mg_dl, self.values.high_mg_dl + 1)

    @cached_property
    def bands(self) -> dict[str, Band]:
        """The five ranges, which share out the scale from low to high."""
        return bands.five_ranges(self.range)

    @cached_property
    def spans(self) -> dict[str, Band]:
        """The five ranges, and all that lies below and above the target."""
        below, above = Band(None, self.range.start), Band(self.range.stop, None)
        return self.bands | {"below_range": below, "above_range": above}

    @cached_property
    def goals(self) -> dict[str, Goal]:
        """From low to high."""
        limits = {
            "very_low": _VERY_LOW_GOAL_PERCENT,
            "below_range": self.values.below_range,
            "in_range": self.values.in_range,
            "above_range": self.values.above_range,
            "very_high": self.values.very_high,
        }
        return {
            name: Goal(self.spans[name], limit, is_minimum=name == "in_range")
            for name, limit in limits.items()
            if limit is not None
        }


CONSENSUS = {
    group: Targets(group, values)
    for group, values in {
        TargetGroup.STANDARD: TargetValues(70, 180, 70, 4, 25, 5),
        TargetGroup.OLDER: TargetValues(70, 180, 50, 1, None, 10),
        TargetGroup.PREGNANCY: TargetValues(63, 140, 70, 4, 25, None),
    }.items()
}
STANDARD = CONSENSUS[TargetGroup.STANDARD]


def targets_for(patient: Patient, choice: TargetChoice) -> Targets:
    if choice.own:
        return Targets(TargetGroup.OWN, choice.own)
    is_pregnant = patient.diabetes_type is DiabetesType.GESTATIONAL
    usual = TargetGroup.PREGNANCY if is_pregnant else TargetGroup.STANDARD
    return CONSENSUS.get(choice.group or usual, CONSENSUS[usual])
