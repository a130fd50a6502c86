import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from glycast.domain.time import DAY, HOUR, parse_time
from glycast.models.forecast import personal
from glycast.models.forecast.export import from_tflite, to_tflite
from glycast.models.forecast.fine_tuning import kept_share, training_origins
from glycast.models.forecast.forecaster import general_model
from glycast.models.forecast.gate import Trial, held_out_start
from glycast.models.forecast.personal import personalise
from glycast.models.forecast.usual_day import UsualDays
from glycast.models.forecast.windows import between
from tests.models.forecast.records import START, creature_of_habit, record_of

pytestmark = pytest.mark.training

HISTORY = creature_of_habit(days=12)
TEN_DAYS = between(HISTORY, START, START + 10 * DAY)


@pytest.fixture(scope="module")
def first_night():
    return personalise(TEN_DAYS, general_model())


def test_a_personal_model_beats_the_general_one_on_days_yet_to_come(first_night):
    later = Trial(HISTORY, START + 10 * DAY)
    assert later.mark(first_night.model).rmse_60 < 0.7 * later.mark(general_model()).rmse_60
    assert len(first_night.model.tflite) < 300_000


def test_the_figures_that_decided_it_are_json(first_night):
    figures = json.loads(json.dumps(first_night.figures, allow_nan=False))
    assert figures["candidate"]["quantile_loss"] < figures["in_service"]["quantile_loss"]
    assert figures["candidate"]["low_brier"] <= figures["in_service"]["low_brier"]


def test_the_days_that_judge_a_model_do_not_shape_it(first_night):
    start = parse_time(first_night.figures["held_out_from"])
    assert first_night.model.trained_until < start <= TEN_DAYS.reading_times[-1] - DAY
    altered = TEN_DAYS.reading_mg_dl + (TEN_DAYS.reading_times >= start)
    again = personalise(replace(TEN_DAYS, reading_mg_dl=altered), general_model())
    assert again.model.tflite == first_night.model.tflite


def test_the_same_data_a_second_time_replaces_nothing(first_night):
    outcome = personalise(TEN_DAYS, first_night.model)
    assert outcome.model is None
    assert outcome.figures["candidate"] == outcome.figures["in_service"]


def test_a_personal_manifest_has_its_own_worked_example(first_night):
    ours, general = first_night.model.manifest, general_model().manifest
    assert ours["example"]["inputs"] == general["example"]["inputs"]
    assert ours["example"]["outputs"]["value"] != general["example"]["outputs"]["value"]
    assert "version" not in ours


def test_habits_that_have_just_changed_are_not_put_into_service():
    waves = TEN_DAYS.reading_times < START + 8.5 * DAY
    reversed_waves = 2 * TEN_DAYS.reading_mg_dl.mean() - TEN_DAYS.reading_mg_dl
    changed = replace(
        TEN_DAYS, reading_mg_dl=np.where(waves, TEN_DAYS.reading_mg_dl, reversed_waves)
    )
    outcome = personalise(changed, general_model())
    assert outcome.model is None
    assert "no closer" in outcome.reason


@pytest.fixture
def training_that_cries_wolf(monkeypatch):
    fine_tune = personal.fine_tune

    def alarmed(network, *arguments):
        fine_tune(network, *arguments)
        network.lows.head.bias.data += 30

    monkeypatch.setattr(personal, "fine_tune", alarmed)


def test_a_candidate_that_is_worse_at_lows_keeps_the_layers_in_service(training_that_cries_wolf):
    outcome = personalise(TEN_DAYS, general_model())
    assert outcome.figures["low_layers_kept"]
    new, old = (from_tflite(model.tflite) for model in (outcome.model, general_model()))
    assert all(map(torch.equal, new.lows.parameters(), old.lows.parameters()))
    assert not torch.equal(new.forecast.head.weight, old.forecast.head.weight)


def test_a_candidate_that_stays_worse_at_lows_is_refused(first_night, monkeypatch):
    fine_tune = personal.fine_tune

    def with_a_band_that_foresees_lows(network, *arguments):
        fine_tune(network, *arguments)
        network.forecast.head.bias.data[7] -= 12

    monkeypatch.setattr(personal, "fine_tune", with_a_band_that_foresees_lows)
    # Poor but for its lows.
    network = from_tflite(first_night.model.tflite)
    network.forecast.head.bias.data += 1
    in_service = replace(first_night.model, tflite=to_tflite(network))
    outcome = personalise(TEN_DAYS, in_service)
    assert (outcome.model, outcome.reason) == (None, "The new model was worse at foreseeing lows.")


