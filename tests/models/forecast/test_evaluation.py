import csv
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from glycast.cli import main
from glycast.domain.record import Person
from glycast.domain.time import DAY
from glycast.models.forecast import scores
from glycast.models.forecast.evaluation import baselines, clarke, cohort, neural_baselines, parkes
from glycast.models.forecast.evaluation.arima import arima, recursion
from glycast.models.forecast.evaluation.backtest import backtest, backtest_from
from glycast.models.forecast.evaluation.measures import errors_of, interval
from glycast.models.forecast.evaluation.summary import summarise
from glycast.models.forecast.manifest import as_api_lists
from glycast.models.forecast.windows import between, cut_windows, forecast_origins
from glycast.models.training import Schedule
from tests.migrations.keep_release import RELEASES
from tests.models.forecast.records import START, creature_of_habit, record_of, write_record
from tests.support.in_process import ME


def windows_of(record):
    return cut_windows(record, forecast_origins(record))


def someone(record, name="trial/1", diabetes_type="T1D"):
    return Person(*name.split("/"), diabetes_type, 5, record)


def evaluate(*arguments, **options):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], **options)


@pytest.mark.parametrize(
    ("measured", "forecast", "zone"),
    [
        (100, 100, "A"),
        (20, 45, "A"),
        (140, 169, "A"),
        (140, 171, "B"),
        (170, 144, "B"),
        (50, 81, "C"),
        (260, 129, "C"),
        (50, 126, "D"),
        (400, 60, "D"),
        (30, 300, "E"),
        (600, 600, "A"),
    ],
)
def test_parkes_zones_follow_the_published_corners(measured, forecast, zone):
    assert parkes.ZONES[parkes.zones(np.array([measured]), np.array([forecast]))[0]] == zone


@pytest.mark.parametrize(
    ("measured", "forecast", "zone"),
    [
        *[(100, 120, "A"), (100, 80, "A"), (40, 69, "A"), (65, 77, "A")],
        *[(100, 121, "B"), (100, 60, "B"), (230, 100, "B"), (150, 29, "B")],
        *[(100, 211, "C"), (170, 50, "C")],
        *[(50, 80, "D"), (65, 80, "D"), (250, 150, "D")],
        *[(60, 200, "E"), (200, 60, "E")],
    ],
)
def test_clarke_zones_follow_the_published_borders(measured, forecast, zone):
    assert clarke.ZONES[clarke.zones(np.array([measured]), np.array([forecast]))[0]] == zone


def test_a_bootstrap_interval_is_about_two_standard_errors_either_way():
    people = np.random.default_rng(0).normal(20, 5, 100)
    margin = 1.96 * people.std() / 10
    assert interval(people) == pytest.approx(
        (people.mean() - margin, people.mean() + margin), abs=0.1
    )
    assert interval([20]) is None
    assert interval([(0, 0), (0, 0)], np.divide) is None


@pytest.mark.training
def test_the_time_lag_of_persistence_is_the_horizon_and_of_a_perfect_forecast_nothing():
    test = backtest(someone(creature_of_habit(2)), {"persistence": baselines.persistence})
    test.outputs["perfect but high"] = {"value": test.windows.future + 10}
    lags = [errors_of(test, name, 60).lag_minutes for name in ("persistence", "perfect but high")]
    assert lags == [60, 0]


@pytest.fixture
def in_a_researchers_folder(tmp_path, monkeypatch):
    write_record(tmp_path / "trial" / "=1", creature_of_habit(2))
    (tmp_path / "my_models.py").write_text(
        "def high(past): return lambda inputs: inputs['glucose'][:, -1:].repeat(24, 1) + 7\n"
        "def short(past): return lambda inputs: inputs['glucose'][:, -1:]\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


@pytest.mark.training
def test_a_researchers_model_is_scored_and_each_prediction_is_written(in_a_researchers_folder):
    assert "| my_models:high " in evaluate("trial", "--model", "my_models:high").output
    with Path("evaluation/predictions.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["minutes"] == "30" and row["measured"]]
    assert {float(row["my_models:high"]) - float(row["persistence"]) for row in rows} == {7}
    assert (rows[0]["person"], rows[0]["based_on"]) == ("trial/=1", "2026-03-21T14:20:00")
    errors = [float(row["general"]) - float(row["measured"]) for row in rows]
    with Path("evaluation/report.json").open() as file:
        reported = json.load(file)["everyone"]["methods"]["general"]["errors"]["30"]["rmse"]
    assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(reported, abs=0.01)


@pytest.mark.training
@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("my_models:short", "gave the shape"),
        ("my_models", "not a function"),
        ("no:fit", "No module"),
    ],
)
def test_a_researchers_mistake_is_named(in_a_researchers_folder, path, cause):
    assert cause in evaluate("trial", "--model", path).output


