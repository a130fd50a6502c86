from dataclasses import replace

import numpy as np
import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.time import HOUR, MINUTE, parse_time
from glycast.models.forecast.inputs import build_inputs
from glycast.models.forecast.windows import cut_windows, forecast_origins
from tests.models.forecast.records import START, record_of, untidy


def newest_inputs(record, late_minutes=0):
    origin = np.array([len(record.reading_times) - 1])
    at = record.reading_times[origin] + late_minutes * MINUTE
    return {name: rows[0].tolist() for name, rows in build_inputs(record, origin, at).items()}


def test_a_gap_is_bridged_by_a_straight_line_and_marked():
    inputs = newest_inputs(record_of([100, 110, 150, 160], [0, 5, 25, 30]))
    assert inputs["glucose"][-8:] == [100, 100, 110, 120, 130, 140, 150, 160]
    assert inputs["measured"][-8:] == [0, 1, 1, 0, 0, 0, 1, 1]


def test_a_reading_older_than_the_history_anchors_no_bridge():
    inputs = newest_inputs(record_of([300, 100, 100], [0, 350, 360]))
    assert set(inputs["glucose"]) == {100}


def test_a_one_minute_sensor_fills_the_same_grid():
    inputs = newest_inputs(record_of(np.arange(100, 161), np.arange(61)))
    assert inputs["glucose"][-3:] == [150, 155, 160]


def test_a_meal_counts_in_the_slot_that_ends_at_or_after_it():
    meals = [
        Meal(START + 20 * MINUTE, 10),
        Meal(START + 21 * MINUTE, 5),
        Meal(START + 25 * MINUTE, 2),
    ]
    assert newest_inputs(record_of([100] * 7, meals=meals))["carbs"][-4:] == [0, 10, 7, 0]


def test_a_meal_logged_since_the_last_reading_counts_at_once():
    record = record_of([100] * 7, meals=[Meal(START + 33 * MINUTE, 40)])
    assert newest_inputs(record, late_minutes=2)["carbs"][-1] == 0
    assert newest_inputs(record, late_minutes=3)["carbs"][-1] == 40


def test_only_fast_insulin_counts_as_bolus():
    kinds = [kind for kind in DoseKind if kind is not DoseKind.BASAL_RATE]
    record = record_of([100] * 7, doses=[Dose(START, kind, units=10) for kind in kinds])
    assert sum(newest_inputs(record)["bolus"]) == 10 + 3


def test_a_basal_rate_holds_until_the_next_or_its_own_end():
    doses = [
        Dose(START, DoseKind.BASAL_RATE, units_per_hour=1),
        Dose(START + 10 * MINUTE, DoseKind.BASAL_RATE, units_per_hour=2, duration_minutes=15),
    ]
    assert newest_inputs(record_of([100] * 7, doses=doses))["basal"][-8:] == [
        0,
        1,
        1,
        2,
        2,
        2,
        0,
        0,
    ]


def test_a_basal_rate_lapses_after_a_day():
    doses = [Dose(START + 25 * MINUTE - 24 * HOUR, DoseKind.BASAL_RATE, units_per_hour=1)]
    assert newest_inputs(record_of([100] * 7, doses=doses))["basal"][-3:] == [1, 0, 0]


@pytest.mark.parametrize(
    ("zone", "time", "clock"),
    [
        ("Europe/London", "2026-03-29T00:59:59Z", (0, 59)),
        ("Europe/London", "2026-03-29T01:00:00Z", (2, 0)),
        ("Asia/Kathmandu", "2026-03-29T20:00:00Z", (1, 45)),
        ("America/Los_Angeles", "2026-03-29T01:00:00Z", (18, 0)),
    ],
)
def test_the_time_of_day_is_the_patients_own(zone, time, clock):
    record = replace(record_of([100], zone=zone), reading_times=np.array([parse_time(time)]))
    assert newest_inputs(record)["minute_of_day"] == [60 * clock[0] + clock[1]]


def test_training_windows_hold_nothing_from_after_their_origin():
    record = untidy(1)
    origins = forecast_origins(record)
    together = build_inputs(record, origins)
    for row, origin in enumerate(origins):
        now = record.reading_times[origin]
        known = replace(
            record,
            reading_times=record.reading_times[: origin + 1],
            reading_mg_dl=record.reading_mg_dl[: origin + 1],
            doses=[dose for dose in record.doses if dose.time <= now],
            meals=[meal for meal in record.meals if meal.time <= now],
        )
        assert newest_inputs(known) == {name: x[row].tolist() for name, x in together.items()}


def test_a_target_is_a_measured_reading_and_never_a_bridge():
    record = record_of([100, 110, 120, 130], [0, 6, 17.4, 27.6])
    future = cut_windows(record, np.array([0])).future[0, :7]
    np.testing.assert_equal(future, [110, np.nan, 120, np.nan, np.nan, 130, np.nan])


def test_a_low_is_a_reading_under_70_in_the_next_half_hour():
    record = record_of([100] * 7 + [69] + [70] * 7)
    went_low = cut_windows(record, np.arange(10)).went_low
    np.testing.assert_equal(went_low, [0, 1, 1, 1, 1, 1, 1, 0, 0, np.nan])
