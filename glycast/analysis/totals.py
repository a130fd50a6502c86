"""Each day's carbs and insulin, and their averages."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from glycast.analysis.basal import BasalRates
from glycast.analysis.periods import Period
from glycast.analysis.wording import UNKNOWN
from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.time import HOUR, Instant

_INJECTED_BASAL = (DoseKind.LONG_ACTING, DoseKind.INTERMEDIATE)
# Premixed insulin is part bolus and part basal, in a ratio that is not recorded.
_NEITHER = (DoseKind.PREMIXED, DoseKind.UNKNOWN)
# A pump whose rate is unknown for more of the day than this has delivered more than its total.
_MOST_UNKNOWN_SHARE = 0.1
_LEAST_WHOLE_DAY_SECONDS = 23 * HOUR


class Amounts(NamedTuple):
    """None where nothing at all was logged, which is not the same as nothing eaten or taken."""

    carbs_g: float | None
    bolus_units: float | None
    basal_units: float | None
    other_units: float | None
    insulin_units: float | None

    def numbers(self) -> dict[str, float | None]:
        return {name: amount and round(amount, 2) for name, amount in self._asdict().items()}

    def texts(self) -> dict[str, str]:
        """Units are spelt out, because "4U" is misread as 40."""
        texts = {
            name: f"{amount:.1f} units" if amount else UNKNOWN
            for name, amount in self._asdict().items()
        }
        return texts | {"carbs_g": f"{self.carbs_g:.0f} g" if self.carbs_g else UNKNOWN}


NOTHING = Amounts(None, None, None, None, None)


@dataclass(frozen=True, slots=True)
class DayTotals:
    day: Period
    amounts: Amounts
    # Of the time so far, how long a pump's rate was unknown. Zero if too short to matter.
    unknown_basal_seconds: int
    is_whole: bool


class Average(NamedTuple):
    amounts: Amounts
    # How many days each amount is the mean of.
    days: dict[str, int]


def day_totals(
    period: Period, meals: Sequence[Meal], doses: Sequence[Dose], rates: BasalRates, now: Instant
) -> list[DayTotals]:
    """`rates` begin with the one that was running at the period's start."""
    days = period.days()
    edges = np.array([period.start, *(day.end for day in days)])

    def summed(amounts: list[tuple[Instant, float]]) -> list[float]:
        times, values = np.array(amounts).reshape(-1, 2).T
        sums: list[float] = np.histogram(times, edges - 0.5, weights=values)[0].round(6).tolist()
        return sums

    def units_of(*kinds: DoseKind) -> list[float]:
        return summed([(dose.time, dose.units or 0) for dose in doses if dose.kind in kinds])

    so_far = np.minimum(edges, now)
    columns = zip(
        days,
        summed([(meal.time, meal.carbs_g) for meal in meals]),
        units_of(DoseKind.BOLUS),
        units_of(*_INJECTED_BASAL),
        units_of(*_NEITHER),
        rates.units_between(so_far).tolist(),
        rates.seconds_between(so_far).tolist(),
        strict=True,
    )
    totals = []
    for day, carbs_g, bolus, injected, other, pumped, pumped_seconds in columns:
        basal, elapsed = injected + pumped, day.elapsed_seconds(now)
        amounts = Amounts(carbs_g, bolus, basal, other, bolus + basal + other)
        unknown = round(elapsed - pumped_seconds) if pumped_seconds else 0
        totals.append(
            DayTotals(
                day,
                amounts if any(amounts) or pumped_seconds else NOTHING,
                unknown if unknown > _MOST_UNKNOWN_SHARE * elapsed else 0,
                is_whole=day.end <= now and elapsed >= _LEAST_WHOLE_DAY_SECONDS,
            )
        )
    return totals


def sum_of(period: Period, totals: Sequence[DayTotals]) -> DayTotals:
    logged = [day.amounts for day in totals if day.amounts is not NOTHING]
    amounts = Amounts(*map(sum, zip(*logged, strict=True))) if logged else NOTHING
    return DayTotals(period, amounts, sum(day.unknown_basal_seconds for day in totals), False)


def average_of(totals: Sequence[DayTotals]) -> Average:
    """Each amount over the whole days on which it was logged, so that a gap is not a fast."""
    whole = [day for day in totals if day.is_whole]
    with_all_basal = [day for day in whole if not day.unknown_basal_seconds]
    # A day that lacks the basal insulin of other days has no true total.
    with_basal = [day for day in whole if day.amounts.basal_units]
    with_all_insulin = [day for day in with_all_basal if day.amounts.basal_units or not with_basal]
    among = {"basal_units": with_all_basal, "insulin_units": with_all_insulin}
    logged = {
        name: [amount for day in among.get(name, whole) if (amount := getattr(day.amounts, name))]
        for name in Amounts._fields
    }
    means = Amounts(*(fmean(amounts) if amounts else None for amounts in logged.values()))
    return Average(means, {name: len(amounts) for name, amounts in logged.items()})