@pytest.mark.training
def test_an_export_of_the_first_release_can_be_evaluated(tmp_path):
    result = evaluate(RELEASES / "0.1.0/export.zip", "--out", tmp_path)
    assert "Scored 1 of 1 people" in result.output
    assert "is not a Glycast export" in evaluate(tmp_path / "report.json").output


def test_the_quantile_loss_weighs_each_miss_by_its_quantile():
    windows = windows_of(record_of([100] * 40))
    shifts = {"lower": -10, "value": 4, "upper": -20}
    outputs = {name: np.full_like(windows.future, 100 + shift) for name, shift in shifts.items()}
    expected = (0.1 * 10 + 0.5 * 4 + 0.9 * 20) / 3
    assert np.nanmean(scores.quantile_losses(outputs, windows)) == pytest.approx(expected)


def test_ar2_takes_nightscouts_step_and_keeps_to_its_limits():
    values = baselines.ar2(None)({"glucose": np.array([[140, 154], [100, 50]], np.float32)})
    assert values[0, 0] == pytest.approx(140 * 1.1**1.716)
    assert values[1].min() == 36


def test_a_damped_trend_carries_on_ever_more_slowly():
    values = baselines.damped_trend(1, 1, 0.5)({"glucose": np.array([[100, 108]], np.float32)})
    assert values[0, :3].tolist() == [112, 114, 115]


@pytest.mark.training
def test_the_arima_recursion_forecasts_as_statsmodels_does():
    from statsmodels.tsa.arima.model import ARIMA

    glucose = creature_of_habit(0.25).reading_mg_dl
    model = ARIMA(glucose - 130, order=(2, 0, 1), trend="n").filter([1.5, -0.6, -0.3, 1])
    values = recursion([1, -1.5, 0.6], [1, -0.3], 130)({"glucose": glucose[None]})
    np.testing.assert_allclose(values[0], model.forecast(24) + 130, atol=0.01)


@pytest.mark.parametrize("name", ["exponential smoothing", "ridge", "ARIMA", "Tcn", "LevelLstm"])
@pytest.mark.training
def test_each_fitted_baseline_learns_a_regular_day(name, monkeypatch):
    past, later = windows_of(creature_of_habit(3)), windows_of(creature_of_habit(1, seed=1))
    fit = (baselines.LIGHT_BASELINES | {"ARIMA": arima}).get(name)
    if not fit:
        for schedule in ("_PRETRAINING", "_FINE_TUNING"):
            monkeypatch.setattr(neural_baselines, schedule, Schedule(60, 32, 1e-2))
        fit = neural_baselines.neural_baseline(getattr(neural_baselines, name), [past])
    unchanged = scores.rmse(30, baselines.persistence(past)(later.inputs), later)
    assert scores.rmse(30, fit(past)(later.inputs), later) < 0.75 * unchanged


@pytest.mark.training
def test_no_backtested_forecast_changes_when_later_data_is_removed():
    record, split = creature_of_habit(6), START + 4 * DAY
    whole, part = (
        backtest_from(split, someone(known), baselines.LIGHT_BASELINES)
        for known in (record, between(record, START, split + DAY))
    )
    assert whole.training.model
    for method, outputs in part.outputs.items():
        for name, values in outputs.items():
            np.testing.assert_allclose(values, whole.outputs[method][name][:288], atol=1e-3)