def test_a_corrupt_export_is_an_outcome_and_no_model(monkeypatch):
    monkeypatch.setattr(personal, "with_weights", lambda tflite, _: tflite[:50_000])
    outcome = personalise(TEN_DAYS, general_model())
    assert outcome.model is None
    assert "failed verification" in outcome.reason


@pytest.mark.parametrize(
    "record",
    [
        record_of([]),
        record_of([100]),
        creature_of_habit(days=2.9),
        creature_of_habit(days=30, cadence_minutes=240),
    ],
    ids=["nothing", "one reading", "under three days", "finger pricks"],
)
def test_too_little_data_is_an_outcome(record):
    outcome = personalise(record, general_model())
    assert outcome.model is None
    assert "too little data" in outcome.reason


@pytest.mark.parametrize("cadence_minutes", [1, 15])
def test_fast_and_slow_sensors_get_a_personal_model(cadence_minutes):
    assert personalise(creature_of_habit(5, cadence_minutes), general_model()).model


def test_days_count_back_from_the_newest_reading():
    old, recent = creature_of_habit(days=5), creature_of_habit(days=4, seed=1)
    both = replace(
        old,
        reading_times=np.append(old.reading_times, recent.reading_times + 100 * DAY),
        reading_mg_dl=np.append(old.reading_mg_dl, recent.reading_mg_dl),
    )
    assert personalise(both, general_model()).figures["training_days"] == 3


def test_more_of_the_change_is_kept_the_more_days_there_are():
    kept = [kept_share(record_of([100] * (days * 288 + 1))) for days in (0, 25, 75)]
    assert kept == pytest.approx([0.3, 0.525, 0.6375])
    minutes = np.append(np.arange(0, 25 * 1440 + 1, 5), 80 * 1440)
    assert kept_share(record_of([100] * len(minutes), minutes)) == pytest.approx(0.525)


def test_a_long_history_is_thinned_evenly_up_to_its_last_reading():
    record = record_of([100] * 90 * 288)
    origins = training_origins(record)
    assert (len(origins), origins[-1], set(np.diff(origins))) == (9000, 90 * 288 - 1, {2, 3})


def test_the_gate_waits_for_a_day_that_the_model_in_service_never_saw():
    record = creature_of_habit(days=40)
    newest = int(record.reading_times[-1])
    assert held_out_start(record, None) == newest - 4 * DAY
    assert held_out_start(record, newest - 2 * DAY) == newest - 2 * DAY + 300
    assert held_out_start(record, newest - DAY) is None
    assert held_out_start(record, newest + DAY) is None


def test_a_gap_is_no_part_of_the_day_that_judges():
    minutes = np.append(np.arange(0, 5 * 1440 + 1, 5), np.arange(7 * 1440, 7 * 1440 + 61, 5))
    record = record_of(np.full(len(minutes), 100), minutes)
    assert held_out_start(record, None) == START + 4 * DAY + HOUR


def test_a_window_learns_the_usual_day_from_earlier_days_only():
    times = TEN_DAYS.reading_times[TEN_DAYS.reading_times < START + 6 * DAY]
    altered = np.where(TEN_DAYS.reading_times >= START + 5 * DAY, 300, TEN_DAYS.reading_mg_dl)
    before, after = UsualDays(TEN_DAYS), UsualDays(replace(TEN_DAYS, reading_mg_dl=altered))
    np.testing.assert_array_equal(before.known_at(times), after.known_at(times))
    assert not before.known_at(times[:288]).any()
    assert not np.allclose(before.latest, after.latest)


def test_the_graph_reads_the_usual_day_as_training_does(first_night):
    past = between(TEN_DAYS, START, first_night.model.trained_until + 1)
    windows = Trial(HISTORY, START + 11 * DAY).windows
    inputs = {name: torch.from_numpy(x) for name, x in windows.inputs.items()}
    in_graph = from_tflite(first_night.model.tflite).features(inputs).usual
    np.testing.assert_allclose(in_graph, UsualDays(past).known_at(windows.times), atol=1e-5)
