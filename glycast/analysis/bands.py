"""The consensus ranges of glucose."""

from functools import cache
from typing import NamedTuple

from glycast.domain.glucose import LOW_MG_DL, URGENT_LOW_MG_DL, Unit

# Where one range gives way to the next, by the first whole mg/dL above. Cutting at the half keeps
# 10.0 mmol/L (180.16) in range; 7.8 mmol/L is 140.52 and must stay in the tight range too.
CUTS_MG_DL = {
    URGENT_LOW_MG_DL: URGENT_LOW_MG_DL - 0.5,
    63: 62.5,
    LOW_MG_DL: LOW_MG_DL - 0.5,
    141: 140.55,
    181: 180.5,
    251: 250.5,
}


class Band(NamedTuple):
    """From one whole mg/dL up to, but not including, another. None leaves that side open."""

    start: int | None
    stop: int | None

    def holds(self, mg_dl: float) -> bool:
        is_under = self.start and mg_dl < CUTS_MG_DL[self.start]
        return not is_under and (not self.stop or mg_dl < CUTS_MG_DL[self.stop])

    def limits(self, unit: Unit) -> tuple[float, float]:
        """The lowest and highest value inside, as a meter shows them."""
        assert self.start and self.stop
        return as_shown(self.start, unit), as_shown(self.stop - 1, unit)

    @cache  # noqa: B019 (there are a dozen bands, and they live as long as the process)
    def label(self, unit: Unit) -> str:
        if self.start is None and self.stop:
            return f"<{glucose_text(self.stop, unit)}"
        if self.stop is None and self.start:
            return f">{glucose_text(self.start - 1, unit)}"
        lowest, highest = self.limits(unit)
        if unit is Unit.MG_DL:
            return f"{lowest:.0f}\N{EN DASH}{highest:.0f}"
        # The consensus names the limits of the target; its neighbours begin a tenth beyond.
        lowest = as_shown(self.start - 1, unit) + 0.1 if self.start in (141, 181) else lowest
        highest = as_shown(self.stop, unit) - 0.1 if self.stop in (63, LOW_MG_DL) else highest
        return f"{lowest:.1f}\N{EN DASH}{highest:.1f}"


VERY_LOW = Band(None, URGENT_LOW_MG_DL)
LOW = Band(URGENT_LOW_MG_DL, LOW_MG_DL)
IN_RANGE = Band(LOW_MG_DL, 181)
HIGH = Band(181, 251)
VERY_HIGH = Band(251, None)
TIGHT_RANGE = Band(LOW_MG_DL, 141)
BELOW_RANGE = Band(None, LOW_MG_DL)
ABOVE_RANGE = Band(181, None)
FIVE_RANGES = {
    "very_low": VERY_LOW,
    "low": LOW,
    "in_range": IN_RANGE,
    "high": HIGH,
    "very_high": VERY_HIGH,
}


def as_shown(mg_dl: float, unit: Unit) -> float:
    """Whole mg/dL, or mmol/L to a tenth."""
    return round(mg_dl / unit.mg_dl_each, _decimals(unit))


def glucose_text(mg_dl: float, unit: Unit) -> str:
    return f"{as_shown(mg_dl, unit):.{_decimals(unit)}f}"


def _decimals(unit: Unit) -> int:
    return 0 if unit is Unit.MG_DL else 1
