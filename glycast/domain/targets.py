"""A target range with its goals, and a clinician's proposal to change them."""

from dataclasses import dataclass

from glycast.domain.time import Instant
from glycast.domain.users import TargetGroup

# In whole mg/dL. A range stays clear of very low and very high, which are the same for everyone.
LOWER_LIMITS_MG_DL = (60, 100)
UPPER_LIMITS_MG_DL = (120, 240)


@dataclass(frozen=True, slots=True)
class TargetValues:
    """The limits are inside the range. A goal is a percentage of time, and None sets none."""

    low_mg_dl: int
    high_mg_dl: int
    # More than this.
    in_range: int
    # Less than these.
    below_range: int
    above_range: int | None
    very_high: int | None


@dataclass(frozen=True, slots=True)
class TargetChoice:
    """A consensus group, or `OWN` with its values. No group is the usual one for the diabetes."""

    group: TargetGroup | None
    own: TargetValues | None = None


@dataclass(frozen=True, slots=True)
class Proposal:
    id: str
    time: Instant
    by_key: int
    by: str
    choice: TargetChoice
    reason: str | None
