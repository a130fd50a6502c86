"""How long a pump's basal rate holds."""

from glycast.domain.time import HOUR, MINUTE

# A pump that has gone quiet is not assumed to deliver for ever.
BASAL_RATE_HOLDS_SECONDS = 24 * HOUR


def longest_seconds(duration_minutes: float | None) -> int:
    """Unless the next rate comes sooner."""
    if duration_minutes is None:
        return BASAL_RATE_HOLDS_SECONDS
    return min(round(duration_minutes * MINUTE), BASAL_RATE_HOLDS_SECONDS)
