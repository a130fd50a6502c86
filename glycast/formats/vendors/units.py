"""The unit of a file's readings: stated, given, or shown by the values."""

import numpy as np

from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import MG_DL_PER_MMOL_L, VALID_MG_DL, Unit
from glycast.formats.vendors.clock_changes import Floats

# Error codes and slips can look like the other unit, but are never this share of a file.
_STRAY_SHARE = 0.25
# Glucose in g/L, as France writes it, is about 1 and would pass for a severe low in mmol/L.
_LOWEST_MEDIAN_MMOL_L = 3


def settle_unit(values: Floats, stated: Unit | None, given: Unit | None) -> Unit:
    values = values[np.isfinite(values)]
    only_in = _values_valid_only_in(values)
    for unit in (stated, given):
        if unit and not _is_ruled_out(unit, only_in):
            return unit
    if claimed := given or stated:
        raise InvalidInputError(
            f"unit: the values, such as {np.median(values):g}, cannot be in {claimed}. "
            f"If they are in {claimed.other}, choose that and import the file again."
        )
    unit = max(only_in, key=only_in.__getitem__)
    if len(values) and only_in[unit.other] > _STRAY_SHARE * len(values):
        raise InvalidInputError(
            "unit: some values look like mg/dL and some like mmol/L. "
            "Choose one and import the file again; the other values are then left out."
        )
    if len(values) and (not only_in[unit] or np.median(values) < _LOWEST_MEDIAN_MMOL_L):
        raise InvalidInputError(
            f"unit: the file names none, and values such as {np.median(values):g} do not settle "
            "it. Choose mg/dL or mmol/L, and import it again."
        )
    return unit


def only_highs_of_mmol_l(values: Floats) -> bool:
    """What is left of a file in mmol/L once its other values were rejected as error codes."""
    return bool(np.all((values >= VALID_MG_DL[0]) & (values <= VALID_MG_DL[1] / MG_DL_PER_MMOL_L)))


def _values_valid_only_in(values: Floats) -> dict[Unit, int]:
    lowest, highest = VALID_MG_DL
    in_mg_dl = (values >= lowest) & (values <= highest)
    in_mmol_l = (values >= lowest / MG_DL_PER_MMOL_L) & (values <= highest / MG_DL_PER_MMOL_L)
    return {
        Unit.MG_DL: int(np.sum(in_mg_dl & ~in_mmol_l)),
        Unit.MMOL_L: int(np.sum(in_mmol_l & ~in_mg_dl)),
    }


def _is_ruled_out(unit: Unit, only_in: dict[Unit, int]) -> bool:
    """One stray value must not vouch for a unit under which the day's highs become severe lows."""
    return only_in[unit] < _STRAY_SHARE * sum(only_in.values())
