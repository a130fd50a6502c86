"""Which way glucose is going."""

from bisect import bisect_right
from enum import StrEnum

from glycast.domain.time import MINUTE

# A reading older than this is not shown as the current glucose.
STALE_SECONDS = 15 * MINUTE
# A change is taken from the last reading that lies this far back: a nearer one is mostly noise.
SHORTEST_STEP_SECONDS, LONGEST_STEP_SECONDS = 4 * MINUTE + 30, 16 * MINUTE
# Dexcom's arrows change at 1, 2 and 3 mg/dL a minute.
_STEPS_MG_DL = (5, 10, 15)


class Trend(StrEnum):
    FALLING_FAST = "falling_fast"
    FALLING = "falling"
    FALLING_SLOWLY = "falling_slowly"
    STEADY = "steady"
    RISING_SLOWLY = "rising_slowly"
    RISING = "rising"
    RISING_FAST = "rising_fast"


_TRENDS = tuple(Trend)


def trend_of(change_mg_dl: float) -> Trend:
    """For the change in five minutes."""
    steps = bisect_right(_STEPS_MG_DL, abs(change_mg_dl))
    return _TRENDS[len(_STEPS_MG_DL) + (steps if change_mg_dl > 0 else -steps)]
