"""Glucose units and limits, stated once."""

from enum import StrEnum

MG_DL_PER_MMOL_L = 18.016
# Wider than any sensor's display range: uploaders pass on real lows in the thirties.
VALID_MG_DL = (20, 600)
URGENT_LOW_MG_DL = 54
LOW_MG_DL = 70


class Unit(StrEnum):
    MG_DL = "mg/dL"
    MMOL_L = "mmol/L"

    def to_mg_dl(self, value: float) -> float:
        return round(value if self is Unit.MG_DL else value * MG_DL_PER_MMOL_L, 2)

    def from_mg_dl(self, mg_dl: float) -> float:
        return round(mg_dl if self is Unit.MG_DL else mg_dl / MG_DL_PER_MMOL_L, 2)


def _is_valid(mg_dl: float) -> bool:
    # The half lets in 1.1 mmol/L, which meters show for 20 mg/dL.
    return VALID_MG_DL[0] - 0.5 <= mg_dl <= VALID_MG_DL[1] + 0.5


def checked_mg_dl(value: float, unit: Unit) -> float:
    """Convert a measured value, refusing one that no sensor or meter gives."""
    mg_dl = unit.to_mg_dl(value)
    if _is_valid(mg_dl):
        return mg_dl
    lowest, highest = (round(unit.from_mg_dl(limit), 1) for limit in VALID_MG_DL)
    reason = f"is outside {lowest:g} to {highest:g} {unit}"
    other = Unit.MMOL_L if unit is Unit.MG_DL else Unit.MG_DL
    if _is_valid(other.to_mg_dl(value)):
        reason += f", and only makes sense in the other unit, {other}"
    raise ValueError(reason)
