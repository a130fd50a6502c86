from dataclasses import replace

import numpy as np
import pytest

from glycast.analysis.activity.effect import effect_of
from glycast.analysis.activity.windows import Glucose
from glycast.domain.entries import Meal
from glycast.domain.time import DAY, HOUR
from tests.support.movements import active_days, windows_of


def effect(epochs, glucose, days, **treatments):
    return effect_of(windows_of(epochs, glucose, days)[0], **treatments)


def test_a_planted_fall_is_found_at_its_size_and_only_after_the_top_quartile():
    quiet, second, _, top = effect(*active_days(30, fall_mg_dl=12), 30).quartiles
    assert top.extra_mg_dl.lower < -12 < top.extra_mg_dl.upper < -8
    assert not second.extra_mg_dl.excludes_zero
    assert quiet.extra_mg_dl is None
    assert quiet.activity == pytest.approx(10, abs=1.5)


@pytest.mark.slow
def test_about_one_interval_in_twenty_excludes_zero_by_chance():
    found = [effect(*active_days(8, 0, seed, epoch_seconds=300), 8) for seed in range(100)]
    excluded = [q.extra_mg_dl.excludes_zero for each in found for q in each.quartiles[1:]]
    assert 0.01 < np.mean(excluded) < 0.07


def test_four_days_are_not_enough():
    assert effect(*active_days(4, fall_mg_dl=12), 4).quartiles == []


def test_many_windows_without_a_step_leave_quartiles_empty_rather_than_split():
    epochs, glucose = active_days(20, fall_mg_dl=12)
    epochs = replace(epochs, amounts=np.where(epochs.amounts > 100, epochs.amounts, 0))
    quartiles = effect(epochs, glucose, 20).quartiles
    assert quartiles[0].windows > 2 * quartiles[3].windows
    assert (quartiles[1].windows, quartiles[1].extra_mg_dl) == (0, None)
    assert quartiles[3].extra_mg_dl.value == pytest.approx(-12, abs=3)


def test_the_same_walk_at_the_same_time_every_day_cannot_be_told_from_the_time_of_day():
    epochs, glucose = active_days(14, fall_mg_dl=0)
    at_noon = (epochs.spans.starts - 1) % DAY // HOUR == 12
    assert effect(replace(epochs, amounts=100.0 * at_noon), glucose, 14).quartiles == []


def test_a_rise_that_meals_explain_is_not_put_down_to_activity():
    epochs, glucose = active_days(30, fall_mg_dl=0)
    bouts = epochs.spans.starts[9::20][epochs.amounts[9::20] > 100]
    meals = [Meal(time, 40) for time in bouts[::2].tolist()]
    rises = sum(np.clip((glucose.times - meal.time) / HOUR, 0, 1) * 30 for meal in meals)
    fed = Glucose(glucose.times, glucose.mg_dl + rises - np.linspace(0, rises[-1], len(rises)))
    blind, informed = (effect(epochs, fed, 30, meals=m).quartiles[3] for m in ((), meals))
    assert blind.extra_mg_dl.lower > 3
    assert abs(informed.extra_mg_dl.value) < 1


def test_glucose_that_never_moves_shows_no_effect():
    epochs, (times, _) = active_days(10, 0)
    quartiles = effect(epochs, Glucose(times, np.full(len(times), 123.4)), 10).quartiles
    assert [quartile.extra_mg_dl.excludes_zero for quartile in quartiles[1:]] == [False] * 3
