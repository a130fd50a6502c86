"""The consensus ranges of glucose."""

from functools import cache
from typing import NamedTuple

from glycast.domain.glucose import LOW_MG_DL, URGENT_LOW_MG_DL, Unit

# Every limit of a target range that is under this is a lower one, and every other an upper one.
_MIDDLE_MG_DL = 110


def cut_below(whole_mg_dl: int) -> float:
    """Where one range gives way to the next, given the first whole mg/dL of the upper one.

    Cutting at the half keeps 10.0 mmol/L (180.16) in range. 7.8 mmol/L is 140.52, and must stay
    in a range that ends at 140.
    """
    return 140.55 if whole_mg_dl == 141 else whole_mg_dl - 0.5


class Band(NamedTuple):
    """From one whole mg/dL up to, but not including, another. None leaves that side open."""

    start: int | None
    stop: int | None

    def limits(self, unit: Unit) -> tuple[float, float]:
        """The lowest and highest value inside, as a meter shows them."""
        assert self.start and self.stop
        return as_shown(self.start, unit), as_shown(self.stop - 1, unit)

    @cache  # noqa: B019 (limits are whole numbers in a narrow span, so bands are few)
    def label(self, unit: Unit) -> str:
        if self.start is None and self.stop:
            return f"<{glucose_text(self.stop, unit)}"
        if self.stop is None and self.start:
            return f">{glucose_text(self.start - 1, unit)}"
        lowest, highest = self.limits(unit)
        if unit is Unit.MG_DL:
            return f"{lowest:.0f}\N{EN DASH}{highest:.0f}"
        # The consensus names the limits of the target; its neighbours begin a tenth beyond.
        assert self.start and self.stop
        if self.start > _MIDDLE_MG_DL:
            lowest = as_shown(self.start - 1, unit) + 0.1
        if self.stop < _MIDDLE_MG_DL:
            highest = as_shown(self.stop, unit) - 0.1
        return f"{lowest:.1f}\N{EN DASH}{highest:.1f}"


VERY_LOW = Band(None, URGENT_LOW_MG_DL)
LOW = Band(URGENT_LOW_MG_DL, LOW_MG_DL)
IN_RANGE = Band(LOW_MG_DL, 181)
HIGH = Band(181, 251)
VERY_HIGH = Band(251, None)
TIGHT_RANGE = Band(LOW_MG_DL, 141)


def five_ranges(target: Band) -> dict[str, Band]:
    """From low to high. Very low and very high are the same for everyone."""
    return {
        "very_low": VERY_LOW,
        "low": Band(VERY_LOW.stop, target.start),
        "in_range": target,
        "high": Band(target.stop, VERY_HIGH.start),
        "very_high": VERY_HIGH,
    }


def as_shown(mg_dl: float, unit: Unit) -> float:
    """Whole mg/dL, or mmol/L to a tenth."""
    return round(mg_dl / unit.mg_dl_each, _decimals(unit))


def glucose_text(mg_dl: float, unit: Unit) -> str:
    return f"{as_shown(mg_dl, unit):.{_decimals(unit)}f}"


def _decimals(unit: Unit) -> int:
    return 0 if unit is Unit.MG_DL else 1
