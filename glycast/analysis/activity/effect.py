"""How much further glucose moves after more activity, by quartile of the person's own.

A regression compares windows at the same time of day, with the same glucose and trend beforehand
and the same recent carbohydrate and insulin. Windows of one day are not independent, so the
interval comes from leaving out one day at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.activity.windows import Statistic, Windows
from glycast.analysis.trace import Values
from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.local_clock import clock_seconds

# From the 20-minute window before the activity to the one after it.
CHANGE_MINUTES = 40
CONFIDENCE = 0.95
FEWEST_DAYS = 5
_FEWEST_WINDOWS_A_DAY = 9
_FEWEST_WINDOWS_A_QUARTILE = 15
_TREATMENT_WINDOWS = 3
# A few days cannot pin down every time of day; this keeps the equations solvable without them.
_RIDGE = 1e-6


class Interval(NamedTuple):
    value: float
    lower: float
    upper: float

    @property
    def excludes_zero(self) -> bool:
        return self.lower > 0 or self.upper < 0


@dataclass(frozen=True, slots=True)
class Quartile:
    # From 1, the quietest, which the others are compared with.
    number: int
    windows: int
    # A minute, on average. None if ties, such as many windows without a step, leave it empty.
    activity: float | None
    extra_mg_dl: Interval | None


@dataclass(frozen=True, slots=True)
class Effect:
    days: int
    # Empty if there is not enough data.
    quartiles: list[Quartile]


def effect_of(windows: Windows, meals: Sequence[Meal] = (), doses: Sequence[Dose] = ()) -> Effect:
    activity, glucose = windows.activity[Statistic.MEAN], windows.glucose[Statistic.MEAN]
    # Glucose starts to fall while the activity lasts, so only the window before is untouched.
    before = _shifted(glucose, 1)
    change, trend = _shifted(glucose, -1) - before, before - _shifted(glucose, 2)
    usable = ~np.isnan(activity + change + trend)
    usable &= usable.sum(axis=1, keepdims=True) >= _FEWEST_WINDOWS_A_DAY
    day_count = int(usable.any(axis=1).sum())
    if day_count < FEWEST_DAYS:
        return Effect(day_count, [])
    day, time_of_day = np.nonzero(usable)
    amounts = activity[usable].round(6)
    quartile = np.searchsorted(np.quantile(amounts, [0.25, 0.5, 0.75]), amounts)
    boluses = [(dose.time, dose.units or 0) for dose in doses if dose.kind is DoseKind.BOLUS]
    treatments = ([(meal.time, meal.carbs_g) for meal in meals], boluses)
    alike = [before, trend, *(lag for series in treatments for lag in _recent(windows, series))]
    compared = [n for n in np.unique(quartile).tolist() if n]
    columns = [quartile == n for n in compared] + [values[usable] for values in alike]
    design = np.column_stack([*columns, time_of_day[:, None] == np.unique(time_of_day)])
    intervals = dict(zip(compared, _regress(design, change[usable], day), strict=False))
    quartiles = []
    for n in range(4):
        member = quartile == n
        is_enough = all(_is_well_sampled(day[rows]) for rows in (member, quartile == 0))
        mean = float(amounts[member].mean()) if member.any() else None
        extra = intervals.get(n) if is_enough else None
        quartiles.append(Quartile(n + 1, int(member.sum()), mean, extra))
    return Effect(day_count, quartiles if any(q.extra_mg_dl for q in quartiles) else [])


def _is_well_sampled(days: NDArray[np.intp]) -> bool:
    return len(days) >= _FEWEST_WINDOWS_A_QUARTILE and len(np.unique(days)) >= FEWEST_DAYS


def _regress(design: Values, outcome: Values, day: NDArray[np.intp]) -> list[Interval | None]:
    """None for a column that the others explain: a walk at the same time every day, say."""
    from scipy.special import stdtrit

    edges = np.flatnonzero(np.diff(day)) + 1
    days = list(zip(np.split(design, edges), np.split(outcome, edges), strict=True))
    grams, moments = np.array([x.T @ x for x, _ in days]), np.array([x.T @ y for x, y in days])
    gram, moment = grams.sum(axis=0) + _RIDGE * np.eye(design.shape[1]), moments.sum(axis=0)
    inverse = np.linalg.inv(gram)
    values = inverse @ moment
    without_each = np.linalg.solve(gram - grams, (moment - moments)[:, :, None])[:, :, 0]
    errors = np.sqrt((len(days) - 1) * ((without_each - values) ** 2).mean(axis=0))
    # Rounding must not pass for an effect when glucose never moved.
    margins = stdtrit(len(days) - 1, (1 + CONFIDENCE) / 2) * errors + 1e-3
    return [
        Interval(value, value - margin, value + margin) if looseness < 1 else None
        for value, margin, looseness in np.c_[values, margins, inverse.diagonal()].tolist()
    ]


def _recent(windows: Windows, amounts: list[tuple[int, float]]) -> list[Values]:
    """The total in each window, and in each of those just before it."""
    grid, (times, values) = windows.grid, np.array(amounts).reshape(-1, 2).T
    totals = grid.totals(grid.window_of(clock_seconds(times.astype(np.int64), grid.zone)), values)
    return [np.nan_to_num(_shifted(totals, n)) for n in range(_TREATMENT_WINDOWS)]


def _shifted(values: Values, later_by: int) -> Values:
    width, margin = values.shape[1], abs(later_by)
    padded = np.pad(values, ((0, 0), (margin, margin)), constant_values=np.nan)
    return padded[:, margin - later_by : margin - later_by + width]
