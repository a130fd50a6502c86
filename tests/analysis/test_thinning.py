import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.analysis.basal import BasalRates
from glycast.analysis.thinning import extremes, mean_rates


@given(st.lists(st.integers(20, 600), max_size=300), st.integers(10, 60))
def test_every_reading_has_as_low_and_as_high_a_point_nearby(values, most):
    values = np.array(values, float)
    kept = extremes(values, most)
    assert len(kept) <= most
    assert (np.diff(kept) > 0).all()
    reach = len(values) / (most // 2 - 1) + 1
    for index, value in enumerate(values):
        nearby = values[kept[abs(kept - index) <= reach]]
        assert nearby.min() <= value <= nearby.max()


@pytest.mark.slow
@given(
    st.lists(
        st.tuples(st.integers(1, 200), st.integers(0, 5), st.none() | st.integers(0, 90)),
        min_size=1,
        max_size=40,
    )
)
def test_averaged_basal_rates_deliver_the_same_insulin(steps):
    rates, time, units = [], 0, 0.0
    for minutes_to_next, per_hour, duration in steps:
        rates.append((time, per_hour, np.nan if duration is None else duration))
        units += per_hour * min(minutes_to_next, 200 if duration is None else duration) / 60
        time += minutes_to_next * 60
    times, per_hour, minutes = np.transpose(rates)
    means = mean_rates(BasalRates.of(times.astype(int), per_hour, minutes).until(time), 10)
    assert len(means) <= 10
    delivered = sum(mean.units_per_hour * mean.duration_minutes / 60 for mean in means)
    assert delivered == pytest.approx(units, abs=0.1)
