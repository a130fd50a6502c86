"""How much of a dose or a meal is still to act, by its age."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.insulin import InsulinType

Floats: TypeAlias = NDArray[np.float64]


class ActionCurve(NamedTuple):
    """The exponential model of Loop and oref. Its peak and duration count from the delay's end."""

    peak_minutes: float
    duration_minutes: float
    delay_minutes: float

    def remaining(self, age_minutes: Floats) -> Floats:
        """From 1 until the delay is over, down to 0 at the end."""
        peak, duration = self.peak_minutes, self.duration_minutes
        decay = peak * (1 - peak / duration) / (1 - 2 * peak / duration)

        def acted(minutes: Floats | float) -> Floats:
            # The integral of t (1 - t / duration) exp(-t / decay), but for a constant factor.
            level = duration - 2 * decay
            rest = (minutes**2 / decay - minutes * level / decay - level) * np.exp(-minutes / decay)
            return np.asarray(level + rest)

        acting_minutes = np.minimum(np.maximum(age_minutes - self.delay_minutes, 0), duration)
        return 1 - acted(acting_minutes) / acted(duration)


INSULIN_CURVES = {
    # These three are LoopAlgorithm's presets.
    InsulinType.RAPID: ActionCurve(75, 360, 10),
    InsulinType.ULTRA_RAPID: ActionCurve(55, 360, 10),
    InsulinType.INHALED: ActionCurve(29, 300, 10),
    # Loop has none for soluble human insulin, which peaks at two to three hours and lasts eight.
    InsulinType.REGULAR: ActionCurve(130, 480, 20),
}
_BRANDS = {
    InsulinType.ULTRA_RAPID: r"fiasp|lyumjev",
    InsulinType.INHALED: r"afrezza",
    InsulinType.REGULAR: r"actrapid|velosulin|regular|humulin|novolin|insuman|hypurin|mixtard",
    InsulinType.RAPID: r"log|novo(rapid|mix)|ryzodeg|apidra|trurapi|lispro|aspart|glulisine",
}
# Most of a meal arrives within two hours, and the rest trails on behind fat and protein.
_FAST_CARBS, _SLOW_CARBS, _SLOW_SHARE = ActionCurve(30, 180, 5), ActionCurve(140, 350, 5), 0.3


@lru_cache(maxsize=256)
def type_of_brand(brand: str | None) -> InsulinType | None:
    name = (brand or "").lower()
    return next((kind for kind, names in _BRANDS.items() if re.search(names, name)), None)


def carbs_remaining(age_minutes: Floats) -> Floats:
    fast, slow = _FAST_CARBS.remaining(age_minutes), _SLOW_CARBS.remaining(age_minutes)
    return (1 - _SLOW_SHARE) * fast + _SLOW_SHARE * slow
