import pytest
from click.testing import CliRunner

from glycast.cli import main
from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now, utc_midnight
from glycast.storage.activity import activities
from tests.support.in_process import ME

YOUNG = {"age": 25, "sex": "female", "bmi": 21, "hypertension": False, "family_history": False}
OLDER = {"age": 62, "sex": "male", "bmi": 36, "hypertension": True, "family_history": True}


def screen(client, answers=OLDER, **more):
    return client.post(f"{ME}/risk", json=answers | more)


def test_five_answers_give_a_chance_its_drivers_and_the_ada_test(patient):
    low, high = screen(patient, YOUNG).json(), screen(patient).json()
    assert low["probability"] < 0.005 < 0.15 < high["probability"] < 0.35
    assert (low["ada"]["score"], high["ada"]["score"], high["ada"]["at_risk"]) == (0, 8, True)
    assert all(driver["odds_ratio"] > 1 for driver in high["drivers"])
    assert "Only a blood test" in high["notice"]
    assert (high["similarity"], high["profile"]) == (None, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("diabetes_type", "status"),
    [("type_1", 409), ("type_2", 409), ("gestational", 409), ("prediabetes", 200), ("none", 200)],
)
def test_it_is_not_offered_to_people_known_to_have_diabetes(patient, diabetes_type, status):
    patient.patch(ME, json={"diabetes_type": diabetes_type})
    assert screen(patient).status_code == status
    assert screen(patient, diagnosed_diabetes=True).status_code == 409


def test_insulin_on_the_timeline_counts_as_known_diabetes_until_the_profile_says_otherwise(patient):
    dose = {"time": format_time(now() - DAY), "kind": "bolus", "units": 4}
    patient.post(f"{ME}/doses", json={"doses": [dose]})
    assert "takes insulin" in screen(patient).json()["detail"]
    patient.patch(ME, json={"diabetes_type": "none"})
    assert screen(patient).status_code == 200


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"age": 12}, "age"),
        ({"bmi": 0.0029}, "bmi"),
        ({"waist_cm": 36}, "waist_cm"),
        ({"waist": 90}, "waist"),
        ({"family_history": None}, "family_history"),
        ({"systolic_mmhg": 80, "diastolic_mmhg": 120}, "diastolic_mmhg"),
    ],
)
def test_an_answer_that_cannot_be_right_is_named(patient, change, named):
    answer = screen(patient, **change)
    assert (answer.status_code, named in answer.json()["detail"]) == (422, True)


def test_the_profile_fills_open_answers_and_the_loaded_cohort_gives_a_similarity(
    glycast, patient, settings, tmp_path
):
    without, first = screen(patient).json(), utc_midnight(now()) - 5 * DAY
    with glycast.db.write() as connection:
        for day in range(first, first + 4 * DAY, DAY):
            run = ActivitySpan(day, day + 30 * MINUTE, Activity.JOGGING)
            rest = ActivitySpan(run.end, day + 8 * HOUR, Activity.SITTING)
            activities.replace(connection, patient.user.key, day, day + DAY, [run, rest])
    table = tmp_path / "cohort.csv"
    table.write_text("age,bmi,jogging,itching\n40,26,30,1\n62,36,0,9\n")
    environment = {
        "GLYCAST_DATA_DIR": str(settings.data_dir),
        "GLYCAST_DATABASE_URL": settings.database_url and settings.database_url.get_secret_value(),
    }
    assert (
        CliRunner().invoke(main, ["risk", "load-cohort", str(table)], env=environment).exit_code
        == 0
    )

    found = screen(patient).json()
    assert found["profile"]["minutes_a_day"] == {"jogging": 30, "sitting": 450}
    assert found["from_profile"] == ["vigorous_leisure_min_week"]
    assert (
        found["probability"] == screen(patient, vigorous_leisure_min_week=210).json()["probability"]
    )
    assert found["probability"] < without["probability"]
    # (1, 1, 1) against (0, 0, 1) and (1, 1, 0). The recogniser cannot name itching.
    assert found["similarity"]["dimensions"] == ["age", "bmi", "jogging"]
    assert found["similarity"]["percent"] == pytest.approx(50 * (1 + 2**0.5) / 3**0.5)
