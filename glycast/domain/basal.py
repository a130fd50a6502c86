"""How long a pump's basal rate holds."""

from glycast.domain.entries import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.time import MINUTE


def longest_seconds(duration_minutes: float | None) -> int:
    """Unless the next rate comes sooner."""
    if duration_minutes is None:
        return BASAL_RATE_HOLDS_SECONDS
    return min(round(duration_minutes * MINUTE), BASAL_RATE_HOLDS_SECONDS)
