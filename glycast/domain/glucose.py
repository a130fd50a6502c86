"""Glucose units and limits, stated once."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from typing import TypeAlias

MG_DL_PER_MMOL_L = 18.016
# Wider than any sensor's display range: uploaders pass on real lows in the thirties.
VALID_MG_DL = (20, 600)
URGENT_LOW_MG_DL = 54
LOW_MG_DL = 70


class GlucoseUnit(StrEnum):
    MG_DL = "mg/dL"
    MMOL_L = "mmol/L"

    @property
    def other(self) -> "GlucoseUnit":
        return Unit.MMOL_L if self is Unit.MG_DL else Unit.MG_DL

    @cached_property
    def mg_dl_each(self) -> float:
        return 1.0 if self is Unit.MG_DL else MG_DL_PER_MMOL_L

    def to_mg_dl(self, value: float) -> float:
        return round(value * self.mg_dl_each, 2)

    def from_mg_dl(self, mg_dl: float) -> float:
        return round(mg_dl / self.mg_dl_each, 2)


# Generated clients take the class's own name, and in Kotlin `Unit` is taken.
Unit: TypeAlias = GlucoseUnit


def _is_valid(mg_dl: float) -> bool:
    # The half lets in 1.1 mmol/L, which meters show for 20 mg/dL.
    return VALID_MG_DL[0] - 0.5 <= mg_dl <= VALID_MG_DL[1] + 0.5


def checked_mg_dl(value: float, unit: Unit) -> float:
    """Convert a measured value, refusing one that no sensor or meter gives."""
    mg_dl = unit.to_mg_dl(value)
    if _is_valid(mg_dl):
        return mg_dl
    lowest, highest = (round(unit.from_mg_dl(limit), 1) for limit in VALID_MG_DL)
    reason = f"value: is outside {lowest:g} to {highest:g} {unit}"
    if _is_valid(unit.other.to_mg_dl(value)):
        reason += f", and only makes sense in the other unit, {unit.other}"
    raise ValueError(reason)


def looks_mislabelled(values: Sequence[float], unit: Unit) -> bool:
    """Whether no value bears out the stated unit, and most rule it out.

    20 to 33 is valid in both, so in such a batch 22 mmol/L would pass for a severe low.
    """
    ruled_out = 0
    for value in values:
        fits, fits_other = _is_valid(unit.to_mg_dl(value)), _is_valid(unit.other.to_mg_dl(value))
        if fits and not fits_other:
            return False
        ruled_out += fits_other and not fits
    return ruled_out > len(values) / 2