@pytest.mark.training
def test_errors_are_at_the_horizon_and_each_person_counts_once():
    ramps = {"a/slow": 100 + np.arange(400) * 0.5, "a/fast": 100 + np.arange(200) * 1.5}
    people = [someone(record_of(mg_dl), name) for name, mg_dl in ramps.items()]
    summary = summarise([backtest(person, baselines.LIGHT_BASELINES) for person in people])
    errors = summary["methods"]["persistence"]["errors"][30]
    expected = {
        "rmse": (3 + 9) / 2,
        "mae": (3 + 9) / 2,
        "mse": (9 + 81) / 2,
        "under_persistence": 0,
    }
    assert {name: errors[name] for name in expected} == pytest.approx(expected)
    # The readings that are forecast average 281 and 373 mg/dL.
    assert errors["mard"] == pytest.approx((3 / 281 + 9 / 373) / 2, rel=0.01)
    assert summary["methods"]["persistence"]["intervals"][30]["rmse"] == pytest.approx((3, 9))
    assert summary["models"]["personal"]["default_rule"]["warned"] is None
    assert summary["promoted"] == 0


def test_people_whom_the_general_model_saw_are_left_out_or_marked():
    seen, unseen = (someone(record_of([]), name) for name in ("azt1d/01", "azt1d/02"))
    other = replace(unseen, subject="x", diabetes_type="T2D")
    names = {k: [p.subject for p in v] for k, v in cohort.groups([seen, unseen, other]).items()}
    assert names == {"T1D, 5-minute sensor": ["02"], "T2D, 5-minute sensor": ["x"]}
    assert list(cohort.groups([seen])) == ["T1D, 5-minute sensor, seen in training"]


@pytest.mark.training
def test_evaluating_a_folder_gives_tables_plots_and_a_report(tmp_path):
    write_record(tmp_path / "trial" / "1", creature_of_habit(6))
    write_record(tmp_path / "trial" / "2", record_of([100] * 5))
    result = evaluate(tmp_path / "trial", "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    assert "| personal " in result.output
    assert "1 had too little data" in result.output
    plots = {path.name for path in (tmp_path / "out" / "everyone").iterdir()}
    assert plots == {"trace.png", "parkes.png", "clarke.png", "warnings.png"}
    report = json.loads((tmp_path / "out" / "report.json").read_text())["everyone"]
    rmse = report["people"]["trial/1"]["rmse"]
    assert rmse["personal"]["60"] < rmse["general"]["60"] < rmse["persistence"]["60"]
    assert report["models"]["personal"]["default_rule"]["warned"] == 1


@pytest.mark.training
def test_evaluating_a_stored_patient_changes_nothing_in_service(patient, settings, tmp_path):
    readings = as_api_lists(creature_of_habit(6))["readings"]
    patient.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    env = {"GLYCAST_DATA_DIR": str(settings.data_dir)}
    if settings.database_url:
        env["GLYCAST_DATABASE_URL"] = settings.database_url.get_secret_value()
    result = evaluate("--patient", patient.user.email, "--out", tmp_path / "out", env=env)
    assert "Personal model promoted: 1" in result.output
    assert patient.get(f"{ME}/model").json()["kind"] == "general"


def test_evaluating_nothing_says_what_is_missing(tmp_path):
    assert "either RECORDS or --patient" in evaluate().output
    assert "no glucose.csv" in evaluate(tmp_path).output
    write_record(tmp_path / "trial" / "1", record_of([100] * 5))
    assert "too few readings" in evaluate(tmp_path).output
    assert "nobody of that type" in evaluate(tmp_path, "--type", "T3D").output


@pytest.mark.parametrize("name", ["azt1d/02", "t1d_uom/2303"])
@pytest.mark.training
def test_a_real_person_never_seen_is_forecast_better_than_by_any_baseline(
    shared_data, name, tmp_path
):
    assert evaluate(shared_data / "cgm" / name, "--out", tmp_path).exit_code == 0
    report = json.loads((tmp_path / "report.json").read_text())["T1D, 5-minute sensor"]
    for minutes in ("30", "60"):
        errors = {name: method["errors"][minutes] for name, method in report["methods"].items()}
        assert min(errors, key=lambda name: errors[name]["rmse"]) == "personal"
        assert errors["personal"]["under_persistence"] > 0.18
