import numpy as np
import pytest

from glycast.analysis.activity.unusual import is_unusually_active
from glycast.domain.time import DAY, HOUR, MINUTE
from tests.support.movements import START, epochs_of


@pytest.mark.parametrize(
    ("days", "recent_rate", "delay", "is_unusual"),
    [
        (3, 120, 0, True),
        (3, 120, 15 * MINUTE, True),
        (3, 20, 0, False),
        (3, 120, HOUR, False),
        (0.5, 120, 0, False),
    ],
)
def test_only_fresh_activity_above_a_known_habit_is_unusual(days, recent_rate, delay, is_unusual):
    times = START + np.arange(0, int(days * DAY), MINUTE)
    counts = np.repeat(np.random.default_rng(0).uniform(0, 40, len(times) // 20), 20)
    counts[-20:] = recent_rate
    now = times[-1] + MINUTE + delay
    assert is_unusually_active(epochs_of(times, MINUTE, counts), now) is is_unusual


@pytest.mark.parametrize("rate", [0, 7.3])
def test_activity_that_never_varies_is_not_unusual(rate):
    times = START + np.arange(0, 3 * DAY, MINUTE)
    assert not is_unusually_active(epochs_of(times, MINUTE, [rate] * len(times)), START + 3 * DAY)
