import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.forecast import NoForecastError
from glycast.domain.time import MINUTE
from glycast.models.forecast.forecaster import (
    READINGS_LOOKBACK_SECONDS,
    TREATMENTS_LOOKBACK_SECONDS,
    Forecaster,
    general_model,
)
from tests.models.forecast.records import START, record_of, untidy

forecaster = Forecaster(general_model())


def newest(record):
    return forecaster.forecast(record, int(record.reading_times[-1]))


def answer(record, at):
    try:
        return forecaster.forecast(record, at)
    except NoForecastError as refusal:
        return str(refusal)


def cut(record, readings_from, treatments_from, at):
    kept = (record.reading_times >= readings_from) & (record.reading_times <= at)
    return replace(
        record,
        reading_times=record.reading_times[kept],
        reading_mg_dl=record.reading_mg_dl[kept],
        doses=[dose for dose in record.doses if treatments_from <= dose.time <= at],
        meals=[meal for meal in record.meals if treatments_from <= meal.time <= at],
    )


def moments(record):
    return range(START, int(record.reading_times[-1]), 450)


@pytest.mark.parametrize("seed", range(3))
def test_no_forecast_changes_when_later_data_is_removed(seed):
    record = untidy(seed)
    answers = [answer(record, at) for at in moments(record)]
    assert answers == [answer(cut(record, 0, 0, at), at) for at in moments(record)]
    assert sum(not isinstance(one, str) for one in answers) > 100


@pytest.mark.parametrize("seed", range(3))
def test_nothing_older_than_the_lookback_matters(seed):
    record = untidy(seed)
    for at in moments(record):
        loaded = cut(record, at - READINGS_LOOKBACK_SECONDS, at - TREATMENTS_LOOKBACK_SECONDS, at)
        assert answer(loaded, at) == answer(record, at)


@pytest.mark.parametrize("cadence_minutes", [1, 5, 15])
def test_a_new_patient_has_a_sound_forecast_after_half_an_hour(cadence_minutes):
    minutes = np.arange(0, 31, cadence_minutes)
    steady = newest(record_of(np.full(len(minutes), 120), minutes))
    rising = newest(record_of(100 + 2 * minutes, minutes))
    falling = newest(record_of(140 - 2 * minutes, minutes))
    assert steady.based_on == START + 30 * MINUTE
    assert steady.value[5] == pytest.approx(120, abs=10)
    assert steady.lower[5] < 120 < steady.upper[5]
    assert rising.value[2] > 165
    assert (steady.low_warning, rising.low_warning, falling.low_warning) == (False, False, True)
    assert steady.low_probability < 0.05 < 0.4 < falling.low_probability


@pytest.mark.parametrize("mg_dl", [25, 40, 54, 62])
def test_the_warning_stays_on_during_a_low(mg_dl):
    forecast = newest(record_of([*np.linspace(110, mg_dl, 18), *[mg_dl] * 4]))
    assert forecast.low_warning
    assert forecast.low_probability > 0.8


@pytest.mark.parametrize("minutes", [[0], [0, 5, 10, 15, 20], [0, 30], [0, 5, 10, 15, 100, 105]])
def test_too_few_recent_readings_give_no_forecast(minutes):
    with pytest.raises(NoForecastError, match="too little data"):
        newest(record_of([100] * len(minutes), minutes))


def test_a_reading_over_twenty_minutes_old_gives_no_forecast():
    record = record_of([100] * 7)
    assert forecaster.forecast(record, START + 50 * MINUTE).based_on == START + 30 * MINUTE
    for stale, at in (
        (record, START + 50 * MINUTE + 1),
        (record, START - 1),
        (record_of([]), START),
    ):
        with pytest.raises(NoForecastError, match="stale"):
            forecaster.forecast(stale, at)


def test_a_meal_raises_the_forecast_and_a_bolus_lowers_it():
    record = record_of([150] * 72)
    just_now = int(record.reading_times[-3])
    fed = newest(replace(record, meals=[Meal(just_now, 60)]))
    dosed = newest(replace(record, doses=[Dose(just_now, DoseKind.BOLUS, units=6)]))
    assert fed.value[11] > newest(record).value[11] + 10
    assert dosed.value[11] < newest(record).value[11]


@pytest.mark.parametrize("mg_dl", [[20] * 72, [600] * 72, [20, 600] * 36, [600, 20] * 36])
def test_the_wildest_valid_input_gives_glucose_that_a_body_could_have(mg_dl):
    record = record_of(mg_dl)
    now = int(record.reading_times[-1])
    treated = [
        replace(record, meals=[Meal(now, 1000)]),
        replace(record, doses=[Dose(now, DoseKind.BOLUS, units=300)]),
    ]
    for forecast in map(newest, [record, *treated]):
        for lower, value, upper in zip(forecast.lower, forecast.value, forecast.upper, strict=True):
            assert 20 <= lower <= value <= upper <= 600
        assert 0 <= forecast.low_probability <= 1


def test_threads_can_share_a_forecaster():
    record = untidy(0)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda at: answer(record, at), moments(record)))
    assert together == [answer(record, at) for at in moments(record)]


def test_serving_imports_neither_torch_nor_pandas():
    script = (
        "import sys; from glycast.models.forecast.forecaster import *;"
        "Forecaster(general_model());"
        "print([name for name in ('torch', 'pandas') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
