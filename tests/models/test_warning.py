import numpy as np
import pytest
import torch

from glycast.models.lows import Watch
from glycast.models.warning import Timing, expected_counts, timings
from tests.models.records import record_of

RECORD = record_of([100] * 20 + [60] * 4 + [100] * 20 + [65] + [100] * 15 + [50] * 3 + [90] * 9)


def test_the_last_chance_is_the_last_reading_that_is_ten_minutes_ahead():
    expected = [Timing.FALSE] + [Timing.IN_TIME] * 4 + [Timing.LAST_CHANCE] + [Timing.LATE] * 5
    assert timings(RECORD)[13:25].tolist() == [*expected, Timing.FALSE]
    slow = record_of([100] * 3 + [60] * 3, np.arange(6) * 15)
    assert timings(slow)[:3].tolist() == [Timing.FALSE, Timing.IN_TIME, Timing.LAST_CHANCE]


@pytest.mark.parametrize("seed", range(20))
def test_training_counts_what_the_evaluation_counts(seed):
    random = np.random.default_rng(seed)
    on = random.random(len(RECORD.reading_times)) < random.random()
    on[:6] = False
    tally = Watch(RECORD, np.arange(len(on))).tally(on)
    counts = expected_counts(torch.tensor(on[None]).float(), torch.tensor(timings(RECORD)[None]))
    assert counts == pytest.approx((len(tally.lead_minutes), tally.false_alarms), abs=1e-3)
